package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.plugins.Plugin;
import io.reactivex.rxjava3.core.Flowable;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The deadline, cancel and dispose against transports and tools that do not cooperate. */
class EndingTest {

  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private final FakeClock clock = new FakeClock();
  private final CountDownLatch entered = new CountDownLatch(1);
  private final CountDownLatch unblock = new CountDownLatch(1);
  private final CountDownLatch interrupted = new CountDownLatch(1);
  private final ExecutorService oneThread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "host"));

  @AfterEach
  void unblockAll() {
    unblock.countDown();
    oneThread.shutdown();
  }

  private <T> T blockIgnoringInterrupts(T value) {
    entered.countDown();
    while (true) {
      try {
        unblock.await();
        return value;
      } catch (InterruptedException e) {
        interrupted.countDown();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void blockedTransportIsInterruptedAndTheCallerReleased(Wiring wiring) {
    CompletableFuture<AssistantMessage> late = new CompletableFuture<>();
    FactCodeLlm llm =
        adapter((model, context, signal) -> blockIgnoringInterrupts(late)).clock(clock).build();
    var ran = wiring.start(llm, ECHO);
    waitFor(entered);

    clock.advance(TIMEOUT);

    assertThat(get(ran).code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
    waitFor(interrupted);
    unblock.countDown();
    await().until(late::isCancelled);
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void callerIsReleasedInRealTimeThoughTheExecutorsOnlyThreadIsBlocked(Wiring wiring) {
    FactCodeLlm llm =
        adapter((model, context, signal) -> blockIgnoringInterrupts(null))
            .executor(oneThread)
            .limits(Limits.defaults().withTimeout(Duration.ofMillis(200)))
            .build();

    assertThat(get(wiring.start(llm, ECHO)).code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
  }

  @ParameterizedTest
  @EnumSource(names = {"RUNNER", "HOST_SUPERVISED"})
  void blockedToolDoesNotHoldTheCaller(Wiring wiring) {
    FactCodeLlm llm = adapter(script().thenCalls(call("a"))).clock(clock).build();
    var ran = wiring.start(llm, (call, signal) -> blockIgnoringInterrupts(done(Map.of())));
    waitFor(entered);

    clock.advance(TIMEOUT);

    assertThat(get(ran).code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
    assertThat(resultTexts(get(ran).messages())).containsExactly("OUTCOME_UNKNOWN");
  }

  @Test
  void transportThatSynchronizesOnItsSignalDoesNotDelayTheDeadline() {
    CompletionTransport locking =
        (model, context, signal) -> {
          synchronized (signal) {
            return blockIgnoringInterrupts(null);
          }
        };
    var ran = Wiring.RUNNER.start(adapter(locking).clock(clock).build(), ECHO);
    waitFor(entered);

    oneThread.execute(() -> clock.advance(TIMEOUT));

    assertThat(get(ran).code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void listenerThatIsAddedAfterASuccessGetsTheText(Wiring wiring) {
    FactCodeLlm llm = adapter(script().thenText("ok")).build();
    get(wiring.start(llm, ECHO));

    assertThat(get(Recorder.on(llm).outcome).text()).isEqualTo("ok");
  }

  @Test
  void cancellingTheFutureEndsAnInvocationWhoseRunHangsAfterTheAnswer() {
    FactCodeLlm llm = adapter(script().thenText("ok")).executor(Runnable::run).clock(clock).build();
    Recorder recorder = Recorder.on(llm);

    llm.supervise(new HostRunner(llm, ECHO).events().concatWith(Flowable.never())).cancel(true);
    clock.advance(InvocationExecutor.GRACE);

    assertThat(recorder.heard).endsWith("end");
    assertThat(recorder.code()).isEqualTo(ErrorCode.CANCELLED);
    assertThat(clock.waitingTasks()).isZero();
  }

  @Test
  void unsupervisedRunWithPluginsEndsThoughTheExecutorsOnlyThreadIsBlocked() {
    FactCodeLlm llm =
        adapter((model, context, signal) -> blockIgnoringInterrupts(null))
            .executor(oneThread)
            .clock(clock)
            .build();
    HostRunner host = new HostRunner(llm, ECHO);
    host.plugins.set(0, llm.guard(List.<Plugin>of(() -> "idle")));
    var events = Wiring.subscribeRestoringContext(host.events());
    waitFor(entered);

    llm.cancel();
    clock.advance(InvocationExecutor.GRACE);

    Throwable thrown = get(events.handle((value, failure) -> failure));
    assertThat(thrown).hasMessageContaining("CANCELLED");
  }

  @Test
  void listenerThatDisposesOnHearingTheAnswerDoesNotLoseIt() {
    FactCodeLlm llm = adapter(script().thenText("ok")).build();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onMessage(Message message) {
            llm.dispose();
          }
        });

    assertThat(get(Wiring.HOST_DEFAULT.start(llm, ECHO)).text()).isEqualTo("ok");
  }

  @Test
  void interruptDoesNotOutliveTheCallItWasMeantFor() {
    CompletionTransport spins =
        (model, context, signal) -> {
          entered.countDown();
          while (!Thread.currentThread().isInterrupted()) {
            Thread.onSpinWait();
          }
          return new CompletableFuture<>();
        };
    CompletableFuture<Boolean> stillInterrupted = new CompletableFuture<>();
    FactCodeLlm llm =
        adapter(spins)
            .executor(oneThread)
            .taskDecorator(task ->
                () -> {
                  task.run();
                  stillInterrupted.complete(Thread.currentThread().isInterrupted());
                })
            .clock(clock)
            .build();
    var _ = Wiring.RUNNER.start(llm, ECHO);
    waitFor(entered);

    llm.cancel();

    assertThat(get(stillInterrupted)).isFalse();
  }

  /** A future that, like many, goes on regardless of being cancelled. */
  private static final class Stubborn<T> extends CompletableFuture<T> {
    volatile boolean askedToCancel;

    @Override
    public boolean cancel(boolean interrupt) {
      askedToCancel = true;
      return false;
    }
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void replyOrErrorAfterCancelGoesNowhere(Wiring wiring) {
    for (boolean fails : List.of(false, true)) {
      try (Leaks leaks = new Leaks()) {
        Stubborn<AssistantMessage> late = new Stubborn<>();
        AtomicInteger toolRuns = new AtomicInteger();
        FactCodeLlm llm =
            adapter((model, context, signal) -> late).executor(Runnable::run).clock(clock).build();
        var ran =
            wiring.start(llm, (call, signal) -> done(Map.of("n", toolRuns.incrementAndGet())));

        llm.cancel();
        assertThat(
                fails
                    ? late.completeExceptionally(new IOException())
                    : late.complete(calls(call("a"))))
            .isTrue();

        assertThat(get(ran).code()).isEqualTo(ErrorCode.CANCELLED);
        assertThat(late.askedToCancel).isTrue();
        assertThat(toolRuns).hasValue(0);
        assertThat(get(ran).recorder().heard).containsExactly("call", "end");
        assertThat(leaks.logLines).isEmpty();
        assertThat(leaks.undeliverable).isEmpty();
        assertThat(clock.waitingTasks()).isZero();
      }
    }
  }

  enum InvocationEnding {
    ANSWER,
    ERROR,
    DEADLINE,
    CANCEL,
    DISPOSE
  }

  static Stream<Arguments> endings() {
    return Stream.of(Wiring.RUNNER, Wiring.HOST_DEFAULT)
        .flatMap(wiring ->
            Stream.of(InvocationEnding.values()).map(ending -> Arguments.of(wiring, ending)));
  }

  @ParameterizedTest
  @MethodSource("endings")
  void historyCanBeCollectedWhileTheHostHoldsTheAdapterAndThePendingFuture(
      Wiring wiring, InvocationEnding ending) {
    Stubborn<AssistantMessage> pending = new Stubborn<>();
    List<WeakReference<String>> texts = new ArrayList<>();
    Supplier<String> tracked =
        () -> {
          String text = UUID.randomUUID().toString();
          texts.add(new WeakReference<>(text));
          return text;
        };
    AtomicInteger calls = new AtomicInteger();
    CompletionTransport transport =
        (model, context, signal) ->
            calls.getAndIncrement() > 0
                ? pending
                : CompletableFuture.completedFuture(
                    reply(StopReason.TOOL_USE, text(tracked.get()), call("a")));
    FactCodeLlm llm =
        FactCodeLlm.builder(MODEL, context(UserMessage.of(tracked.get())), transport)
            .executor(Runnable::run)
            .clock(clock)
            .build();
    var ended = wiring.start(llm, ECHO).thenAccept(ran -> {});

    switch (ending) {
      case ANSWER -> pending.complete(AssistantMessage.of("ok"));
      case ERROR -> pending.completeExceptionally(new IOException());
      case DEADLINE -> clock.advance(TIMEOUT);
      case CANCEL -> llm.cancel();
      case DISPOSE -> llm.close();
    }
    get(ended);

    assertThat(texts).hasSize(2);
    await()
        .until(() -> {
          System.gc();
          return texts.stream().allMatch(text -> text.refersTo(null));
        });
    assertThat(clock.waitingTasks()).isZero();
    assertThat(pending.isDone())
        .isEqualTo(ending == InvocationEnding.ANSWER || ending == InvocationEnding.ERROR);
    assertThat(llm.signal().isCancelled()).isEqualTo(ending != InvocationEnding.ANSWER);
  }

  @Test
  void idleAdapterExpiresAndPointsAtDispose() {
    try (Leaks leaks = new Leaks()) {
      FactCodeLlm llm = adapter(script()).clock(clock).build();
      Recorder recorder = Recorder.on(llm);

      clock.advance(TIMEOUT);

      assertThat(recorder.code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
      assertThat(leaks.logLines)
          .singleElement()
          .asString()
          .contains("DEADLINE_EXCEEDED", "dispose()", "cause: none");
    }
  }

  @Test
  void deadlineHoldsEvenIfTheTimerIsLate() {
    ScriptedTransport transport = script().thenCalls(call("a")).thenText("ok");
    ToolExecutor slow =
        (call, signal) -> {
          clock.advanceWithLateTimer(TIMEOUT);
          return done(Map.of("left", signal.remaining()));
        };

    Wiring.Ran ran = Wiring.RUNNER.run(adapter(transport).clock(clock), slow);

    assertThat(ran.code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
    assertThat(resultTexts(ran.messages())).containsExactly("{\"left\":\"PT0S\"}");
    assertThat(transport.requests()).hasSize(1);
  }

  @Test
  void firstEndingWinsAndLatecomersHearOfIt() {
    FactCodeLlm llm = adapter(script()).clock(clock).build();
    Recorder early = Recorder.on(llm);
    AtomicInteger callbacks = new AtomicInteger();
    llm.signal().onCancel(callbacks::incrementAndGet);

    llm.dispose();
    llm.dispose();
    llm.cancel();
    llm.signal().onCancel(callbacks::incrementAndGet);

    assertThat(early.heard).containsExactly("end");
    assertThat(early.code()).isEqualTo(ErrorCode.CLOSED).isEqualTo(Recorder.on(llm).code());
    assertThat(callbacks).hasValue(2);
    assertThat(llm.signal().remaining()).isZero();
    assertThat(new FactCodeRunner(ECHO).run(llm).error()).hasValue(ErrorCode.CLOSED);
    assertThat(clock.waitingTasks()).isZero();
  }

  @Test
  void callerIsReleasedAsSoonAsAListenerThatCancelsHasHeardTheEnd() {
    FactCodeLlm llm = adapter(script().thenCalls(call("a"))).clock(clock).build();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onMessage(Message message) {
            llm.cancel();
          }
        });

    assertThat(
            get(llm.supervise(
                    new HostRunner(llm, ECHO).events().onErrorResumeWith(Flowable.never())))
                .failure())
        .isPresent();
  }

  @Test
  void successRunsNoCancelCallback() {
    FactCodeLlm llm = adapter(script().thenText("ok")).build();
    AtomicInteger callbacks = new AtomicInteger();
    llm.signal().onCancel(callbacks::incrementAndGet);

    assertThat(new FactCodeRunner(ECHO).run(llm).text()).isEqualTo("ok");
    llm.dispose();
    llm.signal().onCancel(callbacks::incrementAndGet);

    assertThat(callbacks).hasValue(0);
  }

  @Test
  void listenerThatThrowsChangesNothing() {
    try (Leaks leaks = new Leaks()) {
      FactCodeLlm llm = adapter(script().thenCalls(call("a")).thenText("ok")).build();
      llm.addListener(
          new InvocationListener() {
            @Override
            public void onMessage(Message message) {
              throw new AssertionError(SECRET);
            }
          });

      assertThat(get(Wiring.RUNNER.start(llm, ECHO)).recorder().messages).hasSize(3);
      assertThat(leaks.logLines)
          .hasSize(3)
          .allMatch(line -> line.contains("AssertionError") && !line.contains(SECRET));
    }
  }

  @Test
  void cancelCallbackThatBlocksDelaysTheCallerOnlyByTheGracePeriod() {
    CompletableFuture<AssistantMessage> reply = new CompletableFuture<>();
    FactCodeLlm llm =
        adapter((model, context, signal) -> reply).executor(Runnable::run).clock(clock).build();
    llm.signal().onCancel(() -> blockIgnoringInterrupts(null));
    var result = new FactCodeRunner(ECHO).start(llm);
    oneThread.execute(llm::cancel);
    waitFor(entered);
    assertThat(reply).isCancelled();
    assertThat(result).isNotDone();

    clock.advance(InvocationExecutor.GRACE);

    assertThat(get(result).error()).hasValue(ErrorCode.CANCELLED);
  }

  @ParameterizedTest
  @EnumSource(Wiring.class)
  void rejectedTaskFailsTheRun(Wiring wiring) {
    RejectedExecutionException full = new RejectedExecutionException(SECRET);
    Executor rejecting =
        task -> {
          throw full;
        };

    Wiring.Ran ran = wiring.run(adapter(script().thenText("ok")).executor(rejecting));

    assertThat(ran.code()).isEqualTo(ErrorCode.RUN_FAILED);
    assertThat(ran.failure()).hasNoCause().hasMessageNotContaining(SECRET);
    await().untilAsserted(() -> assertThat(ran.recorder().causes).containsExactly(full));
  }

  @Test
  void brokenDecoratorFailsARunAndCannotLoseTheDeadline() {
    UnaryOperator<Runnable> broken =
        task -> {
          throw new IllegalStateException();
        };
    assertThat(Wiring.RUNNER.run(adapter(script()).taskDecorator(broken)).code())
        .isEqualTo(ErrorCode.RUN_FAILED);

    Recorder idle = Recorder.on(adapter(script()).taskDecorator(broken).clock(clock).build());
    clock.advance(TIMEOUT);
    assertThat(idle.code()).isEqualTo(ErrorCode.DEADLINE_EXCEEDED);
  }

  @ParameterizedTest
  @EnumSource(names = {"RUNNER", "HOST_DEFAULT", "HOST_SUPERVISED"})
  void transportAndToolsRunOnTheExecutorNotOnTheThreadThatReplies(Wiring wiring) {
    List<String> threads = new CopyOnWriteArrayList<>();
    CompletableFuture<AssistantMessage> first = new CompletableFuture<>();
    CompletionTransport transport =
        (model, context, signal) -> {
          threads.add(Thread.currentThread().getName());
          return first.isDone()
              ? CompletableFuture.completedFuture(AssistantMessage.of("ok"))
              : first;
        };
    var ran =
        wiring.start(
            adapter(transport).executor(oneThread).build(),
            (call, signal) -> done(Map.of("added", threads.add(Thread.currentThread().getName()))));
    await().until(() -> first.getNumberOfDependents() == 1);

    first.complete(calls(call("a")));

    assertThat(get(ran).text()).isEqualTo("ok");
    assertThat(threads).containsExactly("host", "host", "host");
  }

  @Test
  void sharedThreadsAreDaemonsThatInheritNothingAndGrowWhileBlocked() {
    InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    user.set("engineer");
    int count = 4 * Runtime.getRuntime().availableProcessors() + 20;
    CountDownLatch running = new CountDownLatch(count);
    Set<String> seen = ConcurrentHashMap.newKeySet();
    for (int i = 0; i < count; i++) {
      SharedThreads.INSTANCE.execute(() -> {
        seen.add(Thread.currentThread().isDaemon() + " " + user.get());
        running.countDown();
        waitFor(unblock);
      });
    }

    waitFor(running);
    assertThat(seen).containsExactly("true null");
  }
}
