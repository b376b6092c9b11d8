package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.message;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Replies and transport failures that end an invocation, under every wiring. */
@ParameterizedClass
@EnumSource(Wiring.class)
class RefusedReplyTest {

  private final Wiring wiring;

  RefusedReplyTest(Wiring wiring) {
    this.wiring = wiring;
  }

  static Stream<Arguments> replies() {
    return Stream.of(
        Arguments.of(ErrorCode.OUTPUT_TRUNCATED, reply(StopReason.LENGTH, text("so"), call("a"))),
        Arguments.of(ErrorCode.OUTPUT_TRUNCATED, reply(StopReason.LENGTH, Block.Thinking.of("hm"))),
        Arguments.of(ErrorCode.INVALID_RESPONSE, reply(StopReason.TOOL_USE, text("so"))),
        Arguments.of(ErrorCode.INVALID_RESPONSE, calls(call("a"), call("a"))),
        Arguments.of(ErrorCode.INVALID_RESPONSE, calls(call(" "))),
        Arguments.of(ErrorCode.EMPTY_RESPONSE, reply(StopReason.STOP, Block.Thinking.of("hm"))),
        Arguments.of(ErrorCode.EMPTY_RESPONSE, reply(StopReason.STOP, text(" \n"))),
        Arguments.of(ErrorCode.UNKNOWN_TOOL, calls(call("a"), ToolCall.of("b", SECRET, Map.of()))),
        Arguments.of(ErrorCode.TOOL_CALL_LIMIT, calls(call("a"), call("b"), call("c"), call("d"))),
        Arguments.of(
            ErrorCode.RESPONSE_TOO_LARGE, reply(StopReason.STOP, text("x".repeat(300_000)))),
        Arguments.of(ErrorCode.TRANSPORT_FAILED, reply(StopReason.ERROR, call("a"))),
        Arguments.of(ErrorCode.TRANSPORT_FAILED, reply(StopReason.ABORTED, text("half"))),
        Arguments.of(
            ErrorCode.UNSUPPORTED_MEDIA,
            message("{'role':'assistant','content':[{'type':'image'}]}")));
  }

  @ParameterizedTest
  @MethodSource("replies")
  void refusedReplyRunsNoToolAndIsNotKeptThoughItsTokensCount(
      ErrorCode code, AssistantMessage reply) {
    Usage usage = new Usage(1, 2, 3, 4);
    AtomicInteger toolRuns = new AtomicInteger();

    Wiring.Ran ran =
        wiring.run(
            adapter(script().thenReply(reply.withUsage(usage))),
            (call, signal) -> done(Map.of("n", toolRuns.incrementAndGet())));

    assertThat(ran.code()).isEqualTo(code).isEqualTo(ran.recorder().code());
    assertThat(ran.failure()).hasMessageStartingWith(code + ": ").hasMessageNotContaining(SECRET);
    assertThat(toolRuns).hasValue(0);
    assertThat(ran.messages()).isEmpty();
    assertThat(ran.events()).isEmpty();
    assertThat(ran.outcome().usage()).isEqualTo(usage);
  }

  static Stream<CompletionTransport> leakyTransports() {
    return Stream.of(
        (model, context, signal) -> {
          throw new IllegalStateException(SECRET);
        },
        (model, context, signal) -> {
          throw new NoClassDefFoundError(SECRET);
        },
        (model, context, signal) -> CompletableFuture.failedFuture(new IOException(SECRET)),
        (model, context, signal) ->
            CompletableFuture.supplyAsync(() -> {
              throw new IllegalStateException(SECRET);
            }),
        (model, context, signal) ->
            CompletableFuture.completedFuture(
                reply(StopReason.ERROR).with("errorMessage", SECRET)));
  }

  @ParameterizedTest
  @MethodSource("leakyTransports")
  void providerTextReachesOnlyTheListener(CompletionTransport transport) {
    try (Leaks leaks = new Leaks()) {
      Wiring.Ran ran = wiring.run(adapter(transport));

      assertThat(ran.code()).isEqualTo(ErrorCode.TRANSPORT_FAILED);
      assertThat(ran.failure())
          .hasNoCause()
          .hasNoSuppressedExceptions()
          .hasMessageNotContaining(SECRET);
      assertThat(leaks.everything()).doesNotContain(SECRET);
      assertThat(ran.recorder().causes)
          .singleElement()
          .extracting(Throwable::getMessage)
          .isEqualTo(SECRET);
      assertThat(leaks.logLines)
          .singleElement()
          .asString()
          .contains("TRANSPORT_FAILED", ran.recorder().causes.get(0).getClass().getName());
    }
  }

  @Test
  void nullStageAndNullReplyFail() {
    assertThat(wiring.run(adapter((model, context, signal) -> null)).code())
        .isEqualTo(ErrorCode.TRANSPORT_FAILED);
    assertThat(wiring.run(adapter(script().thenReply(null))).code())
        .isEqualTo(ErrorCode.INVALID_RESPONSE);
  }

  @Test
  void scriptFailsWhenToldToOrWhenItRunsOut() {
    IOException failure = new IOException();
    assertThat(wiring.run(adapter(script().thenFail(failure))).recorder().causes)
        .containsExactly(failure);
    assertThat(wiring.run(adapter(script())).recorder().causes.get(0))
        .hasMessageContaining("no step for call 1");
  }
}
