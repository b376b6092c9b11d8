package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.call;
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
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.plugins.Plugin;
import io.reactivex.rxjava3.core.Flowable;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pausing before a batch, and going on from it. */
class ApprovalTest {

  private static final ToolCall RISKY = ToolCall.of("b", "status", Map.of());
  private static final AssistantMessage BATCH =
      reply(StopReason.STOP, text("Careful."), call("a"), RISKY);

  private final List<ToolCall> ran = new CopyOnWriteArrayList<>();
  private final ToolExecutor tools = (call, signal) -> done(Map.of("ran", ran.add(call)));

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noCallOfTheBatchStartsAndALaterInvocationGoesOn(boolean plugins) {
    ScriptedTransport transport = script().thenCalls(call("first")).thenReply(BATCH).thenText("ok");
    FactCodeRunner runner =
        new FactCodeRunner(tools, plugins ? List.<Plugin>of(() -> "idle") : List.of())
            .pausingBefore(RISKY::equals)
            .pausingBefore(call -> false);
    FactCodeLlm llm = adapter(transport).build();

    InvocationResult paused = runner.run(llm);

    assertThat(List.of(paused.stopReason(), paused.text(), paused.toolCalls()))
        .containsExactly(StopReason.TOOL_USE, "Careful.", 1);
    assertThat(paused.pendingCalls()).containsExactly(call("a"), RISKY);
    assertThat(paused.messages()).hasSize(3).endsWith(BATCH);
    assertThat(llm.signal().isCancelled()).isFalse();

    Context stored = MessageJson.readContext(MessageJson.write(question().plus(paused.messages())));
    Message done = ToolResultMessage.of(call("a"), Map.of("at", Instant.EPOCH));
    Message denied = ToolResultMessage.of(RISKY, ToolResultMessage.errorValue("DENIED"));
    assertFails(
        ErrorCode.INVALID_CONTEXT,
        FactCodeLlm.builder(MODEL, stored.plus(List.of(done)), transport)::build);
    InvocationResult resumed =
        runner.run(
            FactCodeLlm.builder(MODEL, stored.plus(List.of(done, denied)), transport).build());

    assertThat(resumed.text()).isEqualTo("ok");
    assertThat(resumed.pendingCalls()).isEmpty();
    assertThat(ran).containsExactly(call("first"));
    assertThat(transport.requests().get(2).context().messages())
        .endsWith(
            ToolResultMessage.success(call("a"), "{\"at\":\"1970-01-01T00:00:00Z\"}"),
            ToolResultMessage.error(RISKY, "DENIED"));
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void anyRunnerCanPauseOnAReplyWithNoText(Wiring wiring) {
    FactCodeLlm llm = adapter(script().thenCalls(RISKY)).build();
    llm.pauseBefore(RISKY::equals);

    assertThat(get(wiring.start(llm, tools)).outcome().pendingCalls()).containsExactly(RISKY);
    assertThat(ran).isEmpty();
  }

  @Test
  void predicateThatThrowsLetsNothingRun() {
    try (Leaks leaks = new Leaks()) {
      Predicate<ToolCall> broken =
          call -> {
            throw new AssertionError(SECRET);
          };

      InvocationResult result =
          new FactCodeRunner(tools)
              .pausingBefore(broken)
              .run(adapter(script().thenReply(BATCH)).build());

      assertThat(result.error()).hasValue(ErrorCode.RUN_FAILED);
      assertThat(List.of(ran, result.messages(), result.pendingCalls())).allMatch(List::isEmpty);
      assertThat(leaks.everything()).doesNotContain(SECRET);
    }
  }

  @Test
  void batchOverTheLimitIsRefusedNotPaused() {
    FactCodeLlm llm =
        adapter(script().thenReply(BATCH)).limits(Limits.defaults().withMaxToolCalls(1)).build();

    assertThat(new FactCodeRunner(tools).pausingBefore(RISKY::equals).run(llm).error())
        .hasValue(ErrorCode.TOOL_CALL_LIMIT);
  }

  @Test
  void failureAfterThePauseLeavesNothingPending() {
    FactCodeLlm llm = adapter(script().thenReply(BATCH)).build();
    llm.pauseBefore(RISKY::equals);
    HostRunner host = new HostRunner(llm, tools);
    host.plugins.clear();

    Outcome outcome =
        get(llm.supervise(host.events().concatWith(Flowable.error(new IOException()))));

    assertThat(outcome.pendingCalls()).isEmpty();
    assertThat(resultTexts(outcome.messages())).containsExactly("NOT_RUN", "NOT_RUN");
  }
}
