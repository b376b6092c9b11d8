package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.MessageJson;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.springframework.jdbc.core.JdbcTemplate;

/** The statements on {@code factcode_conversation}. */
final class ConversationTable {

  private static final String BY_NAME = "where owner = ? and conversation_id = ?";
  private static final String BY_KEY = "where conversation_key = ?";

  private final JdbcTemplate jdbc;
  private final Dialect dialect;

  ConversationTable(JdbcTemplate jdbc, Dialect dialect) {
    this.jdbc = jdbc;
    this.dialect = dialect;
  }

  Optional<ConversationRow> find(ConversationName name) {
    return select(BY_NAME, name.owner(), name.conversationId()).stream().findFirst();
  }

  List<ConversationRow> findAll(List<Long> keys) {
    return select(createKeyFilter(keys), keys.toArray());
  }

  Optional<ConversationRow> lock(ConversationName name) {
    return select(BY_NAME + " for update", name.owner(), name.conversationId()).stream()
        .findFirst();
  }

  /** Locks the rows that no other transaction has locked, and returns their keys. */
  List<Long> lockAvailable(List<Long> keys) {
    if (keys.isEmpty()) {
      return keys;
    }
    return select(createKeyFilter(keys) + " for update skip locked", keys.toArray()).stream()
        .map(ConversationRow::key)
        .toList();
  }

  /** Returns the locked row, or nothing if {@code turn} has lost its lease. */
  Optional<ConversationRow> lockIfLeasedTo(TurnId turn) {
    return select(BY_KEY + " for update", turn.conversationKey()).stream()
        .filter(row -> row.isLeasedTo(turn))
        .findFirst();
  }

  /** Must be the first call of its transaction. A concurrent insert causes a conflict. */
  ConversationRow lockOrInsert(ConversationName name) {
    return lock(name).orElseGet(() -> insert(name));
  }

  private ConversationRow insert(ConversationName name) {
    // InnoDB has locked the gap of the missing row. Two inserts into that gap would deadlock.
    jdbc.execute((Connection connection) -> {
      connection.rollback();
      return true;
    });
    jdbc.update(
        """
        insert into factcode_conversation (owner, conversation_id, turn_count, updated_at)
        values (?, ?, 0, 0)\
        """,
        name.owner(),
        name.conversationId());
    return find(name).orElseThrow();
  }

  void acquireLease(TurnId turn, Instant startedAt) {
    jdbc.update(
        "update factcode_conversation set turn_count = ?, updated_at = ?, cancel_requested = false, "
            + createLeaseAssignment()
            + BY_KEY,
        turn.turnNumber(),
        startedAt.toEpochMilli(),
        turn.conversationKey());
  }

  void renewLeases(List<Long> keys) {
    jdbc.update(
        "update factcode_conversation set "
            + createLeaseAssignment()
            + createKeyFilter(keys)
            + " and lease_expires_at is not null",
        keys.toArray());
  }

  /** Locks the row and releases the lease. Returns false if {@code turn} had lost it. */
  @CanIgnoreReturnValue
  boolean releaseLease(TurnId turn) {
    String sql =
        """
        update factcode_conversation set lease_expires_at = null
        where conversation_key = ? and turn_count = ? and lease_expires_at is not null\
        """;
    return jdbc.update(sql, turn.conversationKey(), turn.turnNumber()) == 1;
  }

  /** Returns the last turn, if the conversation exists. The next turn resets the request. */
  Optional<TurnId> requestCancel(ConversationName name) {
    return lockAndUpdate(name, "update factcode_conversation set cancel_requested = true ");
  }

  /** Returns the last turn, if the conversation existed. The other tables cascade. */
  Optional<TurnId> delete(ConversationName name) {
    return lockAndUpdate(name, "delete from factcode_conversation ");
  }

  List<ConversationSummary> list(String owner, int offset, int maxCount) {
    return jdbc.query(
        """
        select c.conversation_id, c.updated_at, m.body
        from (
          select conversation_key, conversation_id, updated_at from factcode_conversation
          where owner = ? order by updated_at desc, conversation_key desc limit ? offset ?
        ) c
        join factcode_message m
          on m.conversation_key = c.conversation_key and m.turn_number = 1 and m.message_index = 0
        order by c.updated_at desc, c.conversation_key desc\
        """,
        (row, _) ->
            new ConversationSummary(
                row.getString("conversation_id"),
                MessageJson.readMessage(row.getString("body")).text(),
                Instant.ofEpochMilli(row.getLong("updated_at"))),
        owner,
        maxCount,
        offset);
  }

  private Optional<TurnId> lockAndUpdate(ConversationName name, String statement) {
    Optional<ConversationRow> conversation = lock(name);
    conversation.ifPresent(row -> jdbc.update(statement + BY_KEY, row.key()));
    return conversation.map(ConversationRow::getLastTurnId);
  }

  private List<ConversationRow> select(String filter, Object... parameters) {
    return jdbc.query(
        "select conversation_key, turn_count, lease_expires_at, cancel_requested, "
            + dialect.currentTimeSql
            + " as read_at from factcode_conversation "
            + filter,
        (row, _) -> readRow(row),
        parameters);
  }

  private static ConversationRow readRow(ResultSet row) throws SQLException {
    Long leaseExpiresAt = row.getObject("lease_expires_at", Long.class);
    return new ConversationRow(
        row.getLong("conversation_key"),
        row.getInt("turn_count"),
        leaseExpiresAt == null ? null : Instant.ofEpochMilli(leaseExpiresAt),
        row.getBoolean("cancel_requested"),
        Instant.ofEpochMilli(row.getLong("read_at")));
  }

  private String createLeaseAssignment() {
    long durationMillis = ConversationRow.LEASE_DURATION.toMillis();
    return "lease_expires_at = " + dialect.currentTimeSql + " + " + durationMillis + " ";
  }

  private static String createKeyFilter(List<Long> keys) {
    return "where conversation_key in (" + "?, ".repeat(keys.size() - 1) + "?)";
  }
}
