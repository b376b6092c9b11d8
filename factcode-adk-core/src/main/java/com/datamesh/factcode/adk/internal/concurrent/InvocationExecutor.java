package com.datamesh.factcode.adk.internal.concurrent;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import io.opentelemetry.context.Context;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Runs one invocation's code, in one of three ways:
 *
 * <ul>
 *   <li>{@link #execute} hands a task to the host's executor.
 *   <li>{@link #resume} does the same, unless this thread is already running one of those tasks.
 *   <li>{@link #callHost} runs a listener, a plugin or other host code on this thread.
 * </ul>
 *
 * <p>In each case the code runs inside the host's task decorator and in the OpenTelemetry context
 * of the thread that built the adapter. The thread gets its own context back afterwards.
 */
public final class InvocationExecutor implements Executor {

  /** How long an ending waits for code that should not block, before it goes on without it. */
  public static final Duration GRACE = Duration.ofMillis(100);

  /** The invocation whose task this thread is running. It is null while host code runs. */
  private static final ThreadLocal<@Nullable InvocationExecutor> CURRENT = new ThreadLocal<>();

  private final Executor executor;
  private final UnaryOperator<Runnable> decorator;
  private final Clock clock;
  private final Consumer<Throwable> onFailure;
  private final Context hostContext = Context.current();

  /** {@code onFailure} is called when a task throws, or when the executor rejects a task. */
  public InvocationExecutor(
      Executor executor,
      UnaryOperator<Runnable> decorator,
      Clock clock,
      Consumer<Throwable> onFailure) {
    this.executor = executor;
    this.decorator = decorator;
    this.clock = clock;
    this.onFailure = onFailure;
  }

  /** Hands the task to the host's executor. */
  @Override
  public void execute(Runnable task) {
    Runnable decorated = () -> decorator.apply(() -> runAs(this, task)).run();
    reportingFailure(() -> executor.execute(() -> reportingFailure(decorated)));
  }

  /**
   * Runs the task at once if this thread is running a task of the invocation, or else executes it.
   */
  public void resume(Runnable task) {
    if (CURRENT.get() == this) {
      reportingFailure(task);
    } else {
      execute(task);
    }
  }

  /** Runs host code on this thread, which may belong to another user. Failures reach the caller. */
  public <T> T callHost(Supplier<T> code) {
    FutureTask<T> result = new FutureTask<>(code::get);
    if (CURRENT.get() != this) {
      Diagnostics.ignoringFailure(() -> decorator.apply(() -> runAs(null, result)).run());
    }
    if (!result.isDone()) {
      runAs(null, result); // This thread is inside the decorator already, or the decorator failed.
    }
    try {
      return requireNonNull(Futures.getDone(result));
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  /** The same as {@link #callHost}, for code that has no result. */
  public void runHost(Runnable code) {
    var _ =
        callHost(() -> {
          code.run();
          return true;
        });
  }

  /** Runs the task after {@link #GRACE} on a shared thread, as the host's executor may be full. */
  public Future<?> afterGrace(Runnable task) {
    return clock.schedule(() -> runHost(() -> reportingFailure(() -> runAs(this, task))), GRACE);
  }

  private void reportingFailure(Runnable task) {
    try {
      task.run();
    } catch (Throwable failure) { // RxJava rethrows a LinkageError and leaves its stream hanging.
      onFailure.accept(failure);
    }
  }

  private void runAs(@Nullable InvocationExecutor owner, Runnable code) {
    InvocationExecutor outerOwner = CURRENT.get();
    CURRENT.set(owner);
    try {
      Traces.runIn(hostContext, code);
    } finally {
      CURRENT.set(outerOwner);
    }
  }
}
