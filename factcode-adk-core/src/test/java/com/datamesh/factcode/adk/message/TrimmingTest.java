package com.datamesh.factcode.adk.message;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where a growing conversation is cut, for a host that loads all of it or only the newest part. */
class TrimmingTest {

  private static final int MAX = 8000;

  private final List<String> store = new ArrayList<>();
  private final Random random = new Random(1);

  private static long size(Context context) {
    return MessageJson.size(context, Integer.MAX_VALUE);
  }

  /** Loads the newest messages until they are longer than the given size. */
  private Context load(int bytes) {
    int from = store.size();
    for (int loaded = 0; from > 0 && loaded <= bytes; ) {
      loaded += store.get(--from).length();
    }
    return Context.builder()
        .systemPrompt("Be brief.")
        .messages(store.subList(from, store.size()).stream().map(MessageJson::readMessage).toList())
        .build();
  }

  @ParameterizedTest
  @ValueSource(ints = {MAX, 2 * MAX, Integer.MAX_VALUE})
  void firstMessageStaysWhileTheHistoryFitsAndThenALargeStepGoes(int loaded) {
    Context previous = load(0);
    int cuts = 0;
    for (int i = 0; i < 200; i++) {
      UserMessage question = UserMessage.of(i + "x".repeat(random.nextInt(300)));
      store.add(MessageJson.write(question));
      Context grown = previous.plus(List.of(question));

      Context trimmed = load(loaded).trimmedTo(MAX);

      if (size(grown) <= MAX) {
        assertThat(trimmed).isEqualTo(grown);
      } else {
        assertThat(size(trimmed)).isBetween(MAX * 5L / 10, MAX * 7L / 10);
        assertThat(trimmed.messages().get(0)).isInstanceOf(UserMessage.class);
        cuts++;
      }
      ScriptedTransport model = new ScriptedTransport().thenText("y".repeat(random.nextInt(300)));
      InvocationResult result =
          new FactCodeRunner((call, signal) -> null)
              .run(FactCodeLlm.builder(new Model("p", "m"), trimmed, model).build());
      result.messages().forEach(message -> store.add(MessageJson.write(message)));
      previous = trimmed.plus(result.messages());
    }
    assertThat(cuts).isBetween(20, 30);
    assertThat(store).filteredOn(json -> json.contains("trimmed")).hasSize(cuts);
    assertThat(load(Integer.MAX_VALUE).trimmedTo(Context.MAX_BYTES).messages())
        .hasSameSizeAs(store);
  }

  @Test
  void conversationWithoutRecordsIsCutInTheSameSteps() {
    Set<Message> firstMessages = new HashSet<>();
    for (int i = 0; i < 200; i++) {
      store.add(MessageJson.write(UserMessage.of(i + "x".repeat(160))));
      firstMessages.add(load(Integer.MAX_VALUE).trimmedTo(MAX).messages().get(0));
    }

    assertThat(firstMessages).hasSizeBetween(9, 12);
  }

  @Test
  void signedTurnThatOutgrowsTheLimitIsTrimmedLikeAnyOther() {
    ToolCall call = ToolCall.of("a", "t", Map.of());
    Stream.of(
            UserMessage.of("x".repeat(7000)),
            UserMessage.of("Q"),
            AssistantMessage.of(StopReason.TOOL_USE, List.of(call)).with("boundTo", "1"),
            ToolResultMessage.success(call, "y".repeat(4000)))
        .forEach(message -> store.add(MessageJson.write(message)));

    assertThat(size(load(Integer.MAX_VALUE).trimmedTo(MAX))).isLessThanOrEqualTo(MAX);
  }
}
