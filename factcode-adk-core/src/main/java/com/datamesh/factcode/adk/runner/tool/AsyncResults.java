package com.datamesh.factcode.adk.runner.tool;

import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.ObservableSource;
import io.reactivex.rxjava3.core.Single;
import io.reactivex.rxjava3.disposables.Disposable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Waits for the futures and the RxJava types that a tool may return. */
public final class AsyncResults {
  /** Types that would never run, or that only a blocked thread could wait for. */
  private static final List<Class<?>> UNSUPPORTED =
      List.of(
          Publisher.class,
          Flow.Publisher.class,
          ObservableSource.class,
          Future.class,
          Callable.class);

  private AsyncResults() {}

  public static void requireSupported(Class<?> type) {
    if (!CompletionStage.class.isAssignableFrom(type)
        && UNSUPPORTED.stream().anyMatch(each -> each.isAssignableFrom(type))) {
      throw new IllegalArgumentException(
          "It returns a "
              + type.getSimpleName()
              + ". Return a value, a CompletableFuture, a Single, a Maybe or a Completable.");
    }
  }

  /** Returns a future of the value. Cancelling the future cancels what the tool returned. */
  static CompletableFuture<?> of(@Nullable Object returned) {
    if (returned instanceof CompletionStage<?> stage) {
      return stage.toCompletableFuture();
    }
    if (returned instanceof Single<?> single) {
      return subscribeTo(single.toMaybe());
    }
    if (returned instanceof Completable completable) {
      return subscribeTo(completable.andThen(Maybe.just(Map.of())));
    }
    if (returned instanceof Maybe<?> maybe) {
      return subscribeTo(maybe);
    }
    if (returned != null) {
      requireSupported(returned.getClass()); // The declared type may have been Object.
    }
    return CompletableFuture.completedFuture(returned);
  }

  /** RxJava's own {@code toCompletionStage} prints an exception that arrives after a cancel. */
  private static CompletableFuture<?> subscribeTo(Maybe<?> maybe) {
    CompletableFuture<@Nullable Object> value = new CompletableFuture<>();
    Disposable subscription =
        maybe.subscribe(value::complete, value::completeExceptionally, () -> value.complete(null));
    whenCancelled(value, subscription::dispose);
    return value;
  }

  static void whenCancelled(CompletableFuture<?> future, Runnable action) {
    var _ =
        future.whenComplete((_, _) -> {
          if (future.isCancelled()) {
            action.run();
          }
        });
  }
}
