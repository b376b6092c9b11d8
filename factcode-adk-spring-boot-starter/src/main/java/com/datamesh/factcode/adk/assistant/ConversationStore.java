package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The database and the lease monitor, which all assistants of an application share. */
final class ConversationStore implements AutoCloseable {

  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  /** Each running turn holds one permit, until its end has been written. */
  private final Semaphore turnPermits = new Semaphore(Integer.MAX_VALUE);

  private final DataSource dataSource;
  private final JdbcProperties properties;
  private volatile boolean closed;

  /** Both are null until the first assistant is built. */
  private volatile @Nullable Database database;

  private volatile @Nullable LeaseMonitor leaseMonitor;

  ConversationStore(DataSource dataSource, JdbcProperties properties) {
    this.dataSource = dataSource;
    this.properties = properties;
  }

  synchronized void initialize() {
    if (database == null) {
      Dialect dialect =
          Database.callOn(
              Database.ISOLATED_EXECUTOR,
              () -> SchemaInitializer.initialize(dataSource, properties.initializeSchema()));
      database = new Database(dataSource, dialect);
      leaseMonitor = new LeaseMonitor(database);
    }
  }

  Database database() {
    return requireNonNull(database);
  }

  LeaseMonitor leaseMonitor() {
    return requireNonNull(leaseMonitor);
  }

  boolean isClosed() {
    return closed;
  }

  /** Runs {@code turn}, and makes {@link #close} wait for it. */
  TurnResult trackTurn(Supplier<TurnResult> turn) {
    turnPermits.acquireUninterruptibly();
    try {
      return turn.get();
    } finally {
      turnPermits.release();
    }
  }

  /** Spring closes the {@code DataSource} only after this, so the last writes can still use it. */
  @Override
  public synchronized void close() {
    if (Uninterruptibles.tryAcquireUninterruptibly(turnPermits, Integer.MAX_VALUE, CLOSE_TIMEOUT)) {
      turnPermits.release(Integer.MAX_VALUE);
    }
    closed = true;
    if (leaseMonitor != null) {
      leaseMonitor.close();
    }
  }
}
