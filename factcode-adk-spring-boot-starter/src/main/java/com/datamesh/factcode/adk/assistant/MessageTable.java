package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import java.util.List;
import org.springframework.jdbc.core.JdbcTemplate;

/** The statements on {@code factcode_message}. */
final class MessageTable {

  /** One row, which is parsed only if it is needed. */
  record Row(int turnNumber, int index, String body) {
    Message parseMessage() {
      return MessageJson.readMessage(body);
    }
  }

  private final JdbcTemplate jdbc;

  MessageTable(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  void insert(TurnId turn, int index, Message message) {
    jdbc.update(
        """
        insert into factcode_message (conversation_key, turn_number, message_index, body)
        values (?, ?, ?, ?)\
        """,
        turn.conversationKey(),
        turn.turnNumber(),
        index,
        MessageJson.write(message));
  }

  void delete(TurnId turn, int index) {
    jdbc.update(
        """
        delete from factcode_message
        where conversation_key = ? and turn_number = ? and message_index = ?\
        """,
        turn.conversationKey(),
        turn.turnNumber(),
        index);
  }

  /** Returns the messages of the turns from {@code firstTurn} to {@code lastTurn}, in order. */
  List<Row> findRange(long conversationKey, int firstTurn, int lastTurn) {
    return jdbc.query(
        """
        select turn_number, message_index, body from factcode_message
        where conversation_key = ? and turn_number between ? and ?
        order by turn_number, message_index\
        """,
        (row, _) -> new Row(row.getInt(1), row.getInt(2), row.getString(3)),
        conversationKey,
        firstTurn,
        lastTurn);
  }
}
