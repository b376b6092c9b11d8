package com.datamesh.factcode.adk.autoconfigure;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;

/**
 * Tracks the open invocations, and ends them in good order when the application shuts down. They
 * may use most of Boot's time for a shutdown phase. Those that are still open are then cancelled,
 * early enough for the host to store their messages.
 */
final class OpenInvocations implements ApplicationListener<ContextClosedEvent>, SmartLifecycle {

  /** Just after the web server has finished its requests, and before it stops. */
  private static final int PHASE = SmartLifecycle.DEFAULT_PHASE - 1025;

  private static final Duration MAX_DELIVERY_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration TIME_FOR_WORKERS = Duration.ofSeconds(1);

  private final ApplicationContext context;
  private final Map<FactCodeLlm, CompletableFuture<Boolean>> open = new ConcurrentHashMap<>();
  private final CompletableFuture<Boolean> shutdownTimeout = new CompletableFuture<>();

  /** Completes when the invocations that were open at the timeout have delivered their results. */
  private final CompletableFuture<Void> resultsDelivered =
      shutdownTimeout.thenComposeAsync(_ -> cancelAll(), OpenInvocations::runOnPlatformThread);

  private volatile boolean running;
  private volatile boolean closing;
  private volatile boolean endedWhileClosing;

  OpenInvocations(ApplicationContext context) {
    this.context = context;
  }

  int count() {
    return open.size();
  }

  void track(FactCodeLlm llm) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    open.put(llm, ended);
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, @Nullable Throwable cause) {
            if (closing) {
              endedWhileClosing = true;
            }
            open.remove(llm);
            ended.complete(true);
          }
        });
    if (shutdownTimeout.isDone()) {
      llm.cancel();
    }
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    if (event.getApplicationContext().equals(context)) { // Ignore the events of child contexts.
      closing = true;
      var _ = shutdownTimeout.completeOnTimeout(true, getTimeToFinish().toNanos(), NANOSECONDS);
    }
  }

  /**
   * Cancels in parallel, so that one slow listener does not delay the other invocations. The thread
   * that cancels also runs the listeners and the continuations of the caller's future.
   */
  private CompletableFuture<Void> cancelAll() {
    List<CompletableFuture<?>> steps = new ArrayList<>();
    open.forEach((llm, ended) -> {
      steps.add(ended);
      steps.add(CompletableFuture.runAsync(llm::cancel, OpenInvocations::runOnPlatformThread));
    });
    return allOf(steps);
  }

  /** A virtual thread would not start while CPU-bound tools occupy every carrier thread. */
  private static void runOnPlatformThread(Runnable task) {
    var _ = SharedThreads.INSTANCE.schedule(task, Duration.ZERO);
  }

  /** Waits for the invocations that run outside a web request, such as a background worker's. */
  @Override
  public void stop() {
    running = false;
    if (!closing) {
      return; // The context is being paused, not closed.
    }
    CompletableFuture.anyOf(shutdownTimeout, allOf(open.values())).join();
    shutdownTimeout.complete(true);
    resultsDelivered
        .copy()
        .completeOnTimeout(null, getDeliveryTimeout().toNanos(), NANOSECONDS)
        .join();
    if (endedWhileClosing || !open.isEmpty()) {
      // A worker that was blocked in FactCodeRunner.run stores its result on its own thread, and
      // nothing reports when it is done.
      Uninterruptibles.sleepUninterruptibly(TIME_FOR_WORKERS);
    }
  }

  private static CompletableFuture<Void> allOf(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  private Duration getTimeToFinish() {
    String mode =
        Binder.get(context.getEnvironment()).bind("server.shutdown", String.class).orElse("");
    return mode.equalsIgnoreCase("immediate")
        ? Duration.ZERO
        : getPhaseTimeout().minus(getDeliveryTimeout());
  }

  private Duration getDeliveryTimeout() {
    return Collections.min(List.of(MAX_DELIVERY_TIMEOUT, getPhaseTimeout().dividedBy(2)));
  }

  private Duration getPhaseTimeout() {
    return Binder.get(context.getEnvironment())
        .bind("spring.lifecycle.timeout-per-shutdown-phase", Duration.class)
        .orElseGet(() -> Duration.ofSeconds(30));
  }

  @Override
  public void start() {
    running = true;
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  @Override
  public boolean supportsAsyncExecution() {
    return false;
  }
}
