package com.datamesh.factcode.adk.internal.concurrent;

import static java.util.Objects.requireNonNull;

import io.opentelemetry.context.Context;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.MaybeEmitter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One invocation's calls to the transport and to tools. Such code may block, throw or never answer.
 * When the invocation ends, it calls {@link #refuseCalls}, {@link #interruptAll} and {@link
 * #cancelAll}.
 */
public final class HostCalls {

  private final InvocationExecutor executor;
  private final Runnable onUnsubscribe;
  private final List<Call<?, ?>> calls = new ArrayList<>(); // Nothing is added once closed.
  private final Set<Thread> threadsInHostCode = new HashSet<>(); // Guarded by this.
  private volatile boolean closed;

  /** {@code onUnsubscribe} runs if a subscriber leaves before its call has been answered. */
  public HostCalls(InvocationExecutor executor, Runnable onUnsubscribe) {
    this.executor = executor;
    this.onUnsubscribe = onUnsubscribe;
  }

  /**
   * Calls host code on subscription, and emits on the executor.
   *
   * @param begin runs just before the code, and returns false if the invocation has ended
   * @param onAnswer converts the value or the failure, on the thread that completes the host's
   *     stage. It must not throw. It must not refer to the history, as the host may keep its stage.
   * @param mayBlockSubscriber whether the code may run on the thread that subscribes
   * @return the converted answer, or nothing if the invocation ends first
   */
  public <T, R> Maybe<R> call(
      BooleanSupplier begin,
      Supplier<CompletionStage<T>> code,
      BiFunction<@Nullable T, @Nullable Throwable, R> onAnswer,
      boolean mayBlockSubscriber) {
    return Maybe.create(emitter -> {
      Call<T, R> call = new Call<>(emitter, onAnswer);
      emitter.setCancellable(call::unsubscribed);
      if (!register(call)) {
        call.cancel();
      } else if (mayBlockSubscriber) {
        executor.resume(() -> call.run(begin, code));
      } else {
        executor.execute(() -> call.run(begin, code));
      }
    });
  }

  /** From now on no call starts, and every answer is dropped. */
  public synchronized void refuseCalls() {
    closed = true;
  }

  /** Runs host code on this thread, where {@link #interruptAll} can interrupt it. */
  public <T> T callInterruptibly(Supplier<T> code) {
    boolean isOutermost;
    synchronized (this) {
      isOutermost = threadsInHostCode.add(Thread.currentThread());
    }
    try {
      return code.get();
    } finally {
      synchronized (this) {
        if (isOutermost && !threadsInHostCode.remove(Thread.currentThread())) {
          Thread.interrupted(); // Clear our interrupt, which was meant for the host code only.
        }
      }
    }
  }

  /** Interrupts each other thread that is in a transport or a tool. It runs no host code. */
  public synchronized void interruptAll() {
    for (Thread thread : List.copyOf(threadsInHostCode)) {
      if (thread != Thread.currentThread()) {
        threadsInHostCode.remove(thread);
        thread.interrupt();
      }
    }
  }

  /** Cancels each unanswered stage, and tells ADK that no answer will come. */
  public void cancelAll() {
    calls.forEach(Call::cancel);
    calls.clear();
  }

  private synchronized boolean register(Call<?, ?> call) {
    return !closed && calls.add(call);
  }

  /** ADK's side of a call, with the OpenTelemetry context in which ADK subscribed. */
  private record Subscriber<R>(MaybeEmitter<R> emitter, Context adkContext) {}

  private final class Call<T, R> {

    private final BiFunction<@Nullable T, @Nullable Throwable, R> onAnswer;
    private final CompletableFuture<CompletionStage<T>> returnedStage = new CompletableFuture<>();

    /** Null after the one emission, so that a stage that the host keeps holds no history. */
    private final AtomicReference<@Nullable Subscriber<R>> subscriber;

    Call(MaybeEmitter<R> emitter, BiFunction<@Nullable T, @Nullable Throwable, R> onAnswer) {
      this.subscriber = new AtomicReference<>(new Subscriber<>(emitter, Context.current()));
      this.onAnswer = onAnswer;
    }

    void run(BooleanSupplier begin, Supplier<CompletionStage<T>> code) {
      if (begin.getAsBoolean()) {
        CompletionStage<T> stage =
            executor.callHost(() -> callInterruptibly(() -> callUnlessClosed(code)));
        returnedStage.complete(stage);
        var _ = stage.whenComplete(this::answered);
      }
    }

    private CompletionStage<T> callUnlessClosed(Supplier<CompletionStage<T>> code) {
      try {
        return closed
            ? new CompletableFuture<>()
            : requireNonNull(code.get(), "The returned CompletionStage is null");
      } catch (Throwable failure) {
        return CompletableFuture.failedFuture(failure);
      }
    }

    private void answered(@Nullable T value, @Nullable Throwable failure) {
      if (!closed) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
        R answer = onAnswer.apply(value, cause != null ? cause : failure);
        executor.resume(() -> emit(emitter -> emitter.onSuccess(answer)));
      }
    }

    void unsubscribed() {
      if (subscriber.get() != null) {
        onUnsubscribe.run();
      }
    }

    void cancel() {
      if (subscriber.get() == null) {
        return;
      }
      Future<?> ifExecutorIsFull = executor.afterGrace(() -> emit(MaybeEmitter::onComplete));
      // Code that is still blocked has returned no stage yet. Its stage is cancelled on return.
      var _ = returnedStage.thenAccept(stage -> stage.toCompletableFuture().cancel(true));
      executor.execute(() -> {
        ifExecutorIsFull.cancel(false);
        emit(MaybeEmitter::onComplete);
      });
    }

    /** Only the first emission reaches ADK. ADK's next step runs inside it, on this thread. */
    private void emit(Consumer<MaybeEmitter<R>> emission) {
      Subscriber<R> adk = subscriber.getAndSet(null);
      if (adk != null) {
        Traces.runIn(adk.adkContext(), () -> emission.accept(adk.emitter()));
      }
    }
  }
}
