package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Supplies the results that no tool has given. A reply's results have the indexes that follow it,
 * in call order. The results of a paused reply have the first indexes of the next turn.
 */
final class ToolResults {

  private ToolResults() {}

  /** Returns the calls of the last message. After an ended turn, they are those of a pause. */
  static List<ToolCall> getTrailingCalls(List<Message> messages) {
    return !messages.isEmpty() && messages.getLast() instanceof AssistantMessage reply
        ? reply.toolCalls()
        : List.of();
  }

  /**
   * Returns a turn's messages, with a result for every call that has none.
   *
   * @param previousMessages the messages before the turn. Only the last one is read.
   * @param turnMessages the turn's messages by index
   */
  static List<Message> fillMissing(
      List<Message> previousMessages, Map<Integer, Message> turnMessages, String errorCode) {
    List<Message> filled = new ArrayList<>();
    Deque<Message> defaults = new ArrayDeque<>(createForTrailingCalls(previousMessages, errorCode));
    while (!defaults.isEmpty() || turnMessages.containsKey(filled.size())) {
      Message defaultResult = defaults.poll();
      filled.add(turnMessages.getOrDefault(filled.size(), defaultResult));
      defaults.addAll(createForTrailingCalls(filled, errorCode));
    }
    return filled;
  }

  /** Returns a result for each trailing call: its refusal, or else {@code errorCode}. */
  static List<Message> createForTrailingCalls(List<Message> messages, String errorCode) {
    List<Message> results = new ArrayList<>();
    for (ToolCall call : getTrailingCalls(messages)) {
      results.add(
          findRefusal(messages, call).orElseGet(() -> ToolResultMessage.error(call, errorCode)));
    }
    return results;
  }

  /** Returns the trailing calls that the executor did not refuse at the pause. */
  static List<ToolCall> getPendingCalls(List<Message> messages) {
    return getTrailingCalls(messages).stream()
        .filter(call -> findRefusal(messages, call).isEmpty())
        .toList();
  }

  private static Optional<ToolResultMessage> findRefusal(List<Message> messages, ToolCall call) {
    return ((AssistantMessage) messages.getLast()).refusal(call);
  }
}
