package com.datamesh.factcode.adk.internal.invocation;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * The caller of {@code supervise}, who waits for the outcome. The caller is released when the
 * listeners have heard of the ending and ADK's stream is over. After a cancel or the deadline, the
 * caller does not wait for ADK, and waits for the listeners no longer than the grace period.
 */
final class Caller {

  private final InvocationExecutor executor;
  private final Runnable onRelease;
  private final CompletableFuture<Outcome> result = new CompletableFuture<>();
  private final CompletableFuture<Boolean> listenersDone = new CompletableFuture<>();
  private final CompletableFuture<Boolean> adkDone = new CompletableFuture<>();

  /** This is separate from {@link #result}, which the host can cancel. */
  private final CompletableFuture<Boolean> released = new CompletableFuture<>();

  private volatile @Nullable Outcome outcome;

  Caller(InvocationExecutor executor, Runnable onRelease) {
    this.executor = executor;
    this.onRelease = onRelease;
    var _ = listenersDone.runAfterBoth(adkDone, this::release);
  }

  CompletableFuture<Outcome> result() {
    return result;
  }

  /** Keeps the outcome for the release. The invocation calls this first, under its lock. */
  void setOutcome(Outcome outcome) {
    this.outcome = outcome;
  }

  void listenersAreDone() {
    listenersDone.complete(true);
  }

  void adkIsDone() {
    adkDone.complete(true);
  }

  void stopWaitingForAdk() {
    afterGrace(this::release);
    adkDone.complete(true);
  }

  /** Runs the task after the grace period, unless the caller has been released by then. */
  void afterGrace(Runnable task) {
    Future<?> timer = executor.afterGrace(task);
    var _ = released.thenRun(() -> timer.cancel(false));
  }

  private void release() {
    released.complete(true);
    onRelease.run();
    executor.runHost(() -> result.complete(requireNonNull(outcome)));
  }
}
