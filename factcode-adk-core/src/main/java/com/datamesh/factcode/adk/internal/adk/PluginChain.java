package com.datamesh.factcode.adk.internal.adk;

import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.concurrent.Traces;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.google.adk.plugins.Plugin;
import io.opentelemetry.context.Context;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.subjects.MaybeSubject;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Calls the host's plugins in place of ADK. ADK would log a plugin's exception with its text, and
 * after an asynchronous plugin it would go on running on that plugin's thread.
 *
 * <p>Here a plugin that fails ends the invocation. ADK gets {@code RUN_FAILED}, and gets neither
 * the exception nor the value that the plugin was meant to redact.
 */
final class PluginChain {

  private final List<Plugin> plugins;
  private final InvocationExecutor executor;
  private final Consumer<Throwable> onFailure;

  PluginChain(List<Plugin> plugins, InvocationExecutor executor, Consumer<Throwable> onFailure) {
    this.plugins = plugins;
    this.executor = executor;
    this.onFailure = onFailure;
  }

  boolean isEmpty() {
    return plugins.isEmpty();
  }

  /** Asks the plugins in order until one gives a value, as ADK does. */
  <T> Maybe<T> first(Function<Plugin, Maybe<T>> callback) {
    return plugins.isEmpty()
        ? Maybe.empty()
        : Flowable.fromIterable(plugins)
            .concatMapMaybe(plugin -> ask(() -> callback.apply(plugin)))
            .firstElement();
  }

  private <T> Maybe<T> ask(Supplier<Maybe<T>> plugin) {
    return Maybe.create(emitter -> {
      MaybeSubject<T> answer = MaybeSubject.create();
      executor.runHost(() -> {
        try {
          plugin.get().subscribe(answer);
        } catch (Throwable failure) { // RxJava would let an Error through.
          answer.onError(failure);
        }
      });
      Context adkContext = Context.current();
      var _ =
          answer.subscribe(
              value -> resumeAdk(adkContext, () -> emitter.onSuccess(value)),
              failure -> {
                onFailure.accept(failure);
                resumeAdk(adkContext, () -> emitter.tryOnError(Errors.runFailed()));
              },
              () -> resumeAdk(adkContext, emitter::onComplete));
    });
  }

  private void resumeAdk(Context adkContext, Runnable emission) {
    executor.resume(() -> Traces.runIn(adkContext, emission));
  }
}
