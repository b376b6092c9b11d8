package com.datamesh.factcode.sample;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.stereotype.Component;

/**
 * Keeps an H2 file close to the size of its data. A host on another database does not need this.
 *
 * <p>{@code WRITE_DELAY=0} makes H2 write each commit at once, but it also stops the thread that
 * compacts the file. Space that holds even one live row is then never reused. H2 has no SQL
 * statement that compacts an open database, so this class calls H2's storage engine.
 */
@Component
@ConditionalOnExpression("environment['spring.datasource.url'].startsWith('jdbc:h2:file:')")
final class H2Compaction implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(H2Compaction.class);

  private static final int TARGET_FILL_PERCENT = 50;
  private static final int MAX_BYTES_MOVED = 4 * 1024 * 1024;

  private final DataSource dataSource;

  /** Spring's scheduler interrupts a task at shutdown, and an interrupt would close the file. */
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  H2Compaction(DataSource dataSource) {
    this.dataSource = dataSource;
    var _ = timer.scheduleWithFixedDelay(this::compact, 10, 10, TimeUnit.SECONDS);
  }

  /** Marks the live rows of mostly empty space to be moved. The next commit writes them. */
  void compact() {
    try (Connection connection = dataSource.getConnection()) {
      if (connection.unwrap(JdbcConnection.class).getSession() instanceof SessionLocal session) {
        session.getDatabase().getStore().getMvStore().compact(TARGET_FILL_PERCENT, MAX_BYTES_MOVED);
      }
    } catch (SQLException | RuntimeException e) {
      log.warn("Could not compact the H2 file: {}", e.getClass().getName());
    }
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
