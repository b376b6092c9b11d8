package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** Reads stored turns for the host, with a result for each call that does not wait for approval. */
final class TurnReader {

  private static final int MAX_BATCH_TURNS = 128;

  private final Tables tables;

  TurnReader(Tables tables) {
    this.tables = tables;
  }

  List<TurnResult> loadTurnsBefore(ConversationName name, int turnNumber, int maxCount) {
    ConversationRow conversation = tables.conversations().find(name).orElse(null);
    if (conversation == null) {
      return List.of();
    }
    int lastTurn = Math.clamp(turnNumber - 1L, 0, conversation.turnCount());
    return loadTurns(conversation, Math.max(lastTurn - maxCount, 0) + 1, lastTurn);
  }

  List<Message> loadRecentMessages(ConversationName name, int maxCount) {
    ConversationRow conversation = tables.conversations().find(name).orElse(null);
    if (conversation == null) {
      return List.of();
    }
    List<Message> newestFirst = new ArrayList<>();
    int lastTurn = conversation.turnCount();
    while (lastTurn > 0 && newestFirst.size() < maxCount) {
      int batchTurns = Math.min(maxCount - newestFirst.size(), MAX_BATCH_TURNS);
      int firstTurn = Math.max(lastTurn - batchTurns, 0) + 1;
      for (TurnResult turn : loadTurns(conversation, firstTurn, lastTurn).reversed()) {
        newestFirst.addAll(turn.messages().reversed());
      }
      lastTurn = firstTurn - 1;
    }
    return newestFirst.stream().limit(maxCount).toList().reversed();
  }

  TurnResult loadTurn(ConversationRow conversation, int turnNumber) {
    return loadTurns(conversation, turnNumber, turnNumber).getFirst();
  }

  private List<TurnResult> loadTurns(ConversationRow conversation, int firstTurn, int lastTurn) {
    // The turns are read first. If a turn has an outcome, all its messages have been committed.
    List<TurnRow> turns = tables.turns().findRange(conversation.key(), firstTurn, lastTurn);
    Map<Integer, SortedMap<Integer, Message>> messagesByTurn = new HashMap<>();
    for (MessageTable.Row row :
        tables.messages().findRange(conversation.key(), firstTurn - 1, lastTurn)) {
      messagesByTurn
          .computeIfAbsent(row.turnNumber(), _ -> new TreeMap<>())
          .put(row.index(), row.parseMessage());
    }
    List<TurnResult> results = new ArrayList<>();
    for (TurnRow turn : turns) {
      SortedMap<Integer, Message> previous =
          messagesByTurn.getOrDefault(turn.turnNumber() - 1, Collections.emptySortedMap());
      SortedMap<Integer, Message> stored =
          messagesByTurn.getOrDefault(turn.turnNumber(), Collections.emptySortedMap());
      results.add(createResult(conversation, turn, List.copyOf(previous.values()), stored));
    }
    return List.copyOf(results);
  }

  private static TurnResult createResult(
      ConversationRow conversation,
      TurnRow turn,
      List<Message> previousMessages,
      SortedMap<Integer, Message> stored) {
    List<ToolCall> previousCalls = ToolResults.getTrailingCalls(previousMessages);
    if (turn.outcome() != null) {
      boolean mayWait = turn.turnNumber() == conversation.turnCount() && !stored.isEmpty();
      TurnRow ended = mayWait ? turn : turn.withOutcome(turn.outcome(), null);
      return new TurnResult(ended, previousCalls, List.copyOf(stored.values()));
    }
    List<Message> messages =
        ToolResults.fillMissing(previousMessages, stored, ToolResultMessage.OUTCOME_UNKNOWN);
    TurnOutcome outcome =
        conversation.isRunning() ? null : TurnOutcome.fromInterruptedTurn(messages);
    return new TurnResult(turn.withOutcome(outcome, null), previousCalls, messages);
  }
}
