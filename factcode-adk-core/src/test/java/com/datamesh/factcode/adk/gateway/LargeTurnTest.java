package com.datamesh.factcode.adk.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A turn whose tool results do not fit in a trimmed context. */
class LargeTurnTest {
  private static final String LARGE = "x".repeat(52_000);

  @AutoClose private final MockGateway gateway = new MockGateway();

  private Conversation startWithLargeTurn(Dialect api) {
    Conversation chat = new Conversation(gateway.transport(api));
    chat.tools = (_, _) -> completedFuture(Map.of("rows", LARGE));
    chat.ask("My pet is Leo");
    gateway.play(api.calls("alarms", "alarms", "alarms"), api.answer("There are three slots."));
    chat.ask("Find a slot");
    return chat;
  }

  @ParameterizedTest
  @EnumSource
  void resultsAreReplacedAndTheConversationStays(Dialect api) {
    Conversation chat = startWithLargeTurn(api);

    InvocationResult result = chat.ask("Book the first one");

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(gateway.last().text())
        .contains("My pet is Leo", "Find a slot", "three slots", "The tool did finish")
        .doesNotContain(LARGE);
    assertThat(chat.store).filteredOn(json -> json.contains(LARGE)).hasSize(3);
    assertThat(result.trimmedMessages()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource
  void laterRequestsKeepThePrefixAndTheirSignedReasoning(Dialect api) {
    Conversation chat = startWithLargeTurn(api);
    chat.tools = (_, _) -> completedFuture(Map.of("rows", "y".repeat(5000)));
    gateway.play(api.calls("alarms"));
    chat.add(UserMessage.of("Book the first one"));
    chat.run(new FactCodeRunner(chat.tools).pausingBefore(_ -> true));
    Context paused = chat.load().trimmedTo(chat.maxBytes);

    chat.run(new FactCodeRunner(chat.tools).resuming(_ -> true));
    assertThat(gateway.last().text()).contains("Leo", "\"sig");
    chat.ask("Thanks");

    assertThat(gateway.last().text()).contains("Leo", "y".repeat(5000));
    assertThat(chat.load().trimmedTo(chat.maxBytes).messages())
        .map(Message::text)
        .startsWith(paused.messages().stream().map(Message::text).toArray(String[]::new));
  }

  @Test
  void previousTurnAlwaysStaysAndTheContextFits() {
    Conversation chat = new Conversation(gateway.transport(Dialect.CHAT));
    chat.maxBytes = 20_000;
    Random random = new Random(28);
    chat.tools = (_, _) -> completedFuture(Map.of("rows", "x".repeat(random.nextInt(20_000))));

    for (int i = 0; i < 80; i++) {
      chat.add(UserMessage.of("Question " + i + "."));
      Context trimmed = chat.load().trimmedTo(chat.maxBytes);

      assertThat(MessageJson.size(trimmed, Integer.MAX_VALUE)).isLessThanOrEqualTo(chat.maxBytes);
      assertThat(trimmed.messages())
          .map(Message::text)
          .contains("Question " + Math.max(i - 1, 0) + ".");
      IntStream.range(0, random.nextInt(4))
          .forEach(_ -> gateway.play(Dialect.CHAT.calls("alarms")));
      assertThat(chat.run(new FactCodeRunner(chat.tools)).text()).isEqualTo("Done.");
    }
  }
}
