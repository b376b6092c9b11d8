<configuration>
  <!-- Failures are expected here. Tests that care about log lines attach their own appender. -->
  <root level="INFO"/>
</configuration>
