package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Message;
import java.util.List;

/** What the first transaction of a request has decided. */
sealed interface TurnStart {

  /** The request is a retry, so nothing runs. */
  record Replay(TurnResult result) implements TurnStart {}

  /**
   * The turn is stored and holds the lease.
   *
   * @param history the newest messages of the earlier turns
   * @param openingMessages the turn's stored messages: denials, and the user message. It is empty
   *     for an approval.
   */
  record Started(TurnId id, TurnRow row, List<Message> history, List<Message> openingMessages)
      implements TurnStart {}
}
