package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import jdk.management.VirtualThreadSchedulerMXBean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The default executor. Some of these tests occupy every carrier thread of the JVM. */
@Isolated
class VirtualThreadsTest {

  private static final int CARRIER_COUNT =
      ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class).getParallelism();

  private volatile boolean spinning = true;

  @AfterEach
  void stopSpinning() {
    spinning = false;
  }

  @Test
  void transportAndToolsRunOnVirtualThreads() {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    ScriptedTransport script = script().thenCalls(call("a"), call("b")).thenText("ok");
    CompletionTransport transport =
        (model, context, signal) -> {
          threads.add(Thread.currentThread());
          return script.complete(model, context, signal);
        };

    new FactCodeRunner((_, _) -> done(Map.of("added", threads.add(Thread.currentThread()))))
        .run(adapter(transport).build());

    assertThat(threads).hasSize(4).allMatch(Thread::isVirtual);
  }

  @ParameterizedTest
  @EnumSource(names = {"CANCELLED", "DEADLINE_EXCEEDED"})
  void callerIsReleasedWhileToolsOccupyEveryCarrier(ErrorCode code) {
    CountDownLatch allSpinning = new CountDownLatch(CARRIER_COUNT);
    FactCodeRunner runner =
        new FactCodeRunner((_, _) -> {
          allSpinning.countDown();
          while (spinning) {
            Thread.onSpinWait();
          }
          return done(Map.of());
        });
    // Class loading must not use up the timeout.
    new FactCodeRunner(Fixtures.ECHO)
        .run(adapter(script().thenCalls(call("a")).thenText("ok")).build());
    Limits limits =
        Limits.defaults().withTimeout(Duration.ofSeconds(code == ErrorCode.CANCELLED ? 60 : 2));
    List<FactCodeLlm> adapters =
        Stream.generate(() -> adapter(script().thenCalls(call("a"))).limits(limits).build())
            .limit(CARRIER_COUNT)
            .toList();
    List<CompletableFuture<InvocationResult>> running =
        adapters.stream().map(runner::start).toList();
    waitFor(allSpinning);
    FactCodeLlm queuedAdapter = adapter(script().thenText("ok")).limits(limits).build();
    CompletableFuture<InvocationResult> queued = runner.start(queuedAdapter);

    if (code == ErrorCode.CANCELLED) {
      adapters.forEach(FactCodeLlm::cancel);
      queuedAdapter.cancel();
    }

    assertThat(get(queued).error()).hasValue(code);
    for (CompletableFuture<InvocationResult> result : running) {
      assertThat(get(result).error()).hasValue(code);
      assertThat(resultTexts(get(result).messages()))
          .containsExactly(ToolResultMessage.OUTCOME_UNKNOWN);
    }
  }
}
