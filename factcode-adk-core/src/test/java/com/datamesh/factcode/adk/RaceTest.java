package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.AssistantMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A reply, the deadline, cancel and dispose, all let loose at once. */
class RaceTest {

  private static final int ROUNDS = Integer.getInteger("race.rounds", 3000);

  private final ExecutorService racers = Executors.newFixedThreadPool(4);
  private final Random random = new Random(1);

  @AfterEach
  void stop() {
    racers.shutdownNow();
  }

  @Test
  @org.junit.jupiter.api.Timeout(900)
  void everyRoundHasOneOutcome() throws Exception {
    List<Wiring> wirings = List.of(Wiring.values());
    Map<String, Integer> outcomes = new TreeMap<>();
    try (Leaks leaks = new Leaks()) {
      for (int round = 0; round < ROUNDS; round++) {
        outcomes.merge(String.valueOf(race(wirings.get(round % wirings.size()))), 1, Integer::sum);
        assertThat(leaks.undeliverable).isEmpty();
        assertThat(leaks.logLines).noneMatch(line -> line.contains(SECRET));
        leaks.logLines.clear();
        leaks.spans.reset();
      }
    }
    System.out.println("Outcomes of " + ROUNDS + " races: " + outcomes);
    assertThat(outcomes.keySet())
        .isSubsetOf("null", "TRANSPORT_FAILED", "DEADLINE_EXCEEDED", "CANCELLED", "CLOSED")
        .hasSizeGreaterThan(1);
  }

  private ErrorCode race(Wiring wiring) throws Exception {
    FakeClock clock = new FakeClock();
    CompletableFuture<AssistantMessage> reply = new CompletableFuture<>();
    CountDownLatch called = new CountDownLatch(1);
    CompletionTransport transport =
        (model, context, signal) -> {
          called.countDown();
          return context.messages().size() == 1
              ? reply
              : CompletableFuture.completedFuture(AssistantMessage.of("ok"));
        };
    Executor executor = random.nextBoolean() ? Runnable::run : SharedThreads.INSTANCE;
    FactCodeLlm llm = adapter(transport).executor(executor).clock(clock).build();
    AtomicInteger cancelCallbacks = new AtomicInteger();
    llm.signal()
        .onCancel(() -> {
          cancelCallbacks.incrementAndGet();
          throw new IllegalStateException(SECRET);
        });
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            throw new AssertionError(SECRET);
          }
        });
    AtomicInteger toolRuns = new AtomicInteger();
    var future = wiring.start(llm, (call, signal) -> done(Map.of("n", toolRuns.incrementAndGet())));
    if (random.nextInt(4) > 0) {
      waitFor(called);
    }

    List<Runnable> replies =
        List.of(
            () -> reply.complete(AssistantMessage.of("ok")),
            () -> reply.complete(calls(call("a"), call("b"))),
            () -> reply.completeExceptionally(new IOException(SECRET)));
    List<Runnable> moves =
        List.of(
            replies.get(random.nextInt(3)),
            () -> clock.advance(Duration.ofSeconds(60)),
            llm::cancel,
            llm::dispose);
    CyclicBarrier start = new CyclicBarrier(moves.size());
    List<Callable<Void>> tasks = new ArrayList<>();
    for (Runnable move : moves) {
      int spins = random.nextInt(4) * random.nextInt(2000);
      tasks.add(() -> {
        start.await();
        for (int i = 0; i < spins; i++) {
          Thread.onSpinWait();
        }
        move.run();
        return null;
      });
    }
    racers.invokeAll(tasks).forEach(Fixtures::get);

    Wiring.Ran ran = get(future);
    assertThat(ran.code()).isEqualTo(ran.recorder().code());
    assertThat(ran.recorder().heard).containsOnlyOnce("end").endsWith("end");
    assertThat(ran.recorder().messages).isEqualTo(ran.messages());
    assertThat(ran.recorder().ended).containsExactlyInAnyOrderElementsOf(ran.recorder().started);
    assertThat(cancelCallbacks).hasValue(ran.code() == null ? 0 : 1);
    assertThat(resultTexts(ran.messages()).stream().filter(text -> !text.equals("NOT_RUN")).count())
        .isGreaterThanOrEqualTo(toolRuns.get());
    return ran.code();
  }
}
