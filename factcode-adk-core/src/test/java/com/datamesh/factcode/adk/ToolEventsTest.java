package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import io.reactivex.rxjava3.core.Maybe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What listeners and transports learn of tools while they run. */
class ToolEventsTest {

  private final FakeClock clock = new FakeClock();
  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final InvocationListener listener =
      new InvocationListener() {
        @Override
        public void onToolStart(ToolCall call) {
          heard.add("start " + call.id());
        }

        @Override
        public void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {
          heard.add("end " + call.id() + " " + result.text() + " " + elapsed);
        }
      };

  @ParameterizedTest
  @EnumSource(names = {"RUNNER", "HOST_PARALLEL", "HOST_SUPERVISED"})
  void eachToolEndsByItselfAndACancelEndsTheRest(Wiring wiring) {
    Map<String, CompletableFuture<Map<String, Object>>> stages =
        Map.of("a", new CompletableFuture<>(), "b", new CompletableFuture<>());
    FactCodeLlm llm =
        adapter(script().thenCalls(call("a"), call("b")))
            .executor(Runnable::run)
            .clock(clock)
            .build();
    llm.addListener(listener);
    clock.advance(Duration.ofSeconds(1));
    var _ = wiring.start(llm, (call, signal) -> stages.get(call.id()));

    clock.advance(Duration.ofSeconds(2));
    stages.get("b").complete(Map.of());
    assertThat(heard).containsExactly("start a", "start b", "end b {} PT2S");

    clock.advance(Duration.ofSeconds(3));
    llm.cancel();
    stages.get("a").complete(Map.of());
    assertThat(heard).hasSize(4).endsWith("end a OUTCOME_UNKNOWN PT5S");
  }

  @Test
  void toolWaitsUntilListenersHaveHeardOfItsStart() {
    for (int round = 0; round < 200; round++) {
      heard.clear();
      FactCodeLlm llm =
          adapter(script().thenCalls(call("a"), call("b"), call("c")).thenText("ok")).build();
      llm.addListener(listener);

      InvocationResult result =
          new FactCodeRunner(
                  (call, signal) -> done(Map.of("heard", heard.contains("start " + call.id()))))
              .run(llm);

      assertThat(resultTexts(result.messages())).containsOnly("{\"heard\":true}");
    }
  }

  @Test
  void endHasTheResultAsPluginsLeftIt() {
    Plugin redactor =
        new BasePlugin("redactor") {
          @Override
          public Maybe<Map<String, Object>> afterToolCallback(
              BaseTool tool,
              Map<String, Object> arguments,
              ToolContext context,
              Map<String, Object> result) {
            return Maybe.just(Map.of());
          }
        };
    FactCodeLlm llm = adapter(script().thenCalls(call("a")).thenText("ok")).clock(clock).build();
    llm.addListener(listener);

    new FactCodeRunner(ECHO, List.of(redactor)).run(llm);

    assertThat(heard).containsExactly("start a", "end a {} PT0S");
  }

  @ParameterizedTest
  @CsvSource({
    "6,3,999,'3,2,1,0'",
    "3,5,999,'5,4,0'",
    "1,3,999,0",
    "6,0,999,0",
    "6,5,30,'5,4,0'",
    "6,5,35,'5,4,3,0'"
  })
  void signalSaysHowManyCallsTheNextReplyMayHold(
      int modelCalls, int toolCalls, int tokens, String expected) {
    List<String> seen = new ArrayList<>();
    List<String> seenByTools = new ArrayList<>();
    CompletionTransport eager =
        (model, context, signal) -> {
          seen.add("" + signal.remainingToolCalls());
          return completedFuture(
              signal.remainingToolCalls() > 0
                  ? calls(call("a")).withUsage(new Usage(9, 1, 0, 0))
                  : AssistantMessage.of("ok"));
        };
    FactCodeLlm llm =
        adapter(eager)
            .limits(
                Limits.defaults()
                    .withMaxModelCalls(modelCalls)
                    .withMaxToolCalls(toolCalls)
                    .withMaxTotalTokens(tokens))
            .build();

    InvocationResult result =
        new FactCodeRunner((call, signal) ->
            done(Map.of("a", seenByTools.add("" + signal.remainingToolCalls()))))
            .run(llm);

    assertThat(result.text()).isEqualTo("ok");
    assertThat(String.join(",", seen)).isEqualTo(expected);
    assertThat(seenByTools).isEqualTo(seen.subList(1, seen.size()));
    assertThat(llm.signal().remainingToolCalls()).isZero();
  }

  @Test
  void largeResultCountsTowardsTheNextCallsTokens() {
    CompletionTransport transport =
        (model, context, signal) ->
            completedFuture(
                signal.remainingToolCalls() > 0
                    ? calls(call("a")).withUsage(new Usage(400, 10, 0, 0))
                    : AssistantMessage.of("ok"));

    Wiring.Ran ran =
        Wiring.RUNNER.run(
            adapter(transport).limits(Limits.defaults().withMaxTotalTokens(1000)),
            (call, signal) -> done(Map.of("a", "x".repeat(800))));

    assertThat(List.of(ran.text(), ran.outcome().toolCalls())).containsExactly("ok", 1);
  }

  @Test
  void scriptCanBeCheckedAndReset() {
    ScriptedTransport transport = script().thenText("one").thenText("left over");
    Wiring.RUNNER.run(adapter(transport));
    assertThatThrownBy(transport::assertUsedUp)
        .isInstanceOf(AssertionError.class)
        .hasMessageEndingWith(": 1");

    transport.reset();

    assertThat(Wiring.RUNNER.run(adapter(transport.thenText("two"))).text()).isEqualTo("two");
    assertThat(transport.requests()).hasSize(1);
    transport.assertUsedUp();
  }
}
