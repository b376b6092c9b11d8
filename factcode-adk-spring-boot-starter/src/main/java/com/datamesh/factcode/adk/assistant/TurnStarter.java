package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.assistant.ConversationException.Code;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The first transaction of a request. Under the conversation's row lock, it refuses the request,
 * replays a stored result, or stores a new turn. An approval is valid only while its turn is the
 * last one, so storing any new turn consumes it.
 */
final class TurnStarter {

  private final Tables tables;
  private final TurnReader reader;
  private final ConversationName name;
  private final Model model;
  private final HistoryLoader historyLoader;

  TurnStarter(Tables tables, ConversationName name, Model model, int maxHistoryBytes) {
    this.tables = tables;
    this.reader = new TurnReader(tables);
    this.name = name;
    this.model = model;
    this.historyLoader = new HistoryLoader(tables.messages(), maxHistoryBytes);
  }

  TurnStart startMessage(String text, @Nullable String idempotencyKey) {
    ConversationRow conversation = tables.conversations().lockOrInsert(name);
    if (conversation.hasExpiredLease()) {
      endInterruptedTurn(conversation);
    }
    if (idempotencyKey != null) {
      Optional<Integer> original =
          tables.turns().findTurnNumber(conversation.key(), idempotencyKey);
      if (original.isPresent()) {
        return replayTurn(reader.loadTurn(conversation, original.get()), text);
      }
    }
    if (conversation.isRunning()) {
      throw createBusyError();
    }
    List<Message> history = historyLoader.loadHistory(conversation);
    List<Message> opening = new ArrayList<>(createDenials(history));
    opening.add(UserMessage.of(text));
    return insertTurn(conversation, idempotencyKey, history, opening);
  }

  TurnStart startDecision(String approvalId, boolean approved) {
    ConversationRow conversation =
        tables
            .conversations()
            .lock(name)
            .orElseThrow(() ->
                new ConversationException(
                    Code.NOT_FOUND, "the owner has no conversation with this conversationId."));
    int lastTurn = conversation.turnCount();
    TurnRow turn = tables.turns().findRange(conversation.key(), lastTurn, lastTurn).getFirst();
    if (!approvalId.equals(turn.approvalId())) {
      throw new ConversationException(Code.NOT_PENDING, "no calls wait under this approvalId.");
    }
    List<Message> history = historyLoader.loadHistory(conversation);
    return insertTurn(conversation, null, history, approved ? List.of() : createDenials(history));
  }

  private static TurnStart replayTurn(TurnResult original, String text) {
    if (!original.userText().equals(Optional.of(text))) {
      throw new ConversationException(
          Code.KEY_REUSED, "idempotencyKey belongs to a message with other text.");
    }
    if (original.status() == TurnStatus.RUNNING) {
      throw createBusyError();
    }
    return new TurnStart.Replay(original);
  }

  /** Stores the last turn as readers already see it, and fences off the instance that ran it. */
  private void endInterruptedTurn(ConversationRow conversation) {
    TurnId id = conversation.getLastTurnId();
    List<Message> messages = reader.loadTurn(conversation, id.turnNumber()).messages();
    Set<Integer> storedIndexes =
        tables.messages().findRange(conversation.key(), id.turnNumber(), id.turnNumber()).stream()
            .map(MessageTable.Row::index)
            .collect(Collectors.toSet());
    for (int index = 0; index < messages.size(); index++) {
      if (!storedIndexes.contains(index)) {
        tables.messages().insert(id, index, messages.get(index));
      }
    }
    tables.turns().setOutcome(id, TurnOutcome.fromInterruptedTurn(messages), null);
    tables.conversations().releaseLease(id);
  }

  private TurnStart insertTurn(
      ConversationRow conversation,
      @Nullable String idempotencyKey,
      List<Message> history,
      List<Message> opening) {
    TurnId id = new TurnId(conversation.key(), conversation.turnCount() + 1);
    TurnRow row =
        new TurnRow(id.turnNumber(), conversation.readAt(), idempotencyKey, model, null, null);
    tables.conversations().acquireLease(id, row.startedAt());
    tables.turns().insert(conversation.key(), row);
    for (int index = 0; index < opening.size(); index++) {
      tables.messages().insert(id, index, opening.get(index));
    }
    return new TurnStart.Started(id, row, history, opening);
  }

  private static List<Message> createDenials(List<Message> history) {
    return ToolResults.createForTrailingCalls(history, ToolResultMessage.DENIED);
  }

  private static ConversationException createBusyError() {
    return new ConversationException(Code.CONVERSATION_BUSY, "a turn is still running.");
  }
}
