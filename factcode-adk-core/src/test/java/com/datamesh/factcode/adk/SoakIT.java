package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.usedHeap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import io.opentelemetry.context.ContextKey;
import io.opentelemetry.context.Scope;
import io.reactivex.rxjava3.plugins.RxJavaPlugins;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Many invocations from many threads in a small heap, a fifth of them faulty. */
class SoakIT {

  private static final int INVOCATIONS = 200_000;
  private static final int THREADS = 64;
  private static final ContextKey<String> OWNER = ContextKey.named("owner");
  private static final ThreadLocal<String> USER = new ThreadLocal<>();

  private enum Fault {
    NONE(null),
    THROW(ErrorCode.TRANSPORT_FAILED),
    ERROR(ErrorCode.TRANSPORT_FAILED),
    NULL(ErrorCode.INVALID_RESPONSE),
    HANG(ErrorCode.DEADLINE_EXCEEDED),
    OVERSIZE(ErrorCode.TOOL_RESULT_TOO_LARGE),
    REJECTED(ErrorCode.RUN_FAILED);

    final ErrorCode code;

    Fault(ErrorCode code) {
      this.code = code;
    }
  }

  private final Queue<Object> problems = new ConcurrentLinkedQueue<>();

  @Test
  @org.junit.jupiter.api.Timeout(900)
  void nothingIsSharedAndNothingIsLeft() throws Exception {
    assertThat(Runtime.getRuntime().maxMemory()).isLessThanOrEqualTo(256L << 20);
    RxJavaPlugins.setErrorHandler(problems::add);
    int threadsBefore = Thread.activeCount();
    run(2000);
    awaitIdle();
    long heapBefore = usedHeap();

    run(INVOCATIONS);
    awaitIdle();

    long heapAfter = usedHeap();
    System.out.printf(
        "Heap %d KiB before, %d KiB after. Threads %d before, %d after.%n",
        heapBefore >> 10, heapAfter >> 10, threadsBefore, Thread.activeCount());
    assertThat(problems).isEmpty();
    assertThat(heapAfter - heapBefore).isLessThan(1 << 20);
    assertThat(Thread.activeCount()).isLessThanOrEqualTo(threadsBefore + 1); // The JDK's delayer.
  }

  private void run(int invocations) throws InterruptedException {
    ExecutorService callers = Executors.newFixedThreadPool(THREADS);
    AtomicInteger next = new AtomicInteger();
    Callable<Void> caller =
        () -> {
          for (int i = next.getAndIncrement(); i < invocations; i = next.getAndIncrement()) {
            invoke("user-" + i, i % 5 == 0 ? Fault.values()[1 + i / 5 % 6] : Fault.NONE);
          }
          return null;
        };
    callers.invokeAll(Collections.nCopies(THREADS, caller)).forEach(Fixtures::get);
    callers.shutdown();
  }

  private void invoke(String user, Fault fault) {
    CompletionTransport transport =
        (model, context, signal) -> {
          checkOwner(user, context.messages().get(0).text());
          if (context.messages().size() == 1) {
            return CompletableFuture.supplyAsync(
                () -> calls(call(user), call("second")), SharedThreads.INSTANCE);
          }
          return switch (fault) {
            case THROW -> throw new IllegalStateException();
            case ERROR -> throw new OutOfMemoryError();
            case NULL -> CompletableFuture.completedFuture(null);
            case HANG -> new CompletableFuture<>();
            default ->
                CompletableFuture.completedFuture(
                    AssistantMessage.of(context.messages().get(2).text()));
          };
        };
    ToolExecutor tools =
        (call, signal) -> {
          checkOwner(user, call.id().equals("second") ? user : call.id());
          return done(Map.of("for", fault == Fault.OVERSIZE ? "x".repeat(70_000) : user));
        };
    AtomicInteger tasks = new AtomicInteger();
    Executor executor =
        task -> {
          if (fault == Fault.REJECTED
              && tasks.incrementAndGet() > Math.floorMod(user.hashCode(), 3)) {
            throw new RejectedExecutionException();
          }
          SharedThreads.INSTANCE.execute(() -> runOnCleanThread(task));
        };
    FactCodeLlm llm;
    try (Scope _ = io.opentelemetry.context.Context.root().with(OWNER, user).makeCurrent()) {
      llm =
          FactCodeLlm.builder(MODEL, context(UserMessage.of(user)), transport)
              .limits(
                  Limits.defaults()
                      .withTimeout(Duration.ofMillis(fault == Fault.HANG ? 50 : 60_000)))
              .executor(executor)
              .taskDecorator(task -> () -> runAs(user, task))
              .build();
    }

    InvocationResult result = Wiring.runner(tools, user.hashCode() % 2 == 0).run(llm);

    assertThat(result.error()).isEqualTo(Optional.ofNullable(fault.code));
    if (fault == Fault.NONE) {
      assertThat(result.text()).isEqualTo("{\"for\":\"" + user + "\"}");
    }
  }

  private static void runAs(String user, Runnable task) {
    USER.set(user);
    try {
      task.run();
    } finally {
      USER.remove();
    }
  }

  private void runOnCleanThread(Runnable task) {
    task.run();
    if (!io.opentelemetry.context.Context.current().equals(io.opentelemetry.context.Context.root())
        || Thread.currentThread().isInterrupted()) {
      problems.add("A thread was left with a context or an interrupt");
    }
  }

  private void checkOwner(String user, String data) {
    List<String> seen =
        Arrays.asList(data, USER.get(), io.opentelemetry.context.Context.current().get(OWNER));
    if (!seen.stream().allMatch(user::equals)) {
      problems.add(user + " saw " + seen);
    }
  }

  private static void awaitIdle() {
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("factcode-adk")));
  }
}
