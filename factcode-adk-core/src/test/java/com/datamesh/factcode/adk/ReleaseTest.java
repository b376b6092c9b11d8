package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Callers are released, in their own context, whatever the threads around them do. */
class ReleaseTest {

  private static final ThreadLocal<String> USER = new ThreadLocal<>();

  private final CountDownLatch unblock = new CountDownLatch(1);

  @AfterEach
  void unblockAll() {
    unblock.countDown();
    USER.remove();
  }

  private void block() {
    com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly(unblock);
  }

  @ParameterizedTest
  @ValueSource(strings = {"onEnd", "onCancel", "continuation"})
  void blockedHostCodeOfOtherInvocationsHoldsNoCaller(String blocking) {
    CountDownLatch released = new CountDownLatch(300);
    for (int i = 0; i < 300; i++) {
      FactCodeLlm llm =
          adapter(script().thenHang())
              .limits(Limits.defaults().withTimeout(Duration.ofMillis(500)))
              .build();
      llm.signal().onCancel(blocking.equals("onCancel") ? this::block : () -> {});
      llm.addListener(
          new InvocationListener() {
            @Override
            public void onEnd(Outcome outcome, Throwable cause) {
              if (blocking.equals("onEnd")) {
                block();
              }
            }
          });
      Thread starter = Thread.currentThread();
      var _ =
          new FactCodeRunner(ECHO)
              .start(llm)
              .thenRun(() -> {
                released.countDown();
                if (Thread.currentThread() != starter) {
                  block();
                }
              });
    }

    waitFor(released);
  }

  @Test
  void fullPoolThatRunsTasksOnTheCallerStartsNoThreadOfOurs() {
    ThreadPoolExecutor full =
        new ThreadPoolExecutor(
            1,
            1,
            0,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            new ThreadPoolExecutor.CallerRunsPolicy());
    full.execute(this::block);
    List<Thread> threads = new CopyOnWriteArrayList<>();
    CompletionTransport transport =
        (model, context, signal) -> {
          threads.add(Thread.currentThread());
          return CompletableFuture.completedFuture(AssistantMessage.of("ok"));
        };

    InvocationResult result =
        new FactCodeRunner(ECHO).run(adapter(transport).executor(full).build());

    assertThat(result.text()).isEqualTo("ok");
    assertThat(threads).containsExactly(Thread.currentThread());
    full.shutdown();
  }

  record Lazy(List<String> seen) {
    @com.fasterxml.jackson.annotation.JsonValue
    boolean look() {
      return seen.add("getter " + USER.get());
    }
  }

  @Test
  void anotherUsersThreadRunsTheInvocationsCodeInTheInvocationsContext() {
    List<String> seen = new CopyOnWriteArrayList<>();
    Map<String, CompletableFuture<Map<String, Object>>> stages =
        Map.of(
            "a",
            new CompletableFuture<>(),
            "b",
            new CompletableFuture<>(),
            "c",
            new CompletableFuture<>());
    FactCodeLlm llm =
        adapter(script().thenCalls(call("a"), call("b"), call("c")))
            .executor(Runnable::run)
            .taskDecorator(task ->
                () -> {
                  String outer = USER.get();
                  USER.set("owner");
                  task.run();
                  USER.set(outer);
                })
            .build();
    llm.signal().onCancel(() -> seen.add("callback " + USER.get()));
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onToolFailure(ToolCall call, Throwable cause) {
            seen.add("failure " + USER.get());
          }

          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            seen.add("end " + USER.get());
          }
        });
    var _ =
        new FactCodeRunner((call, signal) -> stages.get(call.id()))
            .start(llm)
            .thenRun(() -> seen.add("caller " + USER.get()));

    USER.set("other");
    stages.get("a").complete(Map.of("lazy", new Lazy(seen)));
    stages.get("b").completeExceptionally(new IOException());
    llm.cancel();
    llm.signal().onCancel(() -> seen.add("late " + USER.get()));

    assertThat(seen)
        .containsExactly(
            "getter owner",
            "failure owner",
            "callback owner",
            "end owner",
            "caller owner",
            "late owner");
    assertThat(USER.get()).isEqualTo("other");
  }

  @Test
  void adksSpansHoldNoTextUnderAHostsSupervisedRunner() {
    try (Leaks leaks = new Leaks()) {
      Wiring.Ran ran =
          Wiring.HOST_SUPERVISED.run(
              adapter(script().thenCalls(call("a"), call("b")).thenText(SECRET)));

      assertThat(ran.text()).isEqualTo(SECRET);
      assertThat(leaks.spans.getFinishedSpanItems()).isEmpty();
    }
  }
}
