package com.datamesh.factcode.adk.autoconfigure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** What the meters say about second attempts, withheld messages and errors with hints. */
class MetersTest {

  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("t", "", Map.of())))
          .message(UserMessage.of("q"))
          .build();

  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final FactCodeRunner runner =
      new FactCodeRunner(
          (call, signal) -> completedFuture(ToolResultMessage.errorValue("NOT_FOUND", "No P-7")));

  private void withAdapterOn(CompletionTransport transport, Consumer<FactCodeLlm> test) {
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withBean(CompletionTransport.class, () -> transport)
        .withBean(ObservationRegistry.class, () -> observations)
        .withBean(MeterRegistry.class, () -> meters)
        .run(host -> {
          FactCodeLlmFactory factory = host.getBean(FactCodeLlmFactory.class);
          try (FactCodeLlm llm = factory.create(new Model("acme", "m"), QUESTION)) {
            test.accept(llm);
          }
        });
  }

  private double inputTokens() {
    return meters
        .get("factcode.adk.token.usage")
        .tag("gen_ai.token.type", "input")
        .counter()
        .count();
  }

  @Test
  void eachBilledAttemptIsTimedAndItsTokensAreCountedAtOnce() {
    CompletableFuture<AssistantMessage> secondAttempt = new CompletableFuture<>();
    CompletableFuture<Boolean> triedAgain = new CompletableFuture<>();
    CompletionTransport transport =
        (model, context, signal) -> {
          triedAgain.complete(signal.tryAgain(null) && signal.tryAgain(new Usage(100, 1, 0, 0)));
          return secondAttempt;
        };

    withAdapterOn(
        transport,
        llm -> {
          var result = runner.start(llm);
          assertThat(triedAgain.join()).isTrue();
          await().ignoreExceptions().until(() -> inputTokens() == 100);
          secondAttempt.complete(AssistantMessage.of("ok").withUsage(new Usage(20, 1, 0, 0)));
          assertThat(result.join().text()).isEqualTo("ok");
        });

    assertThat(inputTokens()).isEqualTo(120);
    assertThat(meters.get("factcode.adk.model.call").timer().count()).isEqualTo(2);
    assertThat(meters.get("factcode.adk.model.call.active").longTaskTimer().activeTasks()).isZero();
  }

  @Test
  void withheldMessagesAreCounted() {
    CompletionTransport transport =
        (model, context, signal) -> {
          signal.reportWithheld(1);
          return completedFuture(AssistantMessage.of("ok"));
        };

    withAdapterOn(transport, runner::run);

    assertThat(
            meters
                .get("factcode.adk.messages.withheld")
                .tag("gen_ai.request.model", "m")
                .counter()
                .count())
        .isOne();
  }

  @Test
  void toolsErrorTagIsItsCodeWithoutTheHint() {
    withAdapterOn(
        new ScriptedTransport().thenCalls(ToolCall.of("a", "t", Map.of())).thenText("ok"),
        runner::run);

    assertThat(meters.get("factcode.adk.tool.call").timer().getId().getTag("error.type"))
        .isEqualTo("NOT_FOUND");
    assertThat(meters.get("factcode.adk.tool.call").timer().getId().getTag("error"))
        .isEqualTo("ToolCallError");
  }

  @ParameterizedTest
  @CsvSource({"2,none", "3,spent"})
  void spentToolBudgetShowsOnTheResultTheTimerAndTheLog(int callCount, String expectedTag) {
    ScriptedTransport script = new ScriptedTransport();
    IntStream.range(0, callCount).forEach(_ -> script.thenCalls(ToolCall.of("a", "t", Map.of())));

    withAdapterOn(
        script.thenText("ok"),
        llm -> {
          InvocationResult result = runner.run(llm);
          assertThat(result.text()).isEqualTo("ok");
          assertThat(result.toolBudgetSpent()).isEqualTo(callCount == 3);
        });

    assertThat(
            meters
                .get("factcode.adk.invocation")
                .timer()
                .getId()
                .getTag("factcode.adk.tool_budget"))
        .isEqualTo(expectedTag);
    assertThat(IgnoredFailures.lines().toString().contains("tool budget"))
        .isEqualTo(callCount == 3);
  }

  @Test
  void listenerBeanCanKeepALedgerForEachModel() {
    Map<Model, Long> tokens = new ConcurrentHashMap<>();
    InvocationListener ledger =
        new InvocationListener() {
          @Override
          public InvocationListener forInvocation(Model model) {
            return new InvocationListener() {
              @Override
              public void onUsage(Usage usage) {
                tokens.merge(model, usage.total(), Long::sum);
              }
            };
          }
        };
    CompletionTransport transport =
        (model, _, _) ->
            completedFuture(
                AssistantMessage.of("ok").withUsage(new Usage(model.id().length(), 0, 0, 0)));

    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withBean(CompletionTransport.class, () -> transport)
        .withBean(InvocationListener.class, () -> ledger)
        .run(host ->
            Stream.of("s", "large", "s")
                .forEach(id ->
                    runner.run(
                        host.getBean(FactCodeLlmFactory.class)
                            .create(new Model("acme", id), QUESTION))));

    assertThat(tokens)
        .isEqualTo(Map.of(new Model("acme", "s"), 2L, new Model("acme", "large"), 5L));
  }
}
