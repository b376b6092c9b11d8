package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.bytes;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.question;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each limit at its value and one past it, under every wiring. */
@ParameterizedClass
@EnumSource(Wiring.class)
class LimitsTest {

  private static final Limits DEFAULTS = Limits.defaults();

  private final Wiring wiring;

  LimitsTest(Wiring wiring) {
    this.wiring = wiring;
  }

  private Wiring.Ran rounds(int rounds, Limits limits) {
    ScriptedTransport transport = script();
    Usage usage = new Usage(4, 3, 2, 1);
    for (int i = 0; i < rounds; i++) {
      transport.thenReply(calls(call("a")).withUsage(usage));
    }
    return wiring.run(
        adapter(transport.thenReply(AssistantMessage.of("ok").withUsage(usage))).limits(limits));
  }

  private static void assertEnds(Wiring.Ran ran, ErrorCode code, String setting) {
    assertThat(ran.code()).isEqualTo(code);
    assertThat(ran.failure()).hasMessageContaining(setting);
  }

  @Test
  void modelCalls() {
    Limits limits = DEFAULTS.withMaxToolCalls(5);
    assertThat(rounds(5, limits).outcome().modelCalls()).isEqualTo(6);
    assertThat(rounds(5, limits).text()).isEqualTo("ok");

    Wiring.Ran past = rounds(2, limits.withMaxModelCalls(2));
    assertEnds(past, ErrorCode.MODEL_CALL_LIMIT, "maxModelCalls (2)");
    assertThat(past.outcome().toolCalls()).isEqualTo(1);
  }

  @Test
  void toolCalls() {
    assertThat(rounds(3, DEFAULTS).text()).isEqualTo("ok");
    assertEnds(
        rounds(4, DEFAULTS),
        ErrorCode.TOOL_CALL_LIMIT,
        "4 calls in all, more than maxToolCalls (3)");
    assertThat(rounds(0, DEFAULTS.withMaxToolCalls(0)).text()).isEqualTo("ok");
    assertEnds(rounds(1, DEFAULTS.withMaxToolCalls(0)), ErrorCode.TOOL_CALL_LIMIT, "(0)");
  }

  @Test
  void tokens() {
    Wiring.Ran paidFor = rounds(2, DEFAULTS.withMaxTotalTokens(21));
    assertThat(paidFor.text()).isEqualTo("ok");
    assertThat(paidFor.outcome().usage()).isEqualTo(new Usage(12, 9, 6, 3));

    Wiring.Ran spent = rounds(2, DEFAULTS.withMaxTotalTokens(20));
    assertEnds(spent, ErrorCode.TOKEN_LIMIT, "maxTotalTokens (20)");
    assertThat(spent.outcome().toolCalls()).isEqualTo(1);
  }

  @Test
  void contextSize() {
    Context context = context(UserMessage.of("泵🔧é\n".repeat(50)));
    int size = bytes(MessageJson.write(context));
    FactCodeLlm.Builder llm = FactCodeLlm.builder(MODEL, context, script().thenText("ok"));

    assertThat(wiring.run(llm.limits(DEFAULTS.withMaxJsonBytes(size))).text()).isEqualTo("ok");
    assertFails(
        ErrorCode.CONTEXT_TOO_LARGE, llm.limits(DEFAULTS.withMaxJsonBytes(size - 1))::build);
  }

  @Test
  void replySize() {
    AssistantMessage reply = AssistantMessage.of("泵".repeat(500));
    int size = bytes(MessageJson.write(reply));

    assertThat(withJsonLimit(size, reply).text()).isEqualTo(reply.text());
    assertEnds(
        withJsonLimit(size - 1, reply), ErrorCode.RESPONSE_TOO_LARGE, "(" + (size - 1) + ")");
  }

  @Test
  void keptReplyAndNextRequestSize() {
    AssistantMessage reply = calls(call("a"), call("b"));
    List<Message> round = withJsonLimit(100_000, reply).messages().subList(0, 3);
    int withReply = bytes(MessageJson.write(question().plus(List.of(reply))));
    int withResults = bytes(MessageJson.write(question().plus(round)));

    assertEnds(withJsonLimit(withReply - 1, reply), ErrorCode.CONTEXT_TOO_LARGE, "maxJsonBytes");
    assertEnds(withJsonLimit(withReply, reply), ErrorCode.REQUEST_TOO_LARGE, "maxJsonBytes");
    Wiring.Ran past = withJsonLimit(withResults - 1, reply);
    assertEnds(past, ErrorCode.REQUEST_TOO_LARGE, "maxJsonBytes");
    assertThat(past.messages()).isEqualTo(round);
    assertThat(past.outcome().modelCalls()).isEqualTo(1);
    assertThat(withJsonLimit(withResults, reply).text()).isEqualTo("ok");
  }

  private Wiring.Ran withJsonLimit(int bytes, AssistantMessage reply) {
    return wiring.run(
        adapter(script().thenReply(reply).thenText("ok")).limits(DEFAULTS.withMaxJsonBytes(bytes)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "泵"})
  void toolResultSize(String letter) {
    String filler =
        letter.repeat((65_536 - 8) / bytes(letter)) + "x".repeat((65_536 - 8) % bytes(letter));
    assertThat(withResult(Map.of("a", filler)).text()).isEqualTo("ok");

    Wiring.Ran past = withResult(Map.of("a", filler + "x"));
    assertEnds(past, ErrorCode.TOOL_RESULT_TOO_LARGE, "maxToolResultBytes (65536)");
    assertThat(resultTexts(past.messages())).containsExactly("TOOL_RESULT_TOO_LARGE");
  }

  @Test
  void toolResultDepth() {
    Map<String, Object> nested = Map.of();
    for (int level = 1; level < 128; level++) {
      nested = Map.of("a", nested);
    }
    assertThat(withResult(nested).text()).isEqualTo("ok");
    assertEnds(withResult(Map.of("a", nested)), ErrorCode.INVALID_TOOL_RESULT, "128");
    assertEnds(
        withResult(MessageJson.readObject("{\"a\":" + "[".repeat(128) + "]".repeat(128) + "}")),
        ErrorCode.INVALID_TOOL_RESULT,
        "128");
  }

  private Wiring.Ran withResult(Map<String, Object> result) {
    return wiring.run(
        adapter(script().thenCalls(call("a")).thenText("ok")), (call, signal) -> done(result));
  }

  @Test
  void deadline() {
    FakeClock clock = new FakeClock();
    CompletableFuture<CancellationSignal> called = new CompletableFuture<>();
    CompletionTransport hangs =
        (model, context, signal) -> {
          called.complete(signal);
          return new CompletableFuture<>();
        };
    FactCodeLlm llm =
        adapter(hangs).clock(clock).limits(DEFAULTS.withTimeout(Duration.ofSeconds(5))).build();
    CompletableFuture<Wiring.Ran> ran = wiring.start(llm, ECHO);

    CancellationSignal signal = get(called);
    clock.advance(Duration.ofSeconds(5).minusNanos(1));
    assertThat(signal.remaining()).isEqualTo(Duration.ofNanos(1));
    assertThat(signal.isCancelled()).isFalse();
    clock.advance(Duration.ofNanos(1));

    assertEnds(get(ran), ErrorCode.DEADLINE_EXCEEDED, "5000 ms passed.");
    assertThat(get(ran).outcome().elapsed()).isEqualTo(Duration.ofSeconds(5));
    assertThat(signal.isCancelled()).isTrue();
  }
}
