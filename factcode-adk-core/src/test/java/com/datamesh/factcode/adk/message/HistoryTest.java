package com.datamesh.factcode.adk.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Pairing and mending. In the notation, u is a user, a a reply, ! a failed one, and r a result. */
class HistoryTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          u a:x,y r:y r:x a u    | u a:x,y r:x r:y a u
          u a:x u r:x a u        | u a:x r:x note u a u
          u a:x u                | u a:x unknown note u
          u a:x a:x r:x u        | u a:x unknown a:x r:x note u
          u a:x,x r:x r:x r:x    | u a:x,x r:x r:x
          r:x a u u              | note a u note u
          u a a ! blank u        | u a note a u
          u !:x,y r:y u          | u !:y r:y note u
          u !:x u                | u note u
          """)
  void mends(String stored, String sent) {
    Context context =
        Context.builder()
            .messages(Stream.of(stored.split(" ", -1)).map(HistoryTest::parse).toList())
            .build();

    assertThat(
            context.mended().messages().stream()
                .map(HistoryTest::show)
                .collect(Collectors.joining(" ")))
        .isEqualTo(sent);
  }

  private static Message parse(String word) {
    List<ToolCall> calls =
        Stream.of(word.split("[:,]", -1))
            .skip(1)
            .map(id -> ToolCall.of(id, "t", Map.of()))
            .toList();
    List<? extends Block> blocks = calls.isEmpty() ? List.of(Block.Text.of("a")) : calls;
    return switch (word.charAt(0)) {
      case 'u' -> UserMessage.of("u");
      case 'b' -> UserMessage.of(" ");
      case 'r' -> ToolResultMessage.success(calls.get(0), word);
      default ->
          AssistantMessage.of(word.startsWith("!") ? StopReason.ABORTED : StopReason.STOP, blocks);
    };
  }

  private static String show(Message message) {
    if (message instanceof AssistantMessage reply && !reply.toolCalls().isEmpty()) {
      return reply.toolCalls().stream()
          .map(ToolCall::id)
          .collect(Collectors.joining(",", reply.stopReason().isFailure() ? "!:" : "a:", ""));
    }
    return message.text().startsWith("(")
        ? "note"
        : message.text().replace("OUTCOME_UNKNOWN", "unknown");
  }
}
