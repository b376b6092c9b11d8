package com.datamesh.factcode.adk.internal.invocation;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.internal.concurrent.Clock;
import com.datamesh.factcode.adk.internal.concurrent.Deadline;
import com.datamesh.factcode.adk.internal.concurrent.HostCalls;
import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Maybe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One invocation's lock and its ending.
 *
 * <p><b>The lock</b> is this object's monitor. It guards the {@link InvocationState}, which other
 * classes reach only through {@link #advance}, {@link #update}, {@link #tryUpdate} and {@link
 * #read}. No host code runs under the lock: a change queues its listener events, and they are
 * delivered after the change.
 *
 * <p><b>The ending</b> has three causes. ADK's run is complete ({@link #finish}), a step of the run
 * fails ({@link #fail}), or something outside the run stops it ({@link #stop}): a cancel, the
 * deadline or a broken executor. All three lead to {@link #end}, and the first to get there wins.
 */
public final class Invocation {

  private final Limits limits;
  private final Function<OutcomeValues, Outcome> newOutcome;
  private final Deadline deadline;
  private final InvocationExecutor executor;
  private final ListenerQueue listeners;
  private final HostCalls hostCalls;
  private final List<Runnable> cancelCallbacks = new ArrayList<>(); // Nothing is added once ended.
  private final Future<?> deadlineTimer;

  /** Null once the invocation has ended. This is the adapter's only reference to the history. */
  private @Nullable InvocationState state;

  /** Null until the invocation has ended. It is kept for late listeners, without its messages. */
  private volatile @Nullable Outcome outcome;

  /** Null unless a caller of {@code supervise} is waiting for the outcome. */
  private volatile @Nullable Caller caller;

  /** Checks the context and starts the deadline. */
  public Invocation(
      Context context,
      CompletionTransport transport,
      Limits limits,
      Executor hostExecutor,
      UnaryOperator<Runnable> decorator,
      Clock clock,
      Function<OutcomeValues, Outcome> newOutcome) {
    this.limits = limits;
    this.newOutcome = newOutcome;
    deadline = new Deadline(clock, limits.timeout());
    executor =
        new InvocationExecutor(
            hostExecutor, decorator, clock, cause -> stop(Errors::runFailed, cause));
    listeners = new ListenerQueue(executor);
    hostCalls = new HostCalls(executor, this::cancel);
    synchronized (this) { // The deadline may come before this constructor returns.
      state = new InvocationState(context, transport, limits, deadline, listeners);
      deadlineTimer = deadline.schedule(this::expire);
    }
  }

  // The ending

  /** Ends the invocation because ADK's run is complete. It fails if the run gave no answer. */
  public void finish() {
    try {
      update(InvocationState::requireAnswer);
    } catch (FactCodeException noAnswer) {
      fail(noAnswer, null);
    }
    end(null, null, /* waitForAdk= */ true);
  }

  /** Ends the invocation with this error unless it has ended, and returns the error that won. */
  @CanIgnoreReturnValue
  public FactCodeException fail(FactCodeException failure, @Nullable Throwable cause) {
    end(failure, cause, /* waitForAdk= */ true);
    return whyEnded();
  }

  /** The same for any exception. One that is not ours becomes the cause of {@code RUN_FAILED}. */
  @CanIgnoreReturnValue
  public FactCodeException fail(Throwable thrown) {
    return thrown instanceof FactCodeException ours
        ? fail(ours, null)
        : fail(Errors.runFailed(), thrown);
  }

  public void cancel() {
    stop(Errors::cancelled, null);
  }

  public void dispose() {
    stop(Errors::disposed, null);
  }

  private void expire() {
    stop(this::deadlineExceeded, null);
  }

  /**
   * Ends the invocation from outside. ADK may be stuck, so the caller does not wait for ADK. This
   * also releases a caller that still waits for ADK after an earlier ending.
   */
  private void stop(Supplier<FactCodeException> reason, @Nullable Throwable cause) {
    Caller waiting = caller;
    if (waiting == null && hasEnded()) {
      return;
    }
    Runnable abort = () -> end(reason.get(), cause, /* waitForAdk= */ false);
    if (!read(InvocationState::hasFinalReply, false)) {
      abort.run();
    } else if (waiting == null) {
      finish(); // The final reply came first.
    } else {
      waiting.afterGrace(abort); // The final reply wins if the plugins finish with it in time.
    }
  }

  /**
   * The one way to end. Everything after {@link #fixOutcome} runs outside the lock, on the thread
   * that ended the invocation. The steps that run host code come last, because host code may block.
   *
   * @param failure null for a success
   * @param waitForAdk whether the caller waits until ADK's stream is over, so that plugins hear of
   *     an error before the caller does
   */
  private void end(
      @Nullable FactCodeException failure, @Nullable Throwable cause, boolean waitForAdk) {
    Outcome ended = fixOutcome(failure);
    Caller waiting = caller;
    if (waiting != null && !waitForAdk) {
      waiting.stopWaitingForAdk();
    }
    if (ended == null) {
      return; // Another ending came first.
    }
    hostCalls.interruptAll();
    executor.runHost(() -> {
      Diagnostics.ended(ended, cause);
      hostCalls.cancelAll();
      if (failure != null) {
        cancelCallbacks.forEach(Diagnostics::ignoringFailure);
      }
      cancelCallbacks.clear();
    });
    listeners.deliverLast(
        listener -> listener.onEnd(ended, cause),
        waiting == null ? this::detachCaller : waiting::listenersAreDone);
  }

  /**
   * Gives each pending tool call a result, fixes the outcome and drops the history. Returns null if
   * the invocation had already ended.
   */
  private synchronized @Nullable Outcome fixOutcome(@Nullable FactCodeException failure) {
    if (state == null) {
      return null;
    }
    hostCalls.refuseCalls();
    OutcomeValues values = state.finalValues(failure, isSupervised());
    state = null;
    outcome = outcomeOf(values.withoutMessages());
    Outcome ended = outcomeOf(values);
    if (caller != null) {
      caller.setOutcome(ended);
    }
    return ended;
  }

  /** The last step. Until then the deadline can still release a caller that waits for ADK. */
  private void detachCaller() {
    caller = null;
    deadlineTimer.cancel(false);
  }

  // The state

  /** Makes the run's next change. Throws if the run cannot go on. */
  <T> T advance(Function<InvocationState, T> change) {
    T result;
    synchronized (this) {
      result = change.apply(requireRunning());
    }
    listeners.deliver();
    return result;
  }

  /**
   * Returns the state, of which only immutable parts may be read outside the lock. Throws if the
   * invocation has ended, has its final reply, or is past its deadline.
   */
  @CanIgnoreReturnValue
  synchronized InvocationState requireRunning() {
    if (state == null || state.hasFinalReply()) {
      throw whyEnded();
    }
    if (deadline.hasPassed()) {
      throw deadlineExceeded(); // The timer is late.
    }
    return state;
  }

  /** Makes a change unless the invocation has ended. */
  void update(Consumer<InvocationState> change) {
    synchronized (this) {
      if (state != null) {
        change.accept(state);
      }
    }
    listeners.deliver();
  }

  /** Makes a change that can be refused. Returns false if it is, or if the invocation has ended. */
  boolean tryUpdate(Predicate<InvocationState> change) {
    boolean made;
    synchronized (this) {
      made = state != null && change.test(state);
    }
    listeners.deliver();
    return made;
  }

  synchronized <T> T read(Function<InvocationState, T> query, T ifEnded) {
    return state == null ? ifEnded : query.apply(state);
  }

  // Host code

  /**
   * Records that a transport or a tool starts, and waits until the listeners have heard of it.
   * Returns false if the invocation has ended, and then the transport or the tool must not start.
   */
  boolean beginHostCall(Consumer<InvocationState> recordStart) {
    if (deadline.hasPassed()) {
      expire(); // The timer is late.
      return false;
    }
    update(recordStart);
    listeners.awaitDelivery();
    return !hasEnded();
  }

  /**
   * Calls a transport or a tool, as {@link HostCalls#call} describes.
   *
   * @param alone whether ADK has no other call to start at the same time
   */
  <T, R> Maybe<R> callCancellably(
      Consumer<InvocationState> recordStart,
      Supplier<CompletionStage<T>> code,
      BiFunction<@Nullable T, @Nullable Throwable, R> onAnswer,
      boolean alone) {
    // A supervised caller is released even while ADK's thread is blocked. So a single call may
    // run on that thread, which saves a change of threads.
    boolean mayBlockAdk = alone && isSupervised();
    return hostCalls.call(() -> beginHostCall(recordStart), code, onAnswer, mayBlockAdk);
  }

  /** Runs host code on this thread, which is interrupted if the invocation ends meanwhile. */
  <T> T callInterruptibly(Supplier<T> code) {
    return hostCalls.callInterruptibly(code);
  }

  public void addListener(InvocationListener listener) {
    synchronized (this) {
      if (state != null) {
        listeners.add(listener);
        return;
      }
    }
    runLateCallback(() -> listener.onEnd(requireNonNull(outcome), null));
  }

  void onCancel(Runnable callback) {
    synchronized (this) {
      if (state != null) {
        cancelCallbacks.add(callback);
        return;
      }
    }
    if (hasFailed()) {
      runLateCallback(callback);
    }
  }

  private void runLateCallback(Runnable callback) {
    executor.runHost(() -> Diagnostics.ignoringFailure(callback));
  }

  /** Returns the new caller, or null if the invocation has ended or already has a caller. */
  synchronized @Nullable Caller attachCaller() {
    if (state == null || caller != null) {
      return null;
    }
    caller = new Caller(executor, this::detachCaller);
    return caller;
  }

  // Queries

  public List<Content> initialContents() {
    return requireRunning().initialContents();
  }

  public List<ToolDefinition> tools() {
    return requireRunning().tools();
  }

  public InvocationExecutor executor() {
    return executor;
  }

  Outcome outcomeOf(OutcomeValues values) {
    return newOutcome.apply(values);
  }

  Duration remaining() {
    return hasFailed() ? Duration.ZERO : deadline.remaining();
  }

  boolean isSupervised() {
    return caller != null;
  }

  public boolean hasEnded() {
    return outcome != null;
  }

  public boolean hasFailed() {
    Outcome ended = outcome;
    return ended != null && ended.failure().isPresent();
  }

  /** Returns the invocation's error, or {@code CLOSED} if it has a final reply. */
  FactCodeException whyEnded() {
    return Optional.ofNullable(outcome).flatMap(Outcome::failure).orElseGet(Errors::alreadyOver);
  }

  private FactCodeException deadlineExceeded() {
    boolean neverUsed = !isSupervised() && read(InvocationState::isUnused, false);
    return Errors.deadlineExceeded(limits.timeout(), neverUsed);
  }
}
