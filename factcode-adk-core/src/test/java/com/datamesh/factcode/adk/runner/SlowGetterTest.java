package com.datamesh.factcode.adk.runner;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.google.adk.tools.FunctionTool;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value's getters are part of its tool, so the end of the invocation interrupts them. */
public class SlowGetterTest {

  public static final class Report {
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch interrupted = new CountDownLatch(1);

    public boolean getReady() {
      started.countDown();
      try {
        return new CountDownLatch(1).await(20, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        interrupted.countDown();
        throw new IllegalStateException(e);
      }
    }
  }

  public record Reports(CompletableFuture<Report> future) {
    public CompletableFuture<Report> load() {
      return future;
    }
  }

  @ParameterizedTest
  @CsvSource({"toolbox,true", "toolbox,false", "executor,true", "executor,false"})
  void getterOfAFuturesValueIsInterrupted(String route, boolean isCompleteOnReturn)
      throws Exception {
    Report report = new Report();
    CompletableFuture<Report> future =
        isCompleteOnReturn ? completedFuture(report) : new CompletableFuture<>();
    Toolbox toolbox = Toolbox.of(List.of(FunctionTool.create(new Reports(future), "load")));
    ToolExecutor own = (_, _) -> future.thenApply(value -> Map.of("report", value));
    FactCodeLlm llm = ToolboxRuns.llmThatCalls(toolbox, "load", "{}");
    CompletableFuture<InvocationResult> result =
        new FactCodeRunner(route.equals("toolbox") ? toolbox : own).start(llm);
    if (!isCompleteOnReturn) {
      await().until(() -> future.getNumberOfDependents() > 0);
      Thread.ofVirtual().start(() -> future.complete(report));
    }
    assertThat(report.started.await(10, TimeUnit.SECONDS)).isTrue();

    llm.cancel();

    assertThat(report.interrupted.await(5, TimeUnit.SECONDS)).isTrue();
    assertThat(result.get().messages().getLast().text()).isEqualTo("OUTCOME_UNKNOWN");
  }
}
