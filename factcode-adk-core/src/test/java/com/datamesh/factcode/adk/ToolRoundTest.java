package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.message;
import static com.datamesh.factcode.adk.Fixtures.question;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Invocations that succeed, under every wiring. */
@ParameterizedClass
@EnumSource(Wiring.class)
class ToolRoundTest {

  private final Wiring wiring;
  private final List<ToolCall> executed = new CopyOnWriteArrayList<>();

  ToolRoundTest(Wiring wiring) {
    this.wiring = wiring;
  }

  private CompletionStage<Map<String, Object>> record(ToolCall call, CancellationSignal signal) {
    executed.add(call);
    return ECHO.execute(call, signal);
  }

  @Test
  void transportGetsTheContextAndThisInvocationsMessages() {
    ScriptedTransport transport = script().thenCalls(call("a")).thenText("Two.");

    Wiring.Ran ran = wiring.run(adapter(transport));

    List<Message> round =
        List.of(calls(call("a")), ToolResultMessage.success(call("a"), "{\"alarms\":\"a\"}"));
    assertThat(ran.text()).isEqualTo("Two.");
    assertThat(transport.requests())
        .extracting(ScriptedTransport.Request::context)
        .containsExactly(question(), question().plus(round));
    assertThat(transport.requests())
        .allMatch(r -> r.model().equals(MODEL) && !r.signal().isCancelled());
    assertThat(ran.messages())
        .containsExactly(round.get(0), round.get(1), AssistantMessage.of("Two."));
    assertThat(ran.recorder().messages).isEqualTo(ran.messages());
    assertThat(ran.recorder().heard)
        .containsExactly("call", "reply", "message", "message", "call", "reply", "message", "end");
  }

  @Test
  void reusedIdKeepsEachCallsOwnResultOverThreeRoundsOfGemini3() {
    Context history =
        context(
            UserMessage.of("before"),
            calls(call("call_0")),
            ToolResultMessage.success(call("call_0"), "old"),
            UserMessage.of("now"));
    ScriptedTransport transport =
        script()
            .thenCalls(call("call_0"))
            .thenCalls(call("call_0"))
            .thenCalls(call("call_0"))
            .thenText("ok");
    AtomicInteger round = new AtomicInteger();

    Wiring.Ran ran =
        wiring.run(
            FactCodeLlm.builder(MODEL, history, transport),
            (call, signal) -> done(Map.of(call.id(), round.incrementAndGet())));

    assertThat(ran.text()).isEqualTo("ok");
    assertThat(resultTexts(transport.requests().get(3).context().messages()))
        .containsExactly("old", "{\"call_0\":1}", "{\"call_0\":2}", "{\"call_0\":3}");
    assertThat(
            ran.events().stream()
                .flatMap(e -> e.functionCalls().stream())
                .map(c -> c.id().orElseThrow()))
        .doesNotHaveDuplicates()
        .doesNotContain("call_0");
  }

  @Test
  void longIdIsReturnedUnchanged() {
    String id = "a|b+c=".repeat(75);
    Wiring.Ran ran = wiring.run(adapter(script().thenCalls(call(id)).thenText("ok")), this::record);

    assertThat(executed).extracting(ToolCall::id).containsExactly(id);
    assertThat(((ToolResultMessage) ran.messages().get(1)).toolCallId()).isEqualTo(id);
  }

  @Test
  void argumentsReachTheToolExactlyAndAbsentOnesAreEmpty() {
    Message reply =
        message(
            "{'role':'assistant','stopReason':'toolUse','content':[{'type':'toolCall','id':'a','name':'status','arguments':{'note':null,'id':9007199254740993,'x':0.10}},{'type':'toolCall','id':'b','name':'alarms'}]}");

    wiring.run(adapter(script().thenReply((AssistantMessage) reply).thenText("ok")), this::record);

    assertThat(executed)
        .extracting(call -> MessageJson.writeObject(call.arguments()))
        .containsExactlyInAnyOrder("{\"note\":null,\"id\":9007199254740993,\"x\":0.10}", "{}");
  }

  @Test
  void threeCallsUnderStopRunAndTheSentenceBesideThemIsKept() {
    AssistantMessage reply =
        reply(StopReason.STOP, call("a"), text("Checking."), call("b"), call("c"));

    Wiring.Ran ran = wiring.run(adapter(script().thenReply(reply).thenText("ok")));

    assertThat(ran.messages().get(0)).isEqualTo(reply);
    assertThat(resultTexts(ran.messages()))
        .containsExactly("{\"alarms\":\"a\"}", "{\"alarms\":\"b\"}", "{\"alarms\":\"c\"}");
    assertThat(ran.outcome().toolCalls()).isEqualTo(3);
    if (!wiring.isOurs()) {
      assertThat(ran.events().get(0).content().orElseThrow().parts().orElseThrow())
          .extracting(part ->
              part.text().orElseGet(() -> part.functionCall().orElseThrow().id().orElseThrow()))
          .containsExactly("a", "Checking.", "b", "c");
    }
  }

  @Test
  void signedThinkingIsReplayedRawAndIsInNoEvent() {
    AssistantMessage reply =
        reply(
                StopReason.TOOL_USE,
                Block.Thinking.of(SECRET).with("thinkingSignature", SECRET),
                call("a").with("thoughtSignature", SECRET))
            .with("responseId", SECRET);
    ScriptedTransport transport =
        script()
            .thenReply(reply)
            .thenReply(reply(StopReason.STOP, Block.Thinking.of(SECRET), text("ok")));

    Wiring.Ran ran = wiring.run(adapter(transport));

    assertThat(transport.requests().get(1).context().messages().get(1)).isEqualTo(reply);
    assertThat(ran.text()).isEqualTo("ok");
    assertThat(ran.events()).noneMatch(event -> event.toJson().contains(SECRET));
  }

  @Test
  void untidyHistoryReachesTheTransportUnchangedAndOldCallsNeverRun() {
    Context history =
        context(
            ToolResultMessage.success(call("stranded"), "no call"),
            UserMessage.of("one \ud83d"),
            UserMessage.of(""),
            reply(StopReason.ABORTED, call("unanswered")),
            UserMessage.of("two"),
            ToolResultMessage.success(call("unanswered"), "late"),
            reply(StopReason.ABORTED, call("twice"), call("twice"), call("")),
            ToolResultMessage.error(call("twice"), "ABORTED"),
            ToolResultMessage.success(call(""), ""),
            reply(StopReason.ERROR),
            reply(StopReason.STOP, Block.Thinking.of("only")),
            calls(
                ToolCall.of("gone", "retired", Map.of()),
                ToolCall.of("c", "adk_request_confirmation", Map.of())),
            ToolResultMessage.success(call("c"), "confirmed"),
            ToolResultMessage.success(call("gone"), "a"),
            ToolResultMessage.success(call("gone"), "b"),
            UserMessage.of("three"));
    ScriptedTransport transport = script().thenCalls(call("unanswered")).thenText("ok");

    Wiring.Ran ran = wiring.run(FactCodeLlm.builder(MODEL, history, transport), this::record);

    assertThat(ran.text()).isEqualTo("ok");
    assertThat(transport.requests().get(0).context()).isEqualTo(history);
    assertThat(executed).hasSize(1);
  }

  @Test
  void contextMayEndWithACompleteBatchOfResults() {
    Context history =
        context(
            UserMessage.of("q"),
            calls(call("a"), call("b")),
            ToolResultMessage.success(call("b"), "B"),
            ToolResultMessage.error(call("a"), "A"));

    Wiring.Ran ran =
        wiring.run(FactCodeLlm.builder(MODEL, history, script().thenText("ok")), this::record);

    assertThat(ran.text()).isEqualTo("ok");
    assertThat(executed).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"error":"FORBIDDEN"}     | true  | FORBIDDEN
          {"error":"E42","pump":7}  | false | {"error":"E42","pump":7}
          {"error":42}              | false | {"error":42}
          {"text":"泵","gap":null}  | false | {"text":"泵","gap":null}
          {}                        | false | {}
          """)
  void resultIsAnErrorExactlyWhenItsOnlyMemberIsAStringError(
      String json, boolean isError, String text) {
    Wiring.Ran ran =
        wiring.run(
            adapter(script().thenCalls(call("a")).thenText("ok")),
            (call, signal) -> done(MessageJson.readObject(json)));

    ToolResultMessage result = (ToolResultMessage) ran.messages().get(1);
    assertThat(result.isError()).isEqualTo(isError);
    assertThat(result.text()).isEqualTo(text);
    assertThat(result.toolName()).isEqualTo("alarms");
  }

  @Test
  void toolsThatThrowOrFailBecomeToolFailed() {
    RuntimeException failure = new IllegalStateException(SECRET);
    ToolExecutor tools =
        (call, signal) -> {
          if (call.id().equals("throws")) {
            throw failure;
          }
          return CompletableFuture.failedFuture(failure);
        };

    Wiring.Ran ran =
        wiring.run(
            adapter(script().thenCalls(call("throws"), call("fails"), call("too")).thenText("ok")),
            tools);

    assertThat(ran.text()).isEqualTo("ok");
    assertThat(ran.messages().subList(1, 4))
        .allMatch(m -> ((ToolResultMessage) m).isError() && m.text().equals("TOOL_FAILED"));
    assertThat(ran.recorder().causes).hasSizeGreaterThanOrEqualTo(2).containsOnly(failure);
    assertThat(ran.events()).noneMatch(event -> event.toJson().contains(SECRET));
  }
}
