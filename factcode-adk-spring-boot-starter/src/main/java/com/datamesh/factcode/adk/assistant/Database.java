package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * Runs short transactions on the host's {@code DataSource}.
 *
 * <p>No transaction runs on a thread of the host or of an invocation. Such a thread may have a
 * transaction of its own, and it may be interrupted, which closes a virtual thread's socket and an
 * H2 file.
 */
final class Database {

  private static final ThreadFactory THREADS =
      Thread.ofVirtual().name("factcode-adk-jdbc").inheritInheritableThreadLocals(false).factory();

  /** Starts a thread that nothing interrupts, and that has no thread-local state. */
  static final Executor ISOLATED_EXECUTOR = task -> THREADS.newThread(task).start();

  private static final ThreadFactory PLATFORM_THREADS =
      Thread.ofPlatform()
          .name("factcode-adk-cancel")
          .daemon()
          .inheritInheritableThreadLocals(false)
          .factory();

  /** For a cancel, which must go ahead while CPU-bound tools occupy every carrier thread. */
  static final Executor CANCEL_EXECUTOR = task -> PLATFORM_THREADS.newThread(task).start();

  private static final int MAX_ATTEMPTS = 10;

  private static final String POOL_HINT =
      " The pool had no connection. If callers hold them all, call the assistant outside"
          + " @Transactional, and set spring.jpa.open-in-view=false.";

  private final DataSource dataSource;
  private final Dialect dialect;

  Database(DataSource dataSource, Dialect dialect) {
    this.dataSource = dataSource;
    this.dialect = dialect;
  }

  /** Runs {@code task} on one of the executors above, and waits for it in spite of interrupts. */
  static <T> T callOn(Executor executor, Supplier<T> task) {
    try {
      return CompletableFuture.supplyAsync(task, executor).join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw e;
    }
  }

  /** As {@link #callOnCurrentThread}, for a thread of the host. */
  <T> T call(Function<Tables, T> work) {
    return callOn(ISOLATED_EXECUTOR, () -> callOnCurrentThread(work));
  }

  /**
   * Runs {@code work} in one transaction, and again if that conflicts with another transaction.
   *
   * @throws ConversationException {@code STORE_FAILED} if the database fails
   */
  <T> T callOnCurrentThread(Function<Tables, T> work) {
    for (int attempt = 1; ; attempt++) {
      try {
        return runTransaction(work);
      } catch (ConversationException refusal) {
        throw refusal;
      } catch (SQLException | RuntimeException e) {
        String sqlState = findSqlState(e);
        if (attempt == MAX_ATTEMPTS || !isConflict(sqlState)) {
          // A driver's message can quote the statement's parameters, so the cause is left out.
          throw new ConversationException(
              ConversationException.Code.STORE_FAILED,
              "the database failed with %s (SQL state %s).%s"
                  .formatted(
                      e.getClass().getName(),
                      sqlState,
                      e instanceof SQLTransientConnectionException ? POOL_HINT : ""));
        }
      }
    }
  }

  private <T> T runTransaction(Function<Tables, T> work) throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      boolean autoCommit = connection.getAutoCommit();
      connection.setAutoCommit(false);
      T result;
      try {
        result = work.apply(Tables.create(connection, dialect));
        connection.commit();
      } catch (Throwable failure) {
        try {
          connection.rollback();
          connection.setAutoCommit(autoCommit);
        } catch (SQLException rollbackFailure) {
          failure.addSuppressed(rollbackFailure);
        }
        throw failure;
      }
      connection.setAutoCommit(autoCommit);
      return result;
    }
  }

  /** A deadlock or serialization failure, a duplicate key, or H2's lock timeout. */
  private static boolean isConflict(String sqlState) {
    return sqlState.startsWith("40") || sqlState.startsWith("23") || sqlState.equals("HYT00");
  }

  private static String findSqlState(Exception failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      if (cause instanceof SQLException sqlException && sqlException.getSQLState() != null) {
        return sqlException.getSQLState();
      }
    }
    return "unknown";
  }
}
