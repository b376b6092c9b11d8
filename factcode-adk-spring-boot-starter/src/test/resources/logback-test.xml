<configuration>
  <!-- Failures are expected here, so lines are kept for tests to read and not printed. -->
  <appender name="kept" class="com.datamesh.factcode.adk.IgnoredFailures$Appender"/>
  <root level="INFO">
    <appender-ref ref="kept"/>
  </root>
</configuration>
