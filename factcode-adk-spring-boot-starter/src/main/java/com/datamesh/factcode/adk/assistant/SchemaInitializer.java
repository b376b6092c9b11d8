package com.datamesh.factcode.adk.assistant;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.datasource.init.ScriptException;

/** Checks that the tables exist, and creates them if the property allows it. */
final class SchemaInitializer {

  private static final String PROBE_SQL =
      "select 1 from factcode_conversation, factcode_turn, factcode_message where 1 = 0";

  private SchemaInitializer() {}

  /** Returns the dialect of a database that has the tables. */
  static Dialect initialize(DataSource dataSource, JdbcProperties.InitializeSchema mode) {
    try (Connection connection = dataSource.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(true);
      try {
        return initialize(connection, mode);
      } finally {
        connection.setAutoCommit(autoCommit);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("FactCodeAssistant cannot connect to the DataSource.", e);
    }
  }

  private static Dialect initialize(Connection connection, JdbcProperties.InitializeSchema mode)
      throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    Dialect dialect = Dialect.fromProductName(metadata.getDatabaseProductName());
    boolean mayCreate =
        switch (mode) {
          case ALWAYS -> true;
          case EMBEDDED -> metadata.getURL().startsWith("jdbc:h2:mem:");
          case NEVER -> false;
        };
    if (mayCreate && probeTables(connection).isPresent()) {
      createTables(connection, dialect);
    }
    Optional<DataAccessException> failure = probeTables(connection);
    if (failure.isPresent()) {
      throw new IllegalStateException(
          "FactCodeAssistant cannot read its tables. Add classpath:"
              + dialect.getScriptPath()
              + " to your migrations, or set factcode.adk.jdbc.initialize-schema=always.",
          failure.get());
    }
    return dialect;
  }

  /** Returns the failure of a query on the tables, if there is one. */
  private static Optional<DataAccessException> probeTables(Connection connection) {
    try {
      new JdbcTemplate(new SingleConnectionDataSource(connection, false)).execute(PROBE_SQL);
      return Optional.empty();
    } catch (DataAccessException e) {
      return Optional.of(e);
    }
  }

  /**
   * On PostgreSQL, "create table if not exists" fails while another instance creates that table.
   * Each such failure means that one more table exists, so the attempts are bounded.
   */
  private static void createTables(Connection connection, Dialect dialect) {
    ResourceDatabasePopulator script =
        new ResourceDatabasePopulator(
            new ClassPathResource(dialect.getScriptPath(), Dialect.class.getClassLoader()));
    for (int attempt = 1; ; attempt++) {
      try {
        script.populate(connection);
        return;
      } catch (ScriptException e) {
        if (attempt > Tables.COUNT) {
          throw e;
        }
      }
    }
  }
}
