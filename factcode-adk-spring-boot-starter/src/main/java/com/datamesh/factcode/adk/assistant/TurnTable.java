package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.Usage;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.SqlParameterValue;

/** The statements on {@code factcode_turn}. A row is inserted, and later gets its outcome once. */
final class TurnTable {

  private final JdbcTemplate jdbc;

  TurnTable(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  void insert(long conversationKey, TurnRow turn) {
    jdbc.update(
        """
        insert into factcode_turn
          (conversation_key, turn_number, started_at, idempotency_key, model_provider, model_id)
        values (?, ?, ?, ?, ?, ?)\
        """,
        conversationKey,
        turn.turnNumber(),
        turn.startedAt().toEpochMilli(),
        new SqlParameterValue(Types.VARCHAR, turn.idempotencyKey()),
        turn.model().provider(),
        turn.model().id());
  }

  void setOutcome(TurnId turn, TurnOutcome outcome, @Nullable String approvalId) {
    jdbc.update(
        """
        update factcode_turn set outcome = ?, approval_id = ?,
          input_tokens = ?, output_tokens = ?, cache_read_tokens = ?, cache_write_tokens = ?
        where conversation_key = ? and turn_number = ?\
        """,
        outcome.toJson(),
        new SqlParameterValue(Types.VARCHAR, approvalId),
        outcome.usage().input(),
        outcome.usage().output(),
        outcome.usage().cacheRead(),
        outcome.usage().cacheWrite(),
        turn.conversationKey(),
        turn.turnNumber());
  }

  Optional<Integer> findTurnNumber(long conversationKey, String idempotencyKey) {
    String sql =
        "select turn_number from factcode_turn where conversation_key = ? and idempotency_key = ?";
    return jdbc.query(sql, (row, _) -> row.getInt(1), conversationKey, idempotencyKey).stream()
        .findFirst();
  }

  /** Returns the turns from {@code firstTurn} to {@code lastTurn} inclusive, in order. */
  List<TurnRow> findRange(long conversationKey, int firstTurn, int lastTurn) {
    return jdbc.query(
        """
        select turn_number, started_at, idempotency_key, model_provider, model_id, approval_id,
          input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, outcome
        from factcode_turn where conversation_key = ? and turn_number between ? and ?
        order by turn_number\
        """,
        (row, _) -> readRow(row),
        conversationKey,
        firstTurn,
        lastTurn);
  }

  Map<Model, Usage> sumUsageByModel(String owner) {
    List<Map.Entry<Model, Usage>> sums =
        jdbc.query(
            """
            select model_provider, model_id,
              sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
              sum(cache_read_tokens) as cache_read_tokens,
              sum(cache_write_tokens) as cache_write_tokens
            from factcode_conversation c
            join factcode_turn t on t.conversation_key = c.conversation_key
            where c.owner = ? group by model_provider, model_id\
            """,
            (row, _) -> Map.entry(readModel(row), readUsage(row)),
            owner);
    return sums.stream()
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static TurnRow readRow(ResultSet row) throws SQLException {
    String outcome = row.getString("outcome");
    return new TurnRow(
        row.getInt("turn_number"),
        Instant.ofEpochMilli(row.getLong("started_at")),
        row.getString("idempotency_key"),
        readModel(row),
        row.getString("approval_id"),
        outcome == null ? null : TurnOutcome.fromJson(outcome, readUsage(row)));
  }

  private static Model readModel(ResultSet row) throws SQLException {
    return new Model(row.getString("model_provider"), row.getString("model_id"));
  }

  private static Usage readUsage(ResultSet row) throws SQLException {
    return new Usage(
        row.getLong("input_tokens"),
        row.getLong("output_tokens"),
        row.getLong("cache_read_tokens"),
        row.getLong("cache_write_tokens"));
  }
}
