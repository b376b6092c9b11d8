package com.datamesh.factcode.sample.migration;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The rows of the table {@code message} that one request wrote. */
record LegacyTurn(List<Row> rows) {

  /**
   * One row of {@code message}.
   *
   * @param ending JSON on a request's last row. The first release wrote none.
   * @param storedAtMillis 0 before the fourth release
   */
  record Row(
      long id,
      String body,
      @Nullable String requestKey,
      @Nullable String ending,
      long storedAtMillis) {
    Message parseMessage() {
      return MessageJson.readMessage(body);
    }
  }

  /** For each property of the library's outcome, its JSON pointer in {@link Row#ending()}. */
  private static final Map<String, String> OUTCOME_POINTERS =
      Map.of(
          "error", "/code",
          "errorDetail", "/detail",
          "transportFailure", "/transportFailure",
          "withheldMessages", "/withheldMessages",
          "modelCalls", "/usage/modelCalls",
          "toolCalls", "/usage/toolCalls",
          "elapsedMillis", "/usage/millis");

  /** A turn ends at a row with an ending, or else before its second user message. */
  static List<LegacyTurn> splitRows(List<Row> rows) {
    List<LegacyTurn> turns = new ArrayList<>();
    int startIndex = 0;
    boolean hasUserMessage = false;
    for (int index = 0; index < rows.size(); index++) {
      boolean isUserMessage = rows.get(index).parseMessage() instanceof UserMessage;
      boolean followsEnding = index > 0 && rows.get(index - 1).ending() != null;
      if (followsEnding || (isUserMessage && hasUserMessage)) {
        turns.add(new LegacyTurn(rows.subList(startIndex, index)));
        startIndex = index;
        hasUserMessage = false;
      }
      hasUserMessage |= isUserMessage;
    }
    turns.add(new LegacyTurn(rows.subList(startIndex, rows.size())));
    return turns;
  }

  /** The id of an approval was the id of the paused reply's row. */
  @Nullable String getApprovalId() {
    return rows.getLast().parseMessage() instanceof AssistantMessage reply
            && !reply.toolCalls().isEmpty()
        ? Long.toString(rows.getLast().id())
        : null;
  }

  String createOutcomeJson() {
    JsonNode ending = parseEnding();
    ObjectNode outcome = JsonMapper.shared().createObjectNode();
    OUTCOME_POINTERS.forEach((property, pointer) ->
        ending
            .at(pointer)
            .asOptional()
            .filter(value -> !value.isNull())
            .ifPresent(value -> outcome.set(property, value)));
    return outcome.toString();
  }

  /** The ending also counts refused replies, but only the stored replies count cached tokens. */
  Usage sumUsage() {
    Usage replies = Usage.ZERO;
    for (Row row : rows) {
      if (row.parseMessage() instanceof AssistantMessage reply) {
        replies = replies.plus(reply.usage().orElse(Usage.ZERO));
      }
    }
    JsonNode totals = parseEnding().path("usage");
    long otherInput = Math.max(totals.path("inputTokens").asLong(0) - replies.prompt(), 0);
    long otherOutput = Math.max(totals.path("outputTokens").asLong(0) - replies.output(), 0);
    return replies.plus(new Usage(otherInput, otherOutput, 0, 0));
  }

  private JsonNode parseEnding() {
    return JsonMapper.shared().readTree(requireNonNullElse(rows.getLast().ending(), "{}"));
  }
}
