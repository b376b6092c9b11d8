package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a turn ended. The usage has its own columns, and the rest is the JSON in {@code
 * factcode_turn.outcome}, where every property is optional.
 *
 * @param text null if it is the text of the turn's last reply
 */
record TurnOutcome(
    @Nullable String error,
    @Nullable String errorDetail,
    @Nullable TransportFailure transportFailure,
    @Nullable String text,
    Usage usage,
    int modelCalls,
    int toolCalls,
    int withheldMessages,
    boolean historyTrimmed,
    boolean toolBudgetSpent,
    Duration elapsed) {

  static final TurnOutcome EMPTY =
      new TurnOutcome(null, null, null, null, Usage.ZERO, 0, 0, 0, false, false, Duration.ZERO);

  static TurnOutcome fromInvocation(Outcome outcome) {
    boolean textDiffers =
        outcome.error().isEmpty() && !outcome.text().equals(outcome.messages().getLast().text());
    return new TurnOutcome(
        outcome.error().map(Enum::name).orElse(null),
        outcome.failure().map(FactCodeException::getMessage).orElse(null),
        outcome.transportFailure().orElse(null),
        textDiffers ? outcome.text() : null,
        outcome.usage(),
        outcome.modelCalls(),
        outcome.toolCalls(),
        outcome.withheldMessages(),
        outcome.trimmedMessages() > 0,
        outcome.toolBudgetSpent(),
        Duration.ofMillis(outcome.elapsed().toMillis()));
  }

  /** Reconstructs the counts of an interrupted turn from its messages. */
  static TurnOutcome fromInterruptedTurn(List<Message> messages) {
    Usage usage = Usage.ZERO;
    int modelCalls = 0;
    int toolCalls = 0;
    for (Message message : messages) {
      if (message instanceof AssistantMessage reply) {
        usage = usage.plus(reply.usage().orElse(Usage.ZERO));
        modelCalls++;
        toolCalls += reply.toolCalls().size();
      }
    }
    String detail = "The turn's lease expired before an outcome was stored.";
    return new TurnOutcome(
        TurnResult.INTERRUPTED,
        detail,
        null,
        null,
        usage,
        modelCalls,
        toolCalls,
        0,
        false,
        false,
        Duration.ZERO);
  }

  static TurnOutcome fromJson(String json, Usage usage) {
    Map<String, Object> properties = MessageJson.readObject(json);
    return new TurnOutcome(
        (String) properties.get("error"),
        (String) properties.get("errorDetail"),
        findTransportFailure(properties.get("transportFailure")),
        (String) properties.get("text"),
        usage,
        readCount(properties, "modelCalls"),
        readCount(properties, "toolCalls"),
        readCount(properties, "withheldMessages"),
        Objects.equals(properties.get("historyTrimmed"), true),
        Objects.equals(properties.get("toolBudgetSpent"), true),
        Duration.ofMillis(readCount(properties, "elapsedMillis")));
  }

  String toJson() {
    Map<String, @Nullable Object> properties = new LinkedHashMap<>();
    properties.put("error", error);
    properties.put("errorDetail", errorDetail);
    properties.put("transportFailure", transportFailure == null ? null : transportFailure.name());
    properties.put("text", text);
    properties.put("modelCalls", modelCalls);
    properties.put("toolCalls", toolCalls);
    properties.put("withheldMessages", withheldMessages);
    properties.put("historyTrimmed", historyTrimmed);
    properties.put("toolBudgetSpent", toolBudgetSpent);
    properties.put("elapsedMillis", elapsed.toMillis());
    properties.values().removeIf(Objects::isNull);
    return MessageJson.writeObject(properties);
  }

  TurnOutcome withError(String code, @Nullable String detail) {
    return new TurnOutcome(
        code,
        detail,
        null,
        null,
        usage,
        modelCalls,
        toolCalls,
        withheldMessages,
        historyTrimmed,
        toolBudgetSpent,
        elapsed);
  }

  /** During a rolling upgrade, a newer instance may have stored a name that this one lacks. */
  private static @Nullable TransportFailure findTransportFailure(@Nullable Object name) {
    return Stream.of(TransportFailure.values())
        .filter(failure -> failure.name().equals(name))
        .findFirst()
        .orElse(null);
  }

  private static int readCount(Map<String, Object> properties, String name) {
    return properties.get(name) instanceof Number count ? count.intValue() : 0;
  }
}
