package com.datamesh.factcode.sample.api;

import com.datamesh.factcode.adk.assistant.Conversation;
import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;

/**
 * About {@link #MIN_BYTES} of a conversation, from a user message on.
 *
 * @param turns oldest first
 * @param nextResults if the last of {@code turns} paused, its results from the turn after the page
 */
record HistoryPage(List<TurnResult> turns, List<Message> nextResults) {

  private static final int MIN_BYTES = 1_000_000;
  private static final int BATCH_TURNS = 8;

  static HistoryPage load(Conversation conversation, TurnResult newestTurn, int beforeTurnNumber) {
    if (newestTurn.turnNumber() < beforeTurnNumber) {
      return new HistoryPage(extendToPageSize(conversation, List.of(newestTurn)), List.of());
    }
    List<Message> nextResults =
        conversation.loadTurnsBefore(beforeTurnNumber + 1, 1).stream()
            .flatMap(turn -> turn.messages().stream())
            .takeWhile(ToolResultMessage.class::isInstance)
            .toList();
    List<TurnResult> lastBatch = conversation.loadTurnsBefore(beforeTurnNumber, BATCH_TURNS);
    return new HistoryPage(extendToPageSize(conversation, lastBatch), nextResults);
  }

  /** The turns from the last user message on do not count, so they can grow within one page. */
  private static List<TurnResult> extendToPageSize(
      Conversation conversation, List<TurnResult> lastBatch) {
    List<TurnResult> newestFirst = new ArrayList<>();
    boolean beforeLastUserMessage = false;
    long bytes = 0;
    List<TurnResult> batch = lastBatch;
    while (!batch.isEmpty()) {
      for (TurnResult turn : batch.reversed()) {
        newestFirst.add(turn);
        if (beforeLastUserMessage) {
          bytes += measureBytes(turn);
        }
        if (turn.messages().stream().anyMatch(UserMessage.class::isInstance)) {
          if (bytes > MIN_BYTES) {
            return newestFirst.reversed();
          }
          beforeLastUserMessage = true;
        }
      }
      batch = conversation.loadTurnsBefore(batch.getFirst().turnNumber(), BATCH_TURNS);
    }
    return newestFirst.reversed();
  }

  private static long measureBytes(TurnResult turn) {
    return turn.messages().stream()
        .mapToLong(message -> MessageJson.size(message, Integer.MAX_VALUE))
        .sum();
  }
}
