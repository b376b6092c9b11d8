package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.question;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.CallbackContext;
import com.google.adk.agents.InvocationContext;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import com.google.genai.types.Part;
import io.reactivex.rxjava3.core.Maybe;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An invocation whose context ends with a paused reply. */
class ResumingTest {

  private static final AssistantMessage PAUSED =
      reply(StopReason.TOOL_USE, text("Careful."), call("a"), call("b"), call("c"))
          .withUsage(new Usage(500, 0, 0, 0));
  private static final Context STORED = question().plus(List.of(PAUSED));
  private static final Predicate<ToolCall> ALL = Set.of(call("a"), call("b"), call("c"))::contains;
  private static final Predicate<ToolCall> ALL_BUT_B = Set.of(call("a"), call("c"))::contains;
  private static final Message DENIED_B = ToolResultMessage.error(call("b"), "DENIED");

  private final FakeClock clock = new FakeClock();
  private final ScriptedTransport transport = script();
  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final ToolExecutor tools =
      (call, signal) -> {
        ran.add(call.id());
        return ECHO.execute(call, signal);
      };
  private final FactCodeRunner runner = new FactCodeRunner(tools);

  private FactCodeLlm.Builder adapter(Context context) {
    return FactCodeLlm.builder(MODEL, context, transport).clock(clock);
  }

  private FactCodeLlm stored() {
    return adapter(STORED).build();
  }

  private static Message echoed(String id) {
    return ToolResultMessage.of(call(id), Map.of("alarms", id));
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void approvedCallsRunAndTheModelThenGetsTheContextAndEveryResult(Wiring wiring) {
    transport.thenText("ok");
    FactCodeLlm llm = stored();
    llm.resume(ALL_BUT_B);

    Wiring.Ran resumed = get(wiring.start(llm, tools));

    List<Message> results = List.of(echoed("a"), DENIED_B, echoed("c"));
    assertThat(resumed.text()).isEqualTo("ok");
    assertThat(resumed.messages())
        .containsExactly(echoed("a"), DENIED_B, echoed("c"), AssistantMessage.of("ok"))
        .isEqualTo(resumed.recorder().messages);
    assertThat(transport.requests())
        .extracting(ScriptedTransport.Request::context)
        .containsExactly(STORED.plus(results));
    assertThat(ran).containsExactlyInAnyOrder("a", "c");
    assertThat(resumed.recorder().started).containsExactlyInAnyOrder(call("a"), call("c"));
    assertThat(resumed.recorder().ended).containsExactlyInAnyOrder(call("a"), call("c"));
    assertThat(resumed.recorder().heard).containsOnlyOnce("call", "reply");
    assertThat(resumed.outcome())
        .extracting(Outcome::modelCalls, Outcome::toolCalls, Outcome::usage)
        .containsExactly(1, 2, Usage.ZERO);
    assertThat(resumed.events()).noneMatch(event -> event.toJson().contains("Careful."));
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void withEveryCallDeniedTheModelIsCalledAndCanCallAgain(Wiring wiring) {
    transport.thenCalls(call("a")).thenText("ok");
    FactCodeLlm llm = stored();
    llm.resume(call -> false);

    Wiring.Ran resumed = get(wiring.start(llm, tools));

    assertThat(resumed.text()).isEqualTo("ok");
    assertThat(resultTexts(transport.requests().get(0).context().messages()))
        .containsExactly("DENIED", "DENIED", "DENIED");
    assertThat(ran).containsExactly("a");
    assertThat(resumed.outcome().toolCalls()).isEqualTo(1);
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void withoutResumingNothingRunsAndNothingIsAdded(Wiring wiring) {
    Wiring.Ran refused = wiring.run(adapter(STORED), tools);

    assertThat(refused.code()).isEqualTo(ErrorCode.INVALID_CONTEXT);
    assertThat(refused.failure()).hasMessageContaining("resuming");
    assertThat(List.of(ran, transport.requests(), refused.messages())).allMatch(List::isEmpty);
  }

  @Test
  void unguardedRunnerRunsNoDeniedCallAndRunsTheOthersOnTheExecutor() {
    transport.thenText("ok");
    FactCodeLlm llm = stored();
    llm.resume(ALL_BUT_B);
    List<Thread> threads = new CopyOnWriteArrayList<>();
    HostRunner host =
        new HostRunner(
            llm,
            (call, signal) -> {
              threads.add(Thread.currentThread());
              return tools.execute(call, signal);
            });
    host.plugins.clear();

    host.run();

    assertThat(ran).containsExactly("a", "c");
    assertThat(threads).doesNotContain(Thread.currentThread());
  }

  @Test
  void pauseAppliesOnlyToLaterRepliesWhichTheSameRunnerCanResume() {
    transport.thenCalls(call("a")).thenText("ok");
    FactCodeRunner careful = runner.resuming(ALL_BUT_B).pausingBefore(ALL);

    InvocationResult first = careful.run(stored());
    assertThat(first.pendingCalls()).containsExactly(call("a"));
    assertThat(ran).containsExactlyInAnyOrder("a", "c");

    InvocationResult second = careful.run(adapter(STORED.plus(first.messages())).build());
    assertThat(second.messages()).containsExactly(echoed("a"), AssistantMessage.of("ok"));
    assertThat(ran).containsExactlyInAnyOrder("a", "c", "a");
  }

  @Test
  void contextWithAnotherEndingRunsAsUsualAndNoOldCallRuns() {
    List<Context> contexts =
        List.of(
            STORED.plus(List.of(UserMessage.of("Never mind."))),
            STORED.plus(List.of(echoed("a"), DENIED_B, echoed("c"))));
    for (Context context : contexts) {
      transport.thenCalls(call("new")).thenText("ok");

      InvocationResult result =
          runner.resuming(call -> ran.add("asked")).run(adapter(context).build());

      assertThat(result.messages())
          .containsExactly(calls(call("new")), echoed("new"), AssistantMessage.of("ok"));
    }
    assertThat(ran).containsExactly("new", "new");
  }

  @Test
  void pluginsSeeApprovedCallsAndOnlyRealModelCalls() {
    transport.thenText("ok");
    List<String> heard = new CopyOnWriteArrayList<>();
    Plugin redactor =
        new BasePlugin("redactor") {
          @Override
          public Maybe<LlmResponse> beforeModelCallback(
              CallbackContext context, LlmRequest.Builder request) {
            heard.add("beforeModel");
            return Maybe.empty();
          }

          @Override
          public Maybe<LlmResponse> afterModelCallback(
              CallbackContext context, LlmResponse response) {
            heard.add("afterModel");
            return Maybe.empty();
          }

          @Override
          public Maybe<Map<String, Object>> afterToolCallback(
              BaseTool tool,
              Map<String, Object> arguments,
              ToolContext context,
              Map<String, Object> result) {
            heard.add("afterTool");
            return Maybe.just(Map.of());
          }
        };
    FactCodeRunner redacting =
        new FactCodeRunner((call, signal) -> done(Map.of("card", SECRET)), List.of(redactor));

    InvocationResult result = redacting.resuming(ALL_BUT_B).run(stored());

    assertThat(heard).containsExactly("afterTool", "afterTool", "beforeModel", "afterModel");
    assertThat(resultTexts(result.messages())).containsExactly("{}", "DENIED", "{}");
    assertThat(resultTexts(transport.requests().get(0).context().messages()))
        .containsExactly("{}", "DENIED", "{}");

    heard.clear();
    transport.thenText("ok");
    redacting.resuming(call -> false).run(stored());
    assertThat(heard).containsExactly("beforeModel", "afterModel");
  }

  @Test
  void pluginThatAnswersForTheWholeRunLeavesNoCallWithoutAResult() {
    Plugin closed =
        new BasePlugin("closed") {
          @Override
          public Maybe<Content> beforeRunCallback(InvocationContext context) {
            return Maybe.just(Content.fromParts(Part.fromText("We are closed.")));
          }
        };
    FactCodeRunner answering = new FactCodeRunner(tools, List.of(closed));

    assertThat(answering.resuming(ALL).run(stored()).messages())
        .extracting(Message::text)
        .containsExactly("NOT_RUN", "NOT_RUN", "NOT_RUN", "We are closed.");
    assertThat(answering.run(stored()).error()).hasValue(ErrorCode.INVALID_CONTEXT);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void predicateThatThrowsLetsNothingRun(boolean plugins) {
    try (Leaks leaks = new Leaks()) {
      Predicate<ToolCall> broken =
          call -> {
            if (call.id().equals("c")) {
              throw new AssertionError(SECRET);
            }
            return true;
          };

      InvocationResult result = Wiring.runner(tools, plugins).resuming(broken).run(stored());

      assertThat(result.error()).hasValue(ErrorCode.RUN_FAILED);
      assertThat(resultTexts(result.messages())).containsExactly("NOT_RUN", "NOT_RUN", "NOT_RUN");
      assertThat(List.of(ran, transport.requests())).allMatch(List::isEmpty);
      assertThat(leaks.everything()).doesNotContain(SECRET);
    }
  }

  @Test
  void approvedToolThatThrowsGivesToolFailedAndTheModelGoesOn() {
    transport.thenText("sorry");
    ToolExecutor throwing =
        (call, signal) -> {
          throw new IllegalStateException(SECRET);
        };

    InvocationResult result = new FactCodeRunner(throwing).resuming(ALL_BUT_B).run(stored());

    assertThat(result.messages())
        .extracting(Message::text)
        .containsExactly("TOOL_FAILED", "DENIED", "TOOL_FAILED", "sorry");
  }

  @Test
  void toolThatIsNoLongerOfferedCanBeDeniedButNotApproved() {
    transport.thenText("ok");
    Context context =
        context(UserMessage.of("q"), calls(call("a"), ToolCall.of("b", "retired", Map.of())));

    InvocationResult approved = runner.resuming(call -> true).run(adapter(context).build());
    assertThat(approved.error()).hasValue(ErrorCode.UNKNOWN_TOOL);
    assertThat(resultTexts(approved.messages())).containsExactly("NOT_RUN", "NOT_RUN");
    assertThat(ran).isEmpty();

    assertThat(runner.resuming(ALL_BUT_B).run(adapter(context).build()).text()).isEqualTo("ok");
    assertThat(ran).containsExactly("a");
  }

  @Test
  void approvedCallsSpendTheToolBudgetButNoModelCall() {
    Limits one = Limits.defaults().withMaxToolCalls(1);
    InvocationResult over = runner.resuming(ALL_BUT_B).run(adapter(STORED).limits(one).build());
    assertThat(over.error()).hasValue(ErrorCode.TOOL_CALL_LIMIT);
    assertThat(resultTexts(over.messages())).containsExactly("NOT_RUN", "DENIED", "NOT_RUN");
    assertThat(ran).isEmpty();

    transport.thenCalls(call("d"));
    assertThat(runner.resuming(ALL).run(stored()).error()).hasValue(ErrorCode.TOOL_CALL_LIMIT);
    assertThat(ran).containsExactlyInAnyOrder("a", "b", "c");

    transport.thenText("ok");
    Limits oneModelCall = Limits.defaults().withMaxModelCalls(1);
    assertThat(runner.resuming(ALL).run(adapter(STORED).limits(oneModelCall).build()).text())
        .isEqualTo("ok");
  }

  @Test
  void resultsAreKeptWhenTheModelThenFails() {
    transport.thenFail(new IllegalStateException());

    InvocationResult result = runner.resuming(ALL_BUT_B).run(stored());

    assertThat(result.error()).hasValue(ErrorCode.TRANSPORT_FAILED);
    assertThat(result.messages()).containsExactly(echoed("a"), DENIED_B, echoed("c"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void endingDuringTheCallsGivesEveryCallAResultInOrder(boolean byDeadline) {
    CompletableFuture<Map<String, Object>> hanging = new CompletableFuture<>();
    FactCodeLlm llm = adapter(STORED).executor(Runnable::run).build();
    var result =
        new FactCodeRunner(
                (call, signal) -> call.id().equals("a") ? hanging : tools.execute(call, signal))
            .resuming(ALL_BUT_B)
            .start(llm);

    end(llm, byDeadline);

    assertThat(get(result).messages())
        .containsExactly(
            ToolResultMessage.error(call("a"), "OUTCOME_UNKNOWN"), DENIED_B, echoed("c"));
    assertThat(hanging).isCancelled();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void endingBeforeTheCallsGivesEveryCallNotRun(boolean byDeadline) {
    FactCodeLlm neverStarted = stored();
    end(neverStarted, byDeadline);
    InvocationResult early = runner.resuming(ALL).run(neverStarted);

    Queue<Runnable> tasks = new ArrayDeque<>();
    FactCodeLlm queued = adapter(STORED).executor(tasks::add).build();
    var later = runner.resuming(ALL).start(queued);
    end(queued, byDeadline);
    tasks.remove().run();

    for (InvocationResult result : List.of(early, get(later))) {
      assertThat(result.error())
          .hasValue(byDeadline ? ErrorCode.DEADLINE_EXCEEDED : ErrorCode.CANCELLED);
      assertThat(resultTexts(result.messages())).containsExactly("NOT_RUN", "NOT_RUN", "NOT_RUN");
    }
    assertThat(ran).isEmpty();
  }

  @Test
  void secondRunOfTheSameAdapterRunsNothingAndClaimsNothing() {
    transport.thenText("ok");
    FactCodeLlm llm = stored();
    runner.resuming(ALL).run(llm);

    InvocationResult again = runner.resuming(ALL).run(llm);

    assertThat(again.error()).hasValue(ErrorCode.CLOSED);
    assertThat(again.messages()).isEmpty();
    assertThat(ran).hasSize(3);
  }

  @Test
  void secondRunThatOvertakesTheDecisionRunsNoDeniedCall() {
    transport.thenText("ok");
    FactCodeLlm llm = adapter(STORED).executor(Runnable::run).build();
    Queue<HostRunner> overtaking = new ArrayDeque<>(List.of(new HostRunner(llm, tools)));
    llm.resume(call -> {
      if (!overtaking.isEmpty()) {
        overtaking.remove().run();
      }
      return false;
    });

    Wiring.Ran first = get(Wiring.HOST_DEFAULT.start(llm, tools));

    assertThat(ran).isEmpty();
    assertThat(resultTexts(first.messages())).containsExactly("DENIED", "DENIED", "DENIED");
  }

  private void end(FactCodeLlm llm, boolean byDeadline) {
    if (byDeadline) {
      clock.advance(Duration.ofSeconds(60));
    } else {
      llm.cancel();
    }
  }
}
