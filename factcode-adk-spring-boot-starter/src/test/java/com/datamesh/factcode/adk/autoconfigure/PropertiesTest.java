package com.datamesh.factcode.adk.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.bind.validation.BindValidationException;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.ClassUtils;

/** {@code factcode.adk.*} as operators write it. */
class PropertiesTest {

  private static final Model MODEL = new Model("acme", "m");
  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("t", "", Map.of())))
          .message(UserMessage.of("q"))
          .build();
  private static final FactCodeRunner RUNNER =
      new FactCodeRunner(
          (call, signal) -> CompletableFuture.completedFuture(Map.of("a", "x".repeat(1100))));

  private final ScriptedTransport transport = new ScriptedTransport();
  private final ApplicationContextRunner host =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
          .withBean(CompletionTransport.class, () -> transport);

  /** A setting in upper case is an environment variable, and any other a line of YAML. */
  private ApplicationContextRunner with(String setting) {
    return host.withInitializer(context -> {
      var sources = context.getEnvironment().getPropertySources();
      if (setting.startsWith("FACTCODE")) {
        String[] pair = setting.split("=", -1);
        sources.addFirst(
            new SystemEnvironmentPropertySource(
                "test-systemEnvironment", Map.of(pair[0], pair[1])));
        return;
      }
      try {
        byte[] yaml = ("factcode:\n  adk:\n    " + setting).getBytes(UTF_8);
        new YamlPropertySourceLoader()
            .load("yaml", new ByteArrayResource(yaml))
            .forEach(sources::addFirst);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    });
  }

  private void scriptRounds(int rounds) {
    for (int i = 0; i < rounds; i++) {
      transport.thenReply(
          AssistantMessage.of(StopReason.TOOL_USE, List.of(ToolCall.of("c", "t", Map.of())))
              .withUsage(new Usage(5, 5, 0, 0)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "max-model-calls: 2, MODEL_CALL_LIMIT",
    "max-tool-calls: 0, TOOL_CALL_LIMIT",
    "max-tool-calls: 3, TOOL_CALL_LIMIT",
    "timeout: 200ms, DEADLINE_EXCEEDED",
    "max-json-size: 1KB, REQUEST_TOO_LARGE",
    "max-tool-result-size: 1KB, TOOL_RESULT_TOO_LARGE",
    "max-total-tokens: 20, TOKEN_LIMIT"
  })
  void eachPropertyBoundsAnInvocationWhateverTheCodeAsksFor(String setting, ErrorCode code) {
    scriptRounds(4);
    transport.thenHang();

    with(setting)
        .run(context -> {
          FactCodeLlm llm =
              context
                  .getBean(FactCodeLlmFactory.class)
                  .create(MODEL, QUESTION, Limits.defaults().withMaxToolCalls(5));
          assertThat(RUNNER.run(llm).error()).hasValue(code);
        });
  }

  @Test
  void codeMayAskForFiveToolCallsOrForLessThanAProperty() {
    scriptRounds(5);
    transport.thenText("ok");
    scriptRounds(1);

    with("max-model-calls: 6")
        .run(context -> {
          FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
          assertThat(factory.limits()).isEqualTo(Limits.defaults());
          assertThat(
                  RUNNER
                      .run(factory.create(MODEL, QUESTION, factory.limits().withMaxToolCalls(5)))
                      .text())
              .isEqualTo("ok");
          assertThat(
                  RUNNER
                      .run(factory.create(MODEL, QUESTION, factory.limits().withMaxModelCalls(1)))
                      .error())
              .hasValue(ErrorCode.MODEL_CALL_LIMIT);
        });
  }

  static Stream<Arguments> spellings() {
    Limits limits = Limits.defaults();
    return Stream.of(
            Stream.of(
                    "timeout: 30s",
                    "timeout: 30",
                    "timeout: '30'",
                    "timeout: PT30S",
                    "timeout: 30000ms",
                    "FACTCODE_ADK_TIMEOUT=30")
                .map(setting -> Arguments.of(setting, limits.withTimeout(Duration.ofSeconds(30)))),
            Stream.of(
                    "max-json-size: 128KB",
                    "maxJsonSize: 128 KB",
                    "max_json_size: 131072",
                    "FACTCODE_ADK_MAX_JSON_SIZE=128KB")
                .map(setting -> Arguments.of(setting, limits.withMaxJsonBytes(131_072))),
            Stream.of(
                    "maxToolCalls: 2",
                    "max-tool-calls: 2.0",
                    "FACTCODE_ADK_MAXTOOLCALLS=2",
                    "FACTCODE_ADK_MAX_TOOL_CALLS=2",
                    "max-tool-calls: ${UNSET:2}")
                .map(setting -> Arguments.of(setting, limits.withMaxToolCalls(2))),
            Stream.of(
                    "",
                    "enabled: true",
                    "FACTCODE_ADK_SERVICE_HOST=a",
                    "FACTCODE_ADK_SERVICE_PORT=80",
                    "FACTCODE_ADK_SERVICE_PORT_HTTP_API=80",
                    "FACTCODE_ADK_PORT=tcp://a:80",
                    "FACTCODE_ADK_PORT_80_TCP=tcp://a:80",
                    "FACTCODE_ADK_PORT_53_UDP_ADDR=a",
                    "FACTCODE_ADK_V_2_SERVICE_HOST=a",
                    "FACTCODE_ADK_API_PORT_80_TCP_PROTO=tcp",
                    "timeout: 1m",
                    "max-json-size: 256KB",
                    "max-tool-result-size: 64KB")
                .map(setting -> Arguments.of(setting, limits)))
        .flatMap(each -> each);
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void bindsAsExpected(String setting, Limits limits) {
    with(setting)
        .run(context ->
            assertThat(context.getBean(FactCodeLlmFactory.class).limits()).isEqualTo(limits));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max-tool-calls: 4             | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls: -1            | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls:               | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls: ~             | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls: []            | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls: two           | factcode.adk.max-tool-calls must be from 0 to 3
          max-tool-calls: ${UNSET:}     | factcode.adk.max-tool-calls must be from 0 to 3
          max.tool.calls: 1             | factcode.adk.max-tool-calls must be from 0 to 3
          FACTCODE_ADK_MAXTOOLCALLS=    | factcode.adk.max-tool-calls must be from 0 to 3
          FACTCODE_ADK_MAX_TOOLCALLS=1  | factcode.adk.max-tool-calls must be from 0 to 3
          max-model-calls: 0            | factcode.adk.max-model-calls must be from 1 to 6
          max-model-calls: 7            | factcode.adk.max-model-calls must be from 1 to 6
          timeout: 0                    | factcode.adk.timeout must be above 0 and at most 60s
          timeout: -5s                  | factcode.adk.timeout must be above 0 and at most 60s
          timeout: 61                   | factcode.adk.timeout must be above 0 and at most 60s
          timeout: 30 seconds           | factcode.adk.timeout must be above 0 and at most 60s
          max-json-size: 0              | factcode.adk.max-json-size must be from 1B to 256KB
          max-json-size: 262145         | factcode.adk.max-json-size must be from 1B to 256KB
          max-json-size: 4GB            | factcode.adk.max-json-size must be from 1B to 256KB
          max-tool-result-size: 65KB    | factcode.adk.max-tool-result-size must be from 1B to 64KB
          max-total-tokens: 0           | factcode.adk.max-total-tokens must be 1 or more
          max-total-tokens: 20.000      | factcode.adk.max-total-tokens has a decimal point
          max-tool-calls: 0.5           | factcode.adk.max-tool-calls has a decimal point
          enabled: flase                | factcode.adk.enabled must be true or false
          port: 1                       | factcode.adk.port is not a known key
          FACTCODE_ADK_SERVICE_TIMEOUT=1 | factcode.adk.service.timeout is not a known key
          max-tool-call: 1              | factcode.adk.max-tool-call is not a known key
          limits.timeout: 5             | factcode.adk.limits.timeout is not a known key
          FACTCODE_ADK_TIMOUT=5         | factcode.adk.timout is not a known key
          """)
  void badSettingStopsStartUpAndIsNamed(String setting, String message) {
    with(setting).run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
  }

  @Test
  void beanValidationReportsEveryValueThatIsOutOfRange() {
    with("max-tool-calls: 4\n    max-json-size: 1MB")
        .run(context ->
            assertThat(context)
                .getFailure()
                .rootCause()
                .isInstanceOf(BindValidationException.class)
                .hasMessageContainingAll("from 0 to 3", "from 1B to 256KB", "can only lower"));
  }

  @Test
  void propertiesBindBesideBootsMethodValidation() {
    String boot4 = "org.springframework.boot.validation.autoconfigure.ValidationAutoConfiguration";
    String boot3 = "org.springframework.boot.autoconfigure.validation.ValidationAutoConfiguration";
    Class<?> validation =
        ClassUtils.resolveClassName(ClassUtils.isPresent(boot4, null) ? boot4 : boot3, null);

    with("max-tool-calls: 2")
        .withConfiguration(AutoConfigurations.of(validation))
        .run(context ->
            assertThat(context.getBean(FactCodeLlmFactory.class).limits().maxToolCalls())
                .isEqualTo(2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"enabled: false", "enabled: 'off'", "FACTCODE_ADK_ENABLED=FALSE"})
  void starterCanBeSwitchedOff(String setting) {
    with(setting)
        .run(context ->
            assertThat(context)
                .doesNotHaveBean(FactCodeLlmFactory.class)
                .doesNotHaveBean(UsageMeters.class));
  }

  @Test
  void metadataExplainsEveryKey() throws IOException {
    // On the class path, the metadata of the tests' own properties would come first.
    String json =
        Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
    JsonNode properties = new JsonMapper().readTree(json).get("properties");

    assertThat(properties.valueStream().toList())
        .allMatch(property -> property.path("description").asText().length() > 20)
        .extracting(property -> property.get("name").asText())
        .containsExactlyInAnyOrderElementsOf(
            FactCodeAdkProperties.RULES.keySet().stream()
                .map(key -> "factcode.adk." + key)
                .toList());
  }
}
