package com.datamesh.factcode.adk.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.MDC;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

class FactCodeAdkAutoConfigurationTest {

  private static final Model MODEL = new Model("acme", "m");
  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("t", "", Map.of())))
          .message(UserMessage.of("secret"))
          .build();
  private static final FactCodeRunner RUNNER =
      new FactCodeRunner((call, signal) -> CompletableFuture.completedFuture(Map.of("secret", 1)));

  private final ScriptedTransport transport = new ScriptedTransport();
  private final ObservationRegistry observations = ObservationRegistry.create();
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final ApplicationContextRunner bare =
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class));
  private final ApplicationContextRunner host =
      bare.withBean(CompletionTransport.class, () -> transport);

  private static ToolCall call(String id) {
    return ToolCall.of(id, "t", Map.of());
  }

  @Test
  void factoryIsAPrototypeAndNoExecutorIsPublished() {
    host.run(context -> {
      assertThat(context.getBean(FactCodeLlmFactory.class))
          .isNotSameAs(context.getBean(FactCodeLlmFactory.class));
      assertThat(context)
          .doesNotHaveBean(Executor.class)
          .doesNotHaveBean(com.fasterxml.jackson.databind.ObjectMapper.class);
    });
  }

  @Test
  void missingTransportStopsEvenALazyStartAndShowsTheBeanToWrite() {
    bare.withInitializer(context ->
            context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()))
        .run(context -> {
          var analysis = new InvalidSetupFailureAnalyzer().analyze(context.getStartupFailure());
          assertThat(analysis.getDescription()).contains("CompletionTransport");
          assertThat(analysis.getAction()).contains("@Bean", "HttpTransport.openAi");
        });
  }

  @Test
  void hostsOwnFactoryReplacesTheStandardOneAndNeedsNoTransport() {
    FactCodeLlmFactory own = mock(FactCodeLlmFactory.class);

    bare.withBean(FactCodeLlmFactory.class, () -> own)
        .run(context -> assertThat(context).getBean(FactCodeLlmFactory.class).isSameAs(own));
    bare.withBean("first", FactCodeLlmFactory.class, () -> own)
        .withBean("second", FactCodeLlmFactory.class, () -> own)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void severalTransportsNeedAPrimaryOne() {
    host.withBean("second", CompletionTransport.class, ScriptedTransport::new)
        .run(context -> {
          var analysis = new InvalidSetupFailureAnalyzer().analyze(context.getStartupFailure());
          assertThat(analysis.getDescription()).contains("second");
          assertThat(analysis.getAction()).contains("@Primary", "limits, transport");
        });
    host.withBean(
            "second",
            CompletionTransport.class,
            ScriptedTransport::new,
            bean -> bean.setPrimary(true))
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void invocationsOwnTransportKeepsTheCeilingsTheMetersAndTheListeners() {
    List<Outcome> heard = new CopyOnWriteArrayList<>();
    InvocationListener listener =
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            heard.add(outcome);
          }
        };
    transport.thenText("ok");

    host.withPropertyValues("factcode.adk.max-tool-calls=0")
        .withBean(MeterRegistry.class, () -> meters)
        .withBean(InvocationListener.class, () -> listener)
        .run(context -> {
          FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
          RUNNER.run(
              factory.create(
                  MODEL,
                  QUESTION,
                  Limits.defaults(),
                  new ScriptedTransport().thenCalls(call("a"))));
          RUNNER.run(factory.create(MODEL, QUESTION));

          assertThat(heard)
              .extracting(outcome -> outcome.error().orElse(null))
              .containsExactly(ErrorCode.TOOL_CALL_LIMIT, null);
          assertThat(meters.get("factcode.adk.invocation.model.calls").summary().count())
              .isEqualTo(2);
        });
  }

  @Test
  void worksWithoutMicrometersMeters() {
    transport.thenText("ok");
    host.withClassLoader(new FilteredClassLoader(MeterRegistry.class))
        .run(context ->
            assertThat(
                    RUNNER
                        .run(context.getBean(FactCodeLlmFactory.class).create(MODEL, QUESTION))
                        .text())
                .isEqualTo("ok"));
  }

  private String currentContext() {
    Authentication user = SecurityContextHolder.getContext().getAuthentication();
    Observation observation = observations.getCurrentObservation();
    return (user == null ? null : user.getName())
        + " "
        + MDC.get("request")
        + " "
        + (observation == null ? null : root(observation.getContextView()).getName());
  }

  private static Observation.ContextView root(Observation.ContextView context) {
    return context.getParentObservation() == null
        ? context
        : root(context.getParentObservation().getContextView());
  }

  @Test
  void callersContextIsCurrentInTheTransportAndToolsAndGoneAfterwards() {
    observations.observationConfig().observationHandler(context -> true);
    List<String> seen = new CopyOnWriteArrayList<>();
    CompletionTransport asynchronous =
        (model, context, signal) -> {
          seen.add(currentContext());
          return transport.complete(model, context, signal).thenApplyAsync(reply -> reply);
        };
    FactCodeRunner runner =
        new FactCodeRunner((call, signal) ->
            CompletableFuture.completedFuture(Map.of("seen", seen.add(currentContext()))));

    bare.withBean(CompletionTransport.class, () -> asynchronous)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(context -> {
          FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
          SecurityContextHolder.getContext()
              .setAuthentication(new TestingAuthenticationToken("engineer", ""));
          MDC.put("request", "r1");
          FactCodeLlm llm =
              Observation.createNotStarted("http", observations)
                  .observe(() -> factory.create(MODEL, QUESTION));
          SecurityContextHolder.clearContext();
          MDC.clear();
          transport
              .thenCalls(call("a"), call("b"))
              .thenText("ok")
              .thenCalls(call("a"), call("b"))
              .thenText("ok");

          runner.run(llm);
          assertThat(seen).hasSize(4).containsOnly("engineer r1 http");
          seen.clear();
          runner.run(factory.create(MODEL, QUESTION));
          assertThat(seen).hasSize(4).containsOnly("null null factcode.adk.invocation");
        });
  }

  @Test
  void invocationsAndModelCallsAreObservedWithoutContent() {
    List<Observation.Context> stopped = new CopyOnWriteArrayList<>();
    observations
        .observationConfig()
        .observationHandler(new DefaultMeterObservationHandler(meters))
        .observationHandler(
            new ObservationHandler<>() {
              @Override
              public boolean supportsContext(Observation.Context context) {
                return true;
              }

              @Override
              public void onStop(Observation.Context context) {
                stopped.add(context);
              }
            });
    transport
        .thenReply(
            AssistantMessage.of(StopReason.TOOL_USE, List.of(call("a")))
                .withUsage(new Usage(1, 20, 300, 0)))
        .thenText("secret")
        .thenReply(AssistantMessage.of(StopReason.ERROR, List.of()).with("errorMessage", "secret"));

    host.withBean(ObservationRegistry.class, () -> observations)
        .withBean(MeterRegistry.class, () -> meters)
        .run(context -> {
          FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
          FactCodeLlm llm = factory.create(MODEL, QUESTION);
          assertThat(meters.get("factcode.adk.invocations.open").gauge().value()).isEqualTo(1);
          RUNNER.run(llm);
          RUNNER.run(factory.create(MODEL, QUESTION));
          assertThatThrownBy(() -> factory.create(MODEL, Context.builder().build()))
              .isInstanceOf(FactCodeException.class);

          assertThat(stopped)
              .extracting(each ->
                  each.getContextualName()
                      + " "
                      + each.getLowCardinalityKeyValue("error.type").getValue())
              .containsExactly(
                  "chat m none",
                  "execute_tool t none",
                  "chat m none",
                  "invoke_agent factcode none",
                  "chat m TRANSPORT_FAILED",
                  "invoke_agent factcode TRANSPORT_FAILED",
                  "invoke_agent factcode INVALID_CONTEXT");
          assertThat(stopped.get(0).getParentObservation().getContextView())
              .isSameAs(stopped.get(3));
          assertThat(
                  stopped.get(3).getHighCardinalityKeyValue("gen_ai.usage.input_tokens").getValue())
              .isEqualTo("301");
          assertThat(stopped.toString()).doesNotContain("secret");
          assertThat(
                  meters
                      .get("factcode.adk.invocation")
                      .tags("error.type", "none", "gen_ai.request.model", "m")
                      .timer()
                      .count())
              .isEqualTo(1);
          assertThat(
                  meters
                      .get("factcode.adk.token.usage")
                      .tag("gen_ai.token.type", "cache_read")
                      .counter()
                      .count())
              .isEqualTo(300);
          assertThat(meters.get("factcode.adk.invocation.model.calls").summary().totalAmount())
              .isEqualTo(3);
          assertThat(meters.get("factcode.adk.invocation.tool.calls").summary().totalAmount())
              .isEqualTo(1);
          assertThat(meters.get("factcode.adk.invocations.open").gauge().value()).isZero();
        });
  }

  @Test
  void closingTheContextCancelsWhatIsInFlightButClosingAChildDoesNot() {
    transport.thenHang();

    host.withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=0")
        .run(context -> {
          FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
          CompletableFuture<InvocationResult> result =
              RUNNER.start(factory.create(MODEL, QUESTION));
          try (GenericApplicationContext child = new GenericApplicationContext(context)) {
            child.refresh();
          }
          assertThat(result).isNotDone();

          context.close();

          assertThat(result.get(20, TimeUnit.SECONDS).error()).hasValue(ErrorCode.CANCELLED);
          assertThat(RUNNER.run(factory.create(MODEL, QUESTION)).error())
              .hasValue(ErrorCode.CANCELLED);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void threadsAreVirtualAndInheritNoThreadLocal(boolean springUsesVirtualThreads) {
    InheritableThreadLocal<String> tenant = new InheritableThreadLocal<>();
    CompletionTransport describing =
        (_, _, _) ->
            CompletableFuture.completedFuture(
                AssistantMessage.of(Thread.currentThread().isVirtual() + " " + tenant.get()));

    bare.withBean(CompletionTransport.class, () -> describing)
        .withPropertyValues("spring.threads.virtual.enabled=" + springUsesVirtualThreads)
        .run(context -> {
          FactCodeLlm llm = context.getBean(FactCodeLlmFactory.class).create(MODEL, QUESTION);
          tenant.set("another tenant");
          try {
            assertThat(RUNNER.run(llm).text()).isEqualTo("true null");
          } finally {
            tenant.remove();
          }
        });
  }
}
