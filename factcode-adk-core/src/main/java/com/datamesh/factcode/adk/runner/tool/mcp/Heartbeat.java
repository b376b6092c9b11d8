package com.datamesh.factcode.adk.runner.tool.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.google.common.base.Throwables;
import com.google.common.collect.MapMaker;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Pings an MCP server before a call, because the SDK leaves two questions open afterwards.
 *
 * <ul>
 *   <li>If a stdio server has exited, the SDK drops a message and waits for its whole timeout.
 *   <li>If an HTTP session has expired, the SDK starts a new one, and fails all open requests with
 *       the same error. The refused request then looks like a request that is running.
 * </ul>
 *
 * <p>A ping has no effect, so it can take the call's place in both cases. Concurrent calls share
 * one ping, so that an expired session is replaced only once. Thread-safe.
 */
final class Heartbeat {
  /** A busy server is as silent as one that has exited, so this timeout is long. */
  private static final Duration PING_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration FIRST_PING_TIMEOUT = Duration.ofSeconds(3);

  /** All tools of a client share its heartbeat, which must not refer to the client. */
  private static final Map<Object, Heartbeat> BY_CLIENT = new MapMaker().weakKeys().makeMap();

  private final AtomicInteger openCallCount = new AtomicInteger();
  private volatile boolean answersPings;

  // These fields are guarded by this.
  private Future<?> lastPing = CompletableFuture.completedFuture(true);
  private long lastPingNanos;

  private Heartbeat() {}

  /** Finds out, once for each client, whether its server answers pings at all. */
  static void register(Object client, Runnable ping) {
    Heartbeat heartbeat = new Heartbeat();
    if (BY_CLIENT.putIfAbsent(client, heartbeat) != null) {
      return;
    }
    try {
      CompletableFuture.runAsync(ping, SharedThreads.INSTANCE)
          .get(FIRST_PING_TIMEOUT.toNanos(), NANOSECONDS);
      heartbeat.answersPings = true;
    } catch (ExecutionException failure) {
      heartbeat.answersPings = !(Throwables.getRootCause(failure) instanceof TimeoutException);
    } catch (TimeoutException _) {
      heartbeat.answersPings = false;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  static Heartbeat of(Object client) {
    return requireNonNull(BY_CLIENT.get(client));
  }

  /**
   * Waits until the server has answered a ping. The timeout starts again while a call of this
   * client is open, because that call may be keeping the server busy.
   *
   * @throws ExecutionException if {@code ping} throws
   */
  void awaitResponse(Runnable ping, Executor executor)
      throws ExecutionException, TimeoutException, InterruptedException {
    if (!answersPings) {
      return;
    }
    Future<?> response = getOrSendPing(ping, executor);
    while (true) {
      boolean wasIdle = openCallCount.get() == 0;
      try {
        response.get(PING_TIMEOUT.toNanos(), NANOSECONDS);
        return;
      } catch (TimeoutException timeout) {
        if (wasIdle && openCallCount.get() == 0) {
          throw timeout;
        }
      }
    }
  }

  <T> T trackCall(Supplier<T> call) {
    openCallCount.incrementAndGet();
    try {
      return call.get();
    } finally {
      openCallCount.decrementAndGet();
    }
  }

  /** The ping is never interrupted, because a client stays stuck after an interrupted handshake. */
  private synchronized Future<?> getOrSendPing(Runnable ping, Executor executor) {
    if (lastPing.isDone() || System.nanoTime() - lastPingNanos >= PING_TIMEOUT.toNanos()) {
      lastPingNanos = System.nanoTime();
      lastPing = CompletableFuture.runAsync(ping, executor);
    }
    return lastPing;
  }
}
