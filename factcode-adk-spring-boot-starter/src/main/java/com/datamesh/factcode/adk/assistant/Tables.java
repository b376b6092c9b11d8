package com.datamesh.factcode.adk.assistant;

import java.sql.Connection;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * The tables, within one transaction. A transaction that writes locks the conversation's row first,
 * so the writes to one conversation are serial.
 */
record Tables(ConversationTable conversations, TurnTable turns, MessageTable messages) {

  static final int COUNT = 3;

  private static final int LOCK_TIMEOUT_SECONDS = 20;

  static Tables create(Connection connection, Dialect dialect) {
    DataSource dataSource = new SingleConnectionDataSource(connection, false);
    JdbcTemplate jdbc = new JdbcTemplate(dataSource);
    // Only statements on the conversation's row can wait for a stalled instance. H2 has a lock
    // timeout of its own, and would keep a query timeout on the host's connection.
    JdbcTemplate lockingJdbc = new JdbcTemplate(dataSource);
    if (dialect != Dialect.H2) {
      lockingJdbc.setQueryTimeout(LOCK_TIMEOUT_SECONDS);
    }
    return new Tables(
        new ConversationTable(lockingJdbc, dialect), new TurnTable(jdbc), new MessageTable(jdbc));
  }
}
