package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;

/**
 * Loads the newest part of a conversation, enough for {@link Context#trimmedTo} to give the same
 * result as with the whole. One instance serves one call.
 *
 * <p>It reads backwards until it has passed the cut that the newest reply with a {@code trimmed}
 * property records. If it finds no such reply, it stops when the messages before the last user
 * message exceed {@code maxBytes}.
 */
final class HistoryLoader {

  private static final int FIRST_BATCH_TURNS = 16;
  private static final int MAX_BATCH_TURNS = 128;

  private final MessageTable table;
  private final int maxBytes;
  private final List<Message> newestFirst = new ArrayList<>();

  /** The number of messages from the recorded cut on, once that is known. */
  private OptionalInt countFromCut = OptionalInt.empty();

  private boolean passedLastUserMessage;
  private long bytes;

  HistoryLoader(MessageTable table, int maxBytes) {
    this.table = table;
    this.maxBytes = maxBytes;
  }

  /** Returns the messages oldest first, starting with a user message. */
  List<Message> loadHistory(ConversationRow conversation) {
    int batchTurns = FIRST_BATCH_TURNS;
    int lastTurn = conversation.turnCount();
    while (lastTurn > 0) {
      int firstTurn = Math.max(lastTurn - batchTurns, 0) + 1;
      for (MessageTable.Row row :
          table.findRange(conversation.key(), firstTurn, lastTurn).reversed()) {
        Message message = row.parseMessage();
        addMessage(message);
        if (message instanceof UserMessage && hasEnoughMessages()) {
          return newestFirst.reversed();
        }
      }
      lastTurn = firstTurn - 1;
      batchTurns = Math.min(2 * batchTurns, MAX_BATCH_TURNS);
    }
    return newestFirst.reversed();
  }

  private void addMessage(Message message) {
    newestFirst.add(message);
    if (countFromCut.isPresent()) {
      return;
    }
    if (message instanceof AssistantMessage reply
        && reply.member("trimmed").orElse(null) instanceof Map<?, ?> cut
        && Objects.equals(cut.get("maxBytes"), maxBytes)
        && cut.get("before") instanceof Integer countBeforeReply) {
      countFromCut = OptionalInt.of(newestFirst.size() + countBeforeReply);
    }
    if (passedLastUserMessage) {
      Message sent =
          message instanceof AssistantMessage reply ? reply.withoutTurnOnlyReasoning() : message;
      bytes += MessageJson.size(sent, maxBytes);
    }
    passedLastUserMessage |= message instanceof UserMessage;
  }

  /** A turn from before the cut is included, so that the invocation reports the trimming. */
  private boolean hasEnoughMessages() {
    return countFromCut.isPresent()
        ? newestFirst.size() > countFromCut.getAsInt()
        : bytes > maxBytes;
  }
}
