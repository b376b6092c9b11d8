package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cancel without a free carrier thread, and a shutdown during a turn's last write. */
class AssistantThreadsTest extends AssistantTestBase {

  @Override
  String getJdbcUrl() {
    return "jdbc:h2:mem:assistant-threads;DB_CLOSE_DELAY=-1";
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancelsWhileEveryCarrierIsOccupied(boolean fromOtherInstance) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    InvocationListener listener =
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            ended.countDown();
          }
        };
    local = first.assistant.mutate().addListener(listener).build().getConversation(owner, "c1");
    var turn = startHeldTurn("Hello", "model 1 Hello");
    Thread canceller =
        Thread.ofPlatform().unstarted((fromOtherInstance ? remote : local)::cancelTurn);
    try {
      occupyCarriersUntil(ended);

      canceller.start();

      assertThat(ended.await(15, TimeUnit.SECONDS)).isTrue();
    } finally {
      ended.countDown();
    }
    canceller.join();
    assertThat(turn.join().error()).hasValue("CANCELLED");
  }

  private static void occupyCarriersUntil(CountDownLatch release) throws InterruptedException {
    int carrierCount = Runtime.getRuntime().availableProcessors();
    CountDownLatch allSpinning = new CountDownLatch(carrierCount);
    for (int i = 0; i < carrierCount; i++) {
      Thread.startVirtualThread(() -> {
        allSpinning.countDown();
        while (release.getCount() > 0) {
          Thread.onSpinWait();
        }
      });
    }
    allSpinning.await();
  }

  @Test
  void shutdownWaitsForLastWrite() throws InterruptedException {
    CompletableFuture<TurnResult> turn = startHeldTurn("Hello", "model 1 Hello");
    checkpoints.hold("commit");
    first.dataSource.interceptor = checkpoints::pass;

    Thread shutdown = Thread.ofPlatform().start(first::close);
    checkpoints.awaitArrival("commit");
    await().until(() -> !shutdown.isAlive() || isClosingStore(shutdown));
    boolean poolClosedBeforeCommit = first.pool.isClosed();
    checkpoints.release("commit");
    shutdown.join();

    assertThat(poolClosedBeforeCommit).isFalse();

    assertThat(turn.join().error()).hasValue("CANCELLED");
    assertThat(remote.loadRecentTurns(1).getFirst().error()).hasValue("CANCELLED");
  }

  private static boolean isClosingStore(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(ConversationStore.class.getName()));
  }
}
