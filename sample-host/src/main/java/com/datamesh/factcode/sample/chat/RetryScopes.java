package com.datamesh.factcode.sample.chat;

import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.adk.assistant.TurnStatus;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.sample.tools.Caller;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/**
 * Supplies {@link Caller#retryScope()}. The history cannot, because a turn can be stored as
 * answered although its user received {@code STORE_FAILED}.
 */
@Repository
class RetryScopes {

  private static final Logger log = LoggerFactory.getLogger(RetryScopes.class);

  private final JdbcClient jdbc;

  RetryScopes(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  String loadScope(String owner, String conversationId) {
    String sql =
        """
        select coalesce(max(turn_number), 0) from successful_turn
        where owner = ? and conversation_id = ?\
        """;
    return conversationId
        + " "
        + jdbc.sql(sql).params(owner, conversationId).query(Long.class).single();
  }

  /** A tool may have acted, so a database failure here must not hide {@code turn} from the user. */
  void advanceIfSuccessful(String owner, String conversationId, TurnResult turn) {
    if (!isSuccessful(turn)) {
      return;
    }
    try {
      jdbc.sql("insert into successful_turn (owner, conversation_id, turn_number) values (?, ?, ?)")
          .params(owner, conversationId, turn.turnNumber())
          .update();
    } catch (DataAccessException e) {
      log.error(
          "Could not advance the retry scope of {}: {}", conversationId, e.getClass().getName());
    }
  }

  /** Ignores the results before a user message, which deny the calls of the previous turn. */
  private static boolean isSuccessful(TurnResult turn) {
    for (Message message : turn.messages().reversed()) {
      if (message instanceof UserMessage) {
        break;
      }
      if (message instanceof ToolResultMessage result && result.isError()) {
        return false;
      }
    }
    return turn.status() == TurnStatus.ANSWERED || turn.status() == TurnStatus.TRUNCATED;
  }
}
