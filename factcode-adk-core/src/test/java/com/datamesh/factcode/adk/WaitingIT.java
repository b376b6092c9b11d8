package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.usedHeap;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What invocations cost while they wait for an asynchronous transport. */
class WaitingIT {

  private static final int INVOCATIONS = 10_000;

  @Test
  void waitingInvocationsHoldNoThreadAndLittleHeap() {
    CountDownLatch waiting = new CountDownLatch(INVOCATIONS);
    Queue<CompletableFuture<AssistantMessage>> replies = new ConcurrentLinkedQueue<>();
    CompletionTransport transport =
        (model, context, signal) -> {
          if (context.messages().size() == 1) {
            return CompletableFuture.completedFuture(calls(call("a")));
          }
          CompletableFuture<AssistantMessage> reply = new CompletableFuture<>();
          replies.add(reply);
          waiting.countDown();
          return reply;
        };
    FactCodeRunner runner = new FactCodeRunner(ECHO);
    runner.run(adapter(script().thenText("loads the classes")).build());
    long heapBefore = usedHeap();

    List<CompletableFuture<InvocationResult>> results =
        Stream.generate(() -> runner.start(adapter(transport).build())).limit(INVOCATIONS).toList();
    waitFor(waiting);

    long bytesEach = (usedHeap() - heapBefore) / INVOCATIONS;
    await().until(() -> Thread.activeCount() < 60); // Those that started them end when idle.
    System.out.printf("%d waiting invocations: %d bytes each%n", INVOCATIONS, bytesEach);
    replies.forEach(reply -> reply.complete(AssistantMessage.of("ok")));
    assertThat(results).allMatch(result -> get(result).text().equals("ok"));
    assertThat(bytesEach).isLessThanOrEqualTo(20 * 1024);
  }
}
