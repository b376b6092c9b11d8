package com.datamesh.factcode.adk.runner.tool.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.processors.BehaviorProcessor;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Holds the current MCP client, and replaces a broken one. One reconnection runs at a time, and
 * only while a call waits for it. All waiting calls share its result. Thread-safe.
 *
 * <p>A client whose handshake fails keeps its threads and sockets until it is garbage collected. So
 * a reconnection first probes the server with the broken client, and creates none during an outage.
 */
final class Reconnector {
  private static final Duration RECONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration MIN_BACKOFF = Duration.ofSeconds(1);
  private static final int MAX_BACKOFF_DOUBLINGS = 2;

  /** A server may answer each probe with 500, so every so many reconnections have no probe. */
  private static final int PROBE_CYCLE_LENGTH = 15;

  private final Consumer<Object> probe;
  private final Maybe<Object> clientFactory;

  // These fields are guarded by this.
  private final BehaviorProcessor<Integer> waiterCount = BehaviorProcessor.createDefault(0);

  /** Incomplete during a reconnection, and failed while the next one is due. */
  private Future<Object> client;

  private Object lastClient;
  private int failureCount;
  private long nextAttemptNanos = System.nanoTime();

  /** {@code probe} takes the broken client, and throws if the server is still down. */
  Reconnector(Object client, Consumer<Object> probe, Maybe<Object> clientFactory) {
    this.lastClient = client;
    this.probe = probe;
    this.client = CompletableFuture.completedFuture(client);
    this.clientFactory = clientFactory;
  }

  /**
   * Returns a client that is not known to be broken.
   *
   * @throws ExecutionException if the reconnection fails
   */
  Object awaitClient(Executor executor)
      throws ExecutionException, TimeoutException, InterruptedException {
    Future<Object> current;
    boolean hasFailed;
    long backoffNanos;
    synchronized (this) {
      current = client;
      hasFailed = client.state() == Future.State.FAILED;
      backoffNanos = nextAttemptNanos - System.nanoTime();
    }
    if (current.state() == Future.State.SUCCESS) {
      return current.resultNow();
    }
    addWaiters(1);
    try {
      if (hasFailed) {
        NANOSECONDS.sleep(backoffNanos);
        current = getOrStartReconnection(current, executor);
      }
      return current.get(RECONNECT_TIMEOUT.toNanos(), NANOSECONDS);
    } finally {
      addWaiters(-1);
    }
  }

  private synchronized void addWaiters(int count) {
    waiterCount.onNext(requireNonNull(waiterCount.getValue()) + count);
  }

  synchronized void discardClient(Object broken, Throwable cause) {
    if (client.state() == Future.State.SUCCESS && client.resultNow().equals(broken)) {
      client = CompletableFuture.failedFuture(cause);
    }
  }

  /** The reconnection has its own thread, so that the end of one invocation cannot interrupt it. */
  @SuppressWarnings("ReferenceEquality")
  private synchronized Future<Object> getOrStartReconnection(
      Future<Object> failed, Executor executor) {
    if (client == failed) {
      Object broken = lastClient;
      boolean probesFirst = (failureCount + 1) % PROBE_CYCLE_LENGTH != 0;
      client = CompletableFuture.supplyAsync(() -> reconnect(broken, probesFirst), executor);
    }
    return client;
  }

  private Object reconnect(Object broken, boolean probesFirst) {
    try {
      if (probesFirst) {
        probe.accept(broken);
      }
      Object newClient =
          clientFactory.takeUntil(waiterCount.filter(count -> count == 0)).toSingle().blockingGet();
      recordSuccess(newClient);
      return newClient;
    } catch (RuntimeException failure) {
      recordFailure();
      throw failure;
    }
  }

  private synchronized void recordSuccess(Object newClient) {
    lastClient = newClient;
    failureCount = 0;
  }

  private synchronized void recordFailure() {
    long backoffNanos = MIN_BACKOFF.toNanos() << Math.min(failureCount, MAX_BACKOFF_DOUBLINGS);
    nextAttemptNanos = System.nanoTime() + backoffNanos;
    failureCount++;
  }
}
