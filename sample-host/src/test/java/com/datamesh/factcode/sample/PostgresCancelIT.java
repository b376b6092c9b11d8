package com.datamesh.factcode.sample;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.zaxxer.hikari.HikariDataSource;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A cancel interrupts a tool's virtual thread, which closes the socket of its connection. */
class PostgresCancelIT {

  private static final String INCREMENT = "update counter set total = total + 1";

  private final HikariDataSource pool = new HikariDataSource();
  private Postgres postgres;
  private JdbcTemplate pooled;
  private JdbcTemplate observer;

  @BeforeEach
  void startDatabase() throws IOException {
    postgres = new Postgres();
    pool.setJdbcUrl(postgres.getUrl());
    pool.setUsername("sample");
    pool.setMaximumPoolSize(1);
    pooled = new JdbcTemplate(pool);
    observer = new JdbcTemplate(new DriverManagerDataSource(postgres.getUrl(), "sample", ""));
    observer.execute("create table counter as select 0 as total");
  }

  @AfterEach
  void stopDatabase() throws IOException {
    pool.close();
    postgres.close();
  }

  @Test
  void transactionOfACancelledToolRollsBackAndThePoolRecovers() throws SQLException {
    TransactionTemplate transaction = new TransactionTemplate(new JdbcTransactionManager(pool));

    for (int round = 0; round < 3; round++) {
      cancelWhileRowIsLocked(() -> transaction.executeWithoutResult(_ -> pooled.update(INCREMENT)));
    }

    assertThat(pooled.queryForObject("select total from counter", Integer.class)).isZero();
  }

  @Test
  void autoCommitStatementOfACancelledToolStillTakesEffect() throws SQLException {
    cancelWhileRowIsLocked(() -> pooled.update(INCREMENT));

    assertThat(pooled.queryForObject("select total from counter", Integer.class)).isOne();
  }

  private void cancelWhileRowIsLocked(Runnable tool) throws SQLException {
    try (Connection lockOwner = DriverManager.getConnection(postgres.getUrl(), "sample", "");
        Statement statement = lockOwner.createStatement()) {
      lockOwner.setAutoCommit(false);
      statement.execute("select * from counter for update");
      FactCodeLlm llm = createAdapter();
      CompletableFuture<InvocationResult> result =
          new FactCodeRunner(
                  (_, _) -> {
                    tool.run();
                    return completedFuture(Map.of());
                  })
              .start(llm);
      await().until(() -> countSessions("wait_event_type = 'Lock'") == 1);

      llm.cancel();

      assertThat(result.join().error()).hasValue(ErrorCode.CANCELLED);
      assertThat(result.join().messages().getLast().text())
          .isEqualTo(ToolResultMessage.OUTCOME_UNKNOWN);
      // The pool's only connection is replaced while the row is still locked.
      assertThat(pooled.queryForObject("select 1", Integer.class)).isOne();
      lockOwner.rollback();
    }
    await().until(() -> countSessions("query = '" + INCREMENT + "'") == 0);
  }

  private int countSessions(String condition) {
    return observer.queryForObject(
        "select count(*) from pg_stat_activity where " + condition, Integer.class);
  }

  private static FactCodeLlm createAdapter() {
    Context context =
        Context.builder()
            .tools(List.of(ToolDefinition.of("increment", "", Map.of())))
            .message(UserMessage.of("Increment the counter"))
            .build();
    ScriptedTransport model =
        new ScriptedTransport().thenCalls(ToolCall.of("a", "increment", Map.of()));
    return FactCodeLlm.builder(new Model("acme", "m"), context, model).build();
  }
}
