package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Conversations as untidy as real ones, with a secret planted wherever provider data goes. */
public final class Generators {

  private Generators() {}

  public static Arbitrary<String> texts() {
    return Arbitraries.oneOf(
        Arbitraries.of(
            "",
            " ",
            "plain",
            "泵站",
            "🔧",
            "\ud83d",
            "\udd27\ud83d",
            "\"\\/\b\f\n\r\t\0\u001f \u007f\u0080\u07ff\u0800"),
        Arbitraries.strings().withChars("ab !#[]?\"\\\n\t\u001f").ofMaxLength(80),
        Arbitraries.strings().withChars("abcdefgh?\"\n\ud83d").ofMinLength(30).ofMaxLength(40),
        Arbitraries.strings()
            .withCharRange('\0', '\uffff')
            .withCharRange('\ud800', '\udfff')
            .ofMaxLength(12));
  }

  public static Arbitrary<Map<String, Object>> objects() {
    return Arbitraries.maps(texts(), values(2)).ofMaxSize(3);
  }

  private static Arbitrary<Object> values(int depth) {
    Arbitrary<Object> scalars =
        Arbitraries.<Object>oneOf(
                texts(),
                Arbitraries.longs(),
                Arbitraries.doubles(),
                Arbitraries.bigDecimals().ofScale(20),
                Arbitraries.bigIntegers(),
                Arbitraries.of(true, false, new BigDecimal("1E+400"), new BigDecimal("0.10")))
            .injectNull(0.1);
    return depth == 0
        ? scalars
        : Arbitraries.oneOf(
            scalars,
            values(depth - 1).list().ofMaxSize(3),
            Arbitraries.maps(texts(), values(depth - 1)).ofMaxSize(2));
  }

  static Arbitrary<ToolCall> calls() {
    return Combinators.combine(
            Arbitraries.of("call_0", "call_0~1", "a", "b", "c", "d", "e", "f", "g", ""),
            Arbitraries.frequency(
                net.jqwik.api.Tuple.of(20, "alarms"), net.jqwik.api.Tuple.of(1, "retired")),
            objects())
        .as((id, name, arguments) ->
            ToolCall.of(id, name, arguments).with("thoughtSignature", Fixtures.SECRET));
  }

  static Arbitrary<AssistantMessage> replies(Arbitrary<StopReason> reasons, int minCalls) {
    return Combinators.combine(
            reasons,
            texts(),
            calls().list().ofMinSize(minCalls).ofMaxSize(2),
            Arbitraries.integers().between(0, 30))
        .as((reason, text, calls, tokens) -> {
          List<Block> blocks =
              new ArrayList<>(List.of(Block.Thinking.of(Fixtures.SECRET), Block.Text.of(text)));
          blocks.addAll(calls);
          return AssistantMessage.of(reason, blocks)
              .withUsage(new Usage(tokens, 1, 0, 0))
              .with("errorMessage", Fixtures.SECRET);
        });
  }

  public static Arbitrary<Context> histories() {
    Arbitrary<Message> messages =
        Arbitraries.oneOf(
            texts().map(UserMessage::of),
            replies(Arbitraries.of(StopReason.class), 0),
            Combinators.combine(calls(), texts()).as(ToolResultMessage::success),
            Combinators.combine(calls(), texts()).as(ToolResultMessage::error));
    return messages
        .list()
        .ofMaxSize(12)
        .map(list ->
            Fixtures.context(list.toArray(Message[]::new)).plus(List.of(UserMessage.of("now"))));
  }
}
