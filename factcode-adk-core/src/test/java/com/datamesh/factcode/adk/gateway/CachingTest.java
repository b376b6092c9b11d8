package com.datamesh.factcode.adk.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.gateway.MockGateway.Request;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each request must repeat the one before it, and on Anthropic's API say what to cache. */
class CachingTest {

  @AutoClose private final MockGateway gateway = new MockGateway();
  private final HttpTransport anthropic = gateway.transport(Dialect.ANTHROPIC);

  private static List<JsonNode> withoutReasoning(Request request) {
    List<JsonNode> messages = new ArrayList<>();
    for (JsonNode message : Rules.withoutMarks(request.messages())) {
      ((ObjectNode) message).remove("thinking_blocks");
      if (message.get("content") instanceof ArrayNode blocks) {
        blocks.removeIf(block -> block.has("signature"));
      }
      if (!message.has("encrypted_content")) {
        messages.add(message);
      }
    }
    return messages;
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void requestsOnlyGrowBetweenCuts(Dialect api) {
    Conversation chat = new Conversation(Withholding.around(gateway.transport(api)));
    chat.maxBytes = 16_000;
    ToolCall foreign = ToolCall.of("odd|id", "alarms", Map.of());
    chat.add(UserMessage.of("Old"), AssistantMessage.of(StopReason.TOOL_USE, List.of(foreign)));

    for (int i = 0; i < 40; i++) {
      IntStream.range(0, i % 4).forEach(round -> gateway.play(api.calls("alarms")));
      chat.ask("Question " + i);
    }

    int cuts = 0;
    for (int i = 1; i < gateway.requests.size(); i++) {
      List<JsonNode> before = withoutReasoning(gateway.requests.get(i - 1));
      List<JsonNode> after = withoutReasoning(gateway.requests.get(i));
      if (after.size() < before.size()) {
        cuts++;
      } else {
        assertThat(after).startsWith(before.toArray(JsonNode[]::new));
      }
    }
    assertThat(cuts).isBetween(2, 5);
    assertThat(gateway.last().endsWithNote()).isTrue();
  }

  @Test
  void systemPromptAndEndAreMarkedAndSignaturesStayValid() {
    gateway
        .play(Dialect.ANTHROPIC.calls("alarms"), Dialect.ANTHROPIC.calls("alarms"))
        .run(anthropic);

    assertThat(gateway.requests)
        .hasSize(3)
        .allSatisfy(request -> {
          JsonNode last = request.messages().get(request.messages().size() - 1);
          assertThat(request.json().findValues("cache_control")).hasSize(2);
          assertThat(request.json().at("/system/0").has("cache_control")).isTrue();
          assertThat(last.at("/content/0").has("cache_control")).isTrue();
        });
    assertThat(gateway.last().json().findValues("signature")).hasSize(2);
  }

  @Test
  void hostsOwnMarkSetsTheLifetimeAndMarksTheEnd() {
    gateway.run(anthropic.withOption("cache_control", Map.of("type", "ephemeral", "ttl", "1h")));

    assertThat(gateway.last().json().findValuesAsText("ttl")).containsExactly("1h", "1h");
    assertThat(gateway.last().messages().findValues("cache_control")).isEmpty();
  }

  @Test
  void requestThatNoOtherCanReuseIsNotWrittenToTheCache() {
    gateway.run(anthropic, Limits.defaults().withMaxModelCalls(1));

    assertThat(gateway.last().messages().findValues("cache_control")).isEmpty();
  }

  @Test
  void claudeBehindChatCompletionsKeepsItsToolChoiceToo() {
    gateway.run(
        gateway.transport(Dialect.CHAT).withOption("cache_control", Map.of("type", "ephemeral")),
        Limits.defaults().withMaxToolCalls(0));

    assertThat(gateway.last().endsWithNote()).isTrue();
    assertThat(gateway.last().forbidsCalls()).isFalse();
  }

  @Test
  void marksCanBeSwitchedOffAndOtherApisHaveNone() {
    gateway.run(anthropic.withoutPromptCaching().withOption("temperature", 0));
    gateway.run(gateway.transport(Dialect.CHAT));
    gateway.run(gateway.transport(Dialect.RESPONSES));

    assertThat(gateway.requests).hasSize(3).noneMatch(request -> request.text().contains("cache"));
  }

  @Test
  void noteOnASpentBudgetGoesInsideTheLastResultAndIsNotStoredThere() {
    InvocationResult result =
        gateway
            .play(Dialect.ANTHROPIC.calls("alarms"))
            .run(anthropic, Limits.defaults().withMaxToolCalls(1));

    assertThat(gateway.last().json().at("/messages/2/content"))
        .singleElement()
        .satisfies(block ->
            assertThat(block.get("content").asText())
                .startsWith("{\"count\":1}\n\n(Note from the application"));
    assertThat(result.messages().get(1).text()).isEqualTo("{\"count\":1}");
  }

  @Test
  void thinkingThatCannotBeModifiedIsLeftOut() {
    gateway.policy =
        request ->
            request.text().contains("signature")
                ? new MockGateway.Response(
                    400,
                    "{'error':{'type':'invalid_request_error','message':'messages.1.content.0: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified.'}}")
                : null;

    assertThat(gateway.play(Dialect.ANTHROPIC.calls("alarms")).run(anthropic).text())
        .isEqualTo("Done.");
    assertThat(gateway.ran).hasSize(1);
  }
}
