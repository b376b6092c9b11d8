<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>com.datamesh.factcode</groupId>
    <artifactId>factcode-adk-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>factcode-adk-core</artifactId>
  <name>FactCode ADK core</name>

  <dependencies>
    <!-- Jackson comes before ADK so that a host without a BOM gets one version of all its parts. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jdk8</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jsr310</artifactId>
    </dependency>
    <!-- Only so that a host's own Jackson 3 mapper can read and write messages. -->
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.google.adk</groupId>
      <artifactId>google-adk</artifactId>
      <version>1.8.0</version>
      <!-- ADK's cloud, MCP and provider clients are unused here. They add some 180 jars, and change a
           Boot host's content negotiation and HTTP client. -->
      <exclusions>
        <exclusion><groupId>com.anthropic</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.github.docker-java</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.modelcontextprotocol.sdk</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.arrow</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.auth</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.api</groupId><artifactId>api-common</artifactId></exclusion>
        <exclusion><groupId>com.google.protobuf</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.squareup.okhttp3</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.httpcomponents</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.java-websocket</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.projectreactor</groupId><artifactId>reactor-core</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.dataformat</groupId><artifactId>jackson-dataformat-yaml</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-logs</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-trace</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-exporter-otlp</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
      <version>33.7.2-jre</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- Only so that a Toolbox can call the tools of an McpToolset. This is ADK's version. -->
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp</artifactId>
      <version>1.1.2</version>
      <optional>true</optional>
    </dependency>

    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-testing</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>live-gateway</id>
      <activation>
        <property>
          <name>gateway.url</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <!-- The one test that may resolve a name. -->
              <argLine combine.self="override"/>
              <test>LiveGatewayIT</test>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>soak</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <race.rounds>100000</race.rounds>
              </systemPropertyVariables>
            </configuration>
          </plugin>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <argLine>${test.hosts} -Xmx256m</argLine>
              <test>SoakIT,WaitingIT</test>
              <!-- Both tests measure their whole JVM. -->
              <reuseForks>false</reuseForks>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>mutation</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <mutationThreshold>90</mutationThreshold>
              <threads>2</threads>
              <outputFormats>HTML,CSV</outputFormats>
              <!-- These cover every line many times over, and would only make each mutant slow. -->
              <excludedTestClasses>
                <class>*IT</class>
                <class>*.RaceTest</class>
                <class>*.InvocationPropertiesTest</class>
              </excludedTestClasses>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
