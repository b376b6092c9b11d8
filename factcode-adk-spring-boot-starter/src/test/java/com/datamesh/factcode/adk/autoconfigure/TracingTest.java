package com.datamesh.factcode.adk.autoconfigure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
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
import com.google.adk.telemetry.Tracing;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import io.micrometer.tracing.otel.bridge.EventPublishingContextWrapper;
import io.micrometer.tracing.otel.bridge.OtelCurrentTraceContext;
import io.micrometer.tracing.otel.bridge.OtelPropagator;
import io.micrometer.tracing.otel.bridge.OtelTracer;
import io.micrometer.tracing.otel.bridge.Slf4JEventListener;
import io.opentelemetry.api.baggage.Baggage;
import io.opentelemetry.api.baggage.propagation.W3CBaggagePropagator;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.ContextStorage;
import io.opentelemetry.context.ContextStorageProvider;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.context.propagation.TextMapPropagator;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Spans and log lines through Micrometer's real bridge to OpenTelemetry. */
public class TracingTest {

  /** Keeps the MDC in step with OpenTelemetry's context, as Boot sets it up. */
  public static final class Storage implements ContextStorageProvider {
    @Override
    public ContextStorage get() {
      return new EventPublishingContextWrapper(new Slf4JEventListener()::onEvent)
          .apply(ContextStorage.defaultStorage());
    }
  }

  private static final Model MODEL = new Model("acme", "m");
  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("t", "", Map.of())))
          .message(UserMessage.of("secret"))
          .build();

  private final InMemorySpanExporter spans = InMemorySpanExporter.create();
  private final Tracer otel =
      SdkTracerProvider.builder()
          .addSpanProcessor(SimpleSpanProcessor.create(spans))
          .build()
          .get("test");
  private final Tracer adksTracer = Tracing.getTracer();
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final Set<String> loggedTraceIds = ConcurrentHashMap.newKeySet();
  private final ScriptedTransport script =
      new ScriptedTransport()
          .thenReply(
              AssistantMessage.of(
                      StopReason.TOOL_USE,
                      List.of(ToolCall.of("a", "t", Map.of()), ToolCall.of("b", "t", Map.of())))
                  .withUsage(new Usage(1, 20, 300, 0)))
          .thenFail(new TransportException(TransportFailure.RATE_LIMITED, "secret"));
  private final CompletionTransport transport =
      (model, context, signal) ->
          work(
              "http",
              script.complete(model, context, signal).whenCompleteAsync((reply, failure) -> {}));
  private final FactCodeRunner runner =
      new FactCodeRunner((call, signal) ->
          work("sql", completedFuture(Map.of(call.id().equals("a") ? "ok" : "error", "secret"))));

  private <T> T work(String name, T value) {
    loggedTraceIds.add(String.valueOf(MDC.get("traceId")));
    return Observation.createNotStarted(name, observations).observe(() -> value);
  }

  @BeforeEach
  void bridge() {
    Tracing.setTracerForTesting(otel);
    OtelTracer tracer = new OtelTracer(otel, new OtelCurrentTraceContext(), event -> {});
    observations
        .observationConfig()
        .observationHandler(new DefaultMeterObservationHandler(meters))
        .observationHandler(
            new ObservationHandler.FirstMatchingCompositeObservationHandler(
                new PropagatingSenderTracingObservationHandler<>(
                    tracer,
                    new OtelPropagator(
                        ContextPropagators.create(
                            TextMapPropagator.composite(
                                W3CTraceContextPropagator.getInstance(),
                                W3CBaggagePropagator.getInstance())),
                        otel)),
                new DefaultTracingObservationHandler(tracer)));
  }

  @AfterEach
  void restore() {
    Tracing.setTracerForTesting(adksTracer);
  }

  private void invoke(boolean inRequest) {
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withBean(CompletionTransport.class, () -> transport)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(host ->
            (inRequest ? Observation.createNotStarted("request", observations) : Observation.NOOP)
                .observe(() ->
                    runner.run(host.getBean(FactCodeLlmFactory.class).create(MODEL, QUESTION))));
    var failure =
        IgnoredFailures.lines().stream()
            .filter(line -> line.getFormattedMessage().contains("RATE_LIMITED"))
            .findFirst()
            .orElseThrow();
    loggedTraceIds.add(String.valueOf(failure.getMDCPropertyMap().get("traceId")));
  }

  private List<SpanData> named(String name) {
    return spans.getFinishedSpanItems().stream()
        .filter(span -> span.getName().equals(name))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void invocationIsOneNestedTrace(boolean inRequest) {
    invoke(inRequest);

    Map<String, String> names =
        spans.getFinishedSpanItems().stream()
            .collect(Collectors.toMap(SpanData::getSpanId, SpanData::getName));
    assertThat(spans.getFinishedSpanItems())
        .filteredOn(span -> !span.getName().equals("request"))
        .extracting(span -> names.get(span.getParentSpanId()) + " > " + span.getName())
        .containsExactlyInAnyOrder(
            (inRequest ? "request" : null) + " > invoke_agent factcode",
            "invoke_agent factcode > chat m",
            "invoke_agent factcode > chat m",
            "chat m > http",
            "chat m > http",
            "invoke_agent factcode > execute_tool t",
            "invoke_agent factcode > execute_tool t",
            "execute_tool t > sql",
            "execute_tool t > sql");
    assertThat(spans.getFinishedSpanItems())
        .extracting(SpanData::getTraceId)
        .hasSameElementsAs(loggedTraceIds);
    assertThat(loggedTraceIds).hasSize(1);
    assertThat(spans.getFinishedSpanItems().toString()).doesNotContain("secret");
    assertThat(MDC.get("traceId")).isNull();
  }

  @Test
  void kindsAndAttributesFollowTheConventions() {
    invoke(false);

    SpanData chat = named("chat m").get(0);
    assertThat(chat.getKind()).isEqualTo(SpanKind.CLIENT);
    assertThat(attributes(chat))
        .isEqualTo(
            Map.of(
                "gen_ai.agent.name",
                "factcode",
                "gen_ai.operation.name",
                "chat",
                "gen_ai.provider.name",
                "acme",
                "gen_ai.request.model",
                "m",
                "gen_ai.usage.input_tokens",
                301L,
                "gen_ai.usage.output_tokens",
                20L,
                "gen_ai.response.finish_reasons",
                List.of("toolUse")));
    SpanData agent = named("invoke_agent factcode").get(0);
    assertThat(List.of(agent.getKind(), agent.getStatus().getStatusCode()))
        .containsExactly(SpanKind.INTERNAL, StatusCode.ERROR);
    assertThat(attributes(agent))
        .containsEntry("gen_ai.agent.name", "factcode")
        .containsEntry("error.type", "TRANSPORT_FAILED");
    assertThat(named("execute_tool t"))
        .extracting(
            SpanData::getKind,
            span -> attributes(span).get("gen_ai.tool.name"),
            span -> attributes(span).get("gen_ai.tool.call.id"),
            span -> attributes(span).get("error.type"))
        .containsExactlyInAnyOrder(
            tuple(SpanKind.INTERNAL, "t", "a", null), tuple(SpanKind.INTERNAL, "t", "b", "_OTHER"));
    assertThat(
            meters
                .get("factcode.adk.tool.call")
                .tags("gen_ai.tool.name", "t", "error.type", "none")
                .timer()
                .count())
        .isOne();
    assertThat(
            meters
                .get("factcode.adk.model.call")
                .tag("factcode.adk.transport.failure", "RATE_LIMITED")
                .timer()
                .count())
        .isOne();
  }

  @Test
  void eachBilledAttemptHasItsOwnSpanWithItsOwnTokens() {
    CompletionTransport triesTwice =
        (model, context, signal) -> {
          assertThat(signal.tryAgain(new Usage(100, 1, 0, 0))).isTrue();
          return completedFuture(AssistantMessage.of("ok").withUsage(new Usage(20, 1, 0, 0)));
        };

    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withBean(CompletionTransport.class, () -> triesTwice)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(host -> runner.run(host.getBean(FactCodeLlmFactory.class).create(MODEL, QUESTION)));

    String invocation = named("invoke_agent factcode").get(0).getSpanId();
    assertThat(named("chat m"))
        .extracting(
            SpanData::getParentSpanId, span -> attributes(span).get("gen_ai.usage.input_tokens"))
        .containsExactly(tuple(invocation, 100L), tuple(invocation, 20L));
  }

  @Test
  void eachRequestCarriesItsChatSpanAndNoBaggage() throws IOException {
    List<Headers> requests = new CopyOnWriteArrayList<>();
    HttpServer gateway =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestHeaders());
          String text = requests.size() == 1 ? "" : "ok"; // The empty reply gets a second try.
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  ("{\"choices\":[{\"message\":{\"content\":\"" + text + "\"}}]}")
                      .getBytes(StandardCharsets.UTF_8));
          exchange.close();
        });
    gateway.start();

    try (var _ = Baggage.builder().put("user", "secret").build().makeCurrent()) {
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
          .withBean(
              CompletionTransport.class,
              () ->
                  Withholding.around(
                      HttpTransport.openAi(
                          URI.create("http://localhost:" + gateway.getAddress().getPort()))))
          .withBean(ObservationRegistry.class, () -> observations)
          .run(host -> runner.run(host.getBean(FactCodeLlmFactory.class).create(MODEL, QUESTION)));
    } finally {
      gateway.stop(0);
    }

    assertThat(requests).hasSize(2).noneMatch(headers -> headers.containsKey("baggage"));
    assertThat(requests)
        .zipSatisfy(
            named("chat m"),
            (headers, span) ->
                assertThat(headers.getFirst("traceparent"))
                    .contains(span.getTraceId() + "-" + span.getSpanId()));
  }

  @Test
  void withoutATraceOfTheCallersTheLogHasNone() {
    runner.run(FactCodeLlm.builder(MODEL, QUESTION, transport).build());

    assertThat(loggedTraceIds).containsOnly("null");
    assertThat(IgnoredFailures.lines())
        .isNotEmpty()
        .noneMatch(line -> line.getMDCPropertyMap().containsKey("traceId"));
  }

  private static Map<String, Object> attributes(SpanData span) {
    return span.getAttributes().asMap().entrySet().stream()
        .collect(Collectors.toMap(each -> each.getKey().getKey(), Map.Entry::getValue));
  }
}
