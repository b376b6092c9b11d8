package com.datamesh.factcode.sample.migration;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.Usage;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Locale;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ScriptUtils;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.stereotype.Component;

/**
 * Creates the assistant's tables, and copies {@code conversation} and {@code message} into them. V6
 * drops the old tables, because on H2 that would commit this migration's transaction.
 */
@Component
final class V5__CopyConversations extends BaseJavaMigration {

  private record LegacyConversation(String id, String owner) {}

  @Override
  public void migrate(Context context) throws SQLException {
    Connection connection = context.getConnection();
    String product = connection.getMetaData().getDatabaseProductName().toLowerCase(Locale.ROOT);
    ScriptUtils.executeSqlScript(
        connection,
        new ClassPathResource("com/datamesh/factcode/adk/assistant/schema-" + product + ".sql"));
    JdbcClient jdbc = JdbcClient.create(new SingleConnectionDataSource(connection, true));
    // The assistant lists conversations with equal times by key, so the newest is inserted last.
    jdbc.sql(
            """
            select c.id, c.owner from conversation c join message m on m.conversation_id = c.id
            group by c.id, c.owner order by max(m.id)\
            """)
        .query((row, _) -> new LegacyConversation(row.getString("id"), row.getString("owner")))
        .list()
        .forEach(conversation -> copyConversation(jdbc, conversation));
  }

  private static void copyConversation(JdbcClient jdbc, LegacyConversation conversation) {
    List<LegacyTurn.Row> rows =
        jdbc.sql("select * from message where conversation_id = ? order by id")
            .param(conversation.id())
            .query((row, _) -> readRow(row))
            .list();
    List<LegacyTurn> turns = LegacyTurn.splitRows(rows);
    GeneratedKeyHolder keyHolder = new GeneratedKeyHolder();
    jdbc.sql(
            """
            insert into factcode_conversation (owner, conversation_id, turn_count, updated_at)
            values (?, ?, ?, ?)\
            """)
        .params(
            conversation.owner(), conversation.id(), turns.size(), rows.getLast().storedAtMillis())
        .update(keyHolder, "conversation_key");
    long key = requireNonNull(keyHolder.getKey()).longValue();
    for (int index = 0; index < turns.size(); index++) {
      insertTurn(jdbc, key, index + 1, turns.get(index));
    }
  }

  /** No release stored the model. The assistant accepts an approval id only on the last turn. */
  private static void insertTurn(JdbcClient jdbc, long key, int turnNumber, LegacyTurn turn) {
    Usage usage = turn.sumUsage();
    jdbc.sql(
            """
            insert into factcode_turn (conversation_key, turn_number, started_at,
              idempotency_key, approval_id, outcome,
              input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
              model_provider, model_id)
            values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'unknown', 'unknown')\
            """)
        .params(key, turnNumber, turn.rows().getFirst().storedAtMillis())
        .param(turn.rows().getFirst().requestKey())
        .param(turn.getApprovalId())
        .param(turn.createOutcomeJson())
        .params(usage.input(), usage.output(), usage.cacheRead(), usage.cacheWrite())
        .update();
    for (int index = 0; index < turn.rows().size(); index++) {
      jdbc.sql(
              """
              insert into factcode_message (conversation_key, turn_number, message_index, body)
              values (?, ?, ?, ?)\
              """)
          .params(key, turnNumber, index, turn.rows().get(index).body())
          .update();
    }
  }

  private static LegacyTurn.Row readRow(ResultSet row) throws SQLException {
    OffsetDateTime storedAt = row.getObject("stored_at", OffsetDateTime.class);
    return new LegacyTurn.Row(
        row.getLong("id"),
        row.getString("body"),
        row.getString("request_key"),
        row.getString("ending"),
        storedAt == null ? 0 : storedAt.toInstant().toEpochMilli());
  }
}
