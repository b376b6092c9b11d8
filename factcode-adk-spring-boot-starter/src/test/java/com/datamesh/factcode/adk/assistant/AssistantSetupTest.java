package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verifyNoInteractions;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceInitializationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The auto-configuration, the schema and the telemetry. */
class AssistantSetupTest {

  private static final String SCRIPT =
      "classpath:com/datamesh/factcode/adk/assistant/schema-h2.sql";

  private final Checkpoints checkpoints = new Checkpoints();
  private final ApplicationContextRunner withoutDataSource =
      new ApplicationContextRunner()
          .withConfiguration(
              AutoConfigurations.of(
                  FactCodeAdkAutoConfiguration.class, FactCodeAssistantAutoConfiguration.class))
          .withBean(CompletionTransport.class, () -> new CommandModel(checkpoints));
  private final ApplicationContextRunner runner =
      withoutDataSource.withConfiguration(
          AutoConfigurations.of(
              DataSourceAutoConfiguration.class, DataSourceInitializationAutoConfiguration.class));

  @Configuration(proxyBeanMethods = false)
  static class AssistantConfiguration {
    @Bean
    FactCodeAssistant assistant(FactCodeAssistant.Builder builder) {
      return builder.model(HostInstance.MODEL).build();
    }
  }

  @Test
  void hostWithoutAssistantGetsNoQuery() {
    DataSource dataSource = mock();
    withoutDataSource
        .withBean(DataSource.class, () -> dataSource)
        .withPropertyValues("factcode.adk.jdbc.initialize-schema=always")
        .run(context -> {
          assertThat(context.getBean(FactCodeAssistant.Builder.class))
              .isNotSameAs(context.getBean(FactCodeAssistant.Builder.class));
          verifyNoInteractions(dataSource);
        });
  }

  @Test
  void registersNoBuilderWithoutSpringJdbcOrIfDisabled() {
    for (ApplicationContextRunner host :
        List.of(
            runner.withPropertyValues("factcode.adk.enabled=false"),
            runner.withClassLoader(new FilteredClassLoader("org.springframework.jdbc.core")))) {
      host.run(context -> assertThat(context).doesNotHaveBean(FactCodeAssistant.Builder.class));
    }
  }

  @Test
  void explainsMissingDataSource() {
    withoutDataSource
        .withUserConfiguration(AssistantConfiguration.class)
        .run(context ->
            assertThat(
                    new MissingBuilderFailureAnalyzer()
                        .analyze(context.getStartupFailure())
                        .getAction())
                .contains("spring-boot-starter-jdbc", "spring.datasource.url"));
  }

  @ParameterizedTest
  @CsvSource({"mem,embedded,true", "mem,never,false", "file,embedded,false", "file,always,true"})
  void createsTablesAsPropertyAllows(
      String storage, String mode, boolean creates, @TempDir Path directory) {
    runner
        .withUserConfiguration(AssistantConfiguration.class)
        .withPropertyValues(
            "spring.datasource.url=jdbc:h2:" + storage + ":" + directory.resolve("chat"),
            "factcode.adk.jdbc.initialize-schema=" + mode)
        .run(context -> {
          if (creates) {
            assertAnswers(context.getBean(FactCodeAssistant.class));
          } else {
            assertThat(context).getFailure().hasMessageContainingAll(SCRIPT, "schema=always");
          }
        });
  }

  @Test
  void waitsForHostsOwnSchemaInitialization() {
    runner
        .withUserConfiguration(AssistantConfiguration.class)
        .withPropertyValues(
            "factcode.adk.jdbc.initialize-schema=never",
            "spring.datasource.hikari.auto-commit=false",
            "spring.sql.init.schema-locations=" + SCRIPT)
        .run(context -> assertAnswers(context.getBean(FactCodeAssistant.class)));
  }

  @Test
  void readsPropertyFromEnvironmentVariable() {
    var variables =
        new SystemEnvironmentPropertySource(
            "test-systemEnvironment", Map.of("FACTCODE_ADK_JDBC_INITIALIZE_SCHEMA", "never"));
    runner
        .withUserConfiguration(AssistantConfiguration.class)
        .withInitializer(
            context -> context.getEnvironment().getPropertySources().addFirst(variables))
        .run(context -> assertThat(context).getFailure().hasMessageContaining(SCRIPT));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"initialize-schema=", "initialise-schema=always", "initialize-schema=yes"})
  void refusesInvalidProperty(String property) {
    runner
        .withPropertyValues("factcode.adk.jdbc." + property)
        .run(context ->
            assertThat(context)
                .getFailure()
                .hasStackTraceContaining("factcode.adk.jdbc.initialize-schema"));
  }

  @Test
  void requiresModel() {
    runner.run(context ->
        assertThatThrownBy(context.getBean(FactCodeAssistant.Builder.class)::build)
            .hasMessageContaining("model is not set"));
  }

  @Test
  void putsNameOnMetersAndSpansAndConversationIdOnSpansOnly() {
    MeterRegistry meters = new SimpleMeterRegistry();
    List<Observation.Context> spans = new CopyOnWriteArrayList<>();
    ObservationRegistry observations = ObservationRegistry.create();
    observations
        .observationConfig()
        .observationHandler(new DefaultMeterObservationHandler(meters))
        .observationFilter(span -> {
          spans.add(span);
          return span;
        });
    runner
        .withBean(MeterRegistry.class, () -> meters)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(context ->
            context
                .getBean(FactCodeAssistant.Builder.class)
                .name("support")
                .model(HostInstance.MODEL)
                .tools(context.getBean(ToolboxFactory.class).create(new Machines(checkpoints)))
                .build()
                .getConversation("ann", "c42")
                .sendMessage("call status:a"));

    assertThat(spans)
        .hasSize(4)
        .anyMatch(span -> span.getContextualName().equals("invoke_agent support"))
        .allSatisfy(span ->
            assertThat(span.getAllKeyValues().toString())
                .contains("gen_ai.agent.name=support", "gen_ai.conversation.id=c42")
                .doesNotContain("ann"));
    assertThat(meters.getMeters())
        .filteredOn(meter -> !meter.getId().getName().endsWith(".open"))
        .isNotEmpty()
        .allSatisfy(meter ->
            assertThat(meter.getId().getTags().toString())
                .contains("gen_ai.agent.name=support")
                .doesNotContain("c42"));
  }

  private static void assertAnswers(FactCodeAssistant assistant) {
    Conversation conversation = assistant.getConversation("ann", "c1");
    assertThat(conversation.sendMessage("Hello").text()).isEqualTo("Done.");
    assertThat(conversation.loadRecentMessages(9)).hasSize(2);
  }
}
