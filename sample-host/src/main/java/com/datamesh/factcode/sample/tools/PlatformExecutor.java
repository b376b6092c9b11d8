package com.datamesh.factcode.sample.tools;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.stereotype.Component;

/**
 * Stands between the model and the tools. It audits each call, and runs it with a timeout. The
 * toolbox checks the arguments, and method security checks the permission.
 *
 * <p>Neither a cancel nor the timeout interrupts a tool, because an interrupt would close an H2
 * file for everyone. So a tool that has started may finish, and the audit gets its real outcome.
 */
@Component
public class PlatformExecutor implements AutoCloseable {

  private static final String TIMEOUT = "TIMEOUT";

  /** The toolbox gives these errors for a tool that did finish. */
  private static final Set<String> FINISHED =
      Set.of(ErrorCode.TOOL_RESULT_TOO_LARGE.name(), ErrorCode.INVALID_TOOL_RESULT.name());

  private final Toolbox dryRuns;
  private final AuditTrail audit;
  private final Duration timeout;
  private final ThreadPoolTaskExecutor threads = new ThreadPoolTaskExecutor();

  PlatformExecutor(
      ToolboxFactory toolboxes,
      DryRuns dryRuns,
      AuditTrail audit,
      @Value("${sample.tool-timeout}") @DurationUnit(ChronoUnit.SECONDS) Duration timeout) {
    this.dryRuns = toolboxes.create(dryRuns);
    this.audit = audit;
    this.timeout = timeout;
    threads.setQueueCapacity(0); // A tool that hangs must not make the others wait.
    threads.setTaskDecorator(new ContextPropagatingTaskDecorator());
    // This also lets open questions start tools during a shutdown, until close() is called.
    threads.setWaitForTasksToCompleteOnShutdown(true);
    threads.setAwaitTerminationMillis(timeout.toMillis());
    threads.setDaemon(true);
    threads.initialize();
  }

  public boolean needsApproval(ToolCall call) {
    return dryRuns.definitions().stream().anyMatch(tool -> tool.name().equals(call.name()));
  }

  /** Returns an executor that runs {@code tools} with the timeout, and writes no audit rows. */
  public ToolExecutor withTimeout(Toolbox tools) {
    return (call, signal) ->
        CompletableFuture.supplyAsync(() -> tools.execute(call, signal), threads)
            .thenCompose(stage -> stage)
            .completeOnTimeout(
                ToolResultMessage.errorValue(TIMEOUT), timeout.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Returns an executor that runs {@code tools} for {@code caller}, with audit and timeout. */
  public ToolExecutor actingFor(Caller caller, Toolbox tools) {
    return new ToolExecutor() {
      @Override
      public Optional<Map<String, Object>> refusal(ToolCall call, CancellationSignal signal) {
        Optional<Map<String, Object>> refusal =
            tools.refusal(call, signal).or(() -> failedDryRun(call, signal));
        refusal.ifPresent(
            error -> audit.ended(audit.started(caller, call), outcomeOf(call, error)));
        return refusal;
      }

      @Override
      public CompletionStage<Map<String, Object>> execute(
          ToolCall call, CancellationSignal signal) {
        return threads.submitCompletable(() -> runAudited(tools, call, signal, caller));
      }
    };
  }

  private Optional<Map<String, Object>> failedDryRun(ToolCall call, CancellationSignal signal) {
    return Optional.of(call)
        .filter(this::needsApproval)
        .map(each -> dryRuns.execute(each, signal).toCompletableFuture().join())
        .filter(value -> ToolResultMessage.of(call, value).isError());
  }

  private Map<String, Object> runAudited(
      Toolbox tools, ToolCall call, CancellationSignal signal, Caller caller)
      throws ExecutionException, InterruptedException {
    long auditId = audit.started(caller, call);
    String outcome = ToolResultMessage.TOOL_FAILED;
    try {
      Map<String, Object> value =
          !signal.isCancelled()
              ? runWithTimeout(
                  call, () -> caller.runAsCurrent(() -> tools.execute(call, signal)), auditId)
              : ToolResultMessage.errorValue(ToolResultMessage.NOT_RUN);
      outcome = outcomeOf(call, value);
      return value;
    } finally {
      audit.ended(auditId, outcome);
    }
  }

  private Map<String, Object> runWithTimeout(
      ToolCall call, Supplier<CompletionStage<Map<String, Object>>> tool, long auditId)
      throws ExecutionException, InterruptedException {
    var result = CompletableFuture.supplyAsync(tool, threads).thenCompose(stage -> stage);
    try {
      return result.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException stillRunning) {
      var _ =
          result.thenAccept(value -> {
            if (outcomeOf(call, value).equals("OK")) {
              audit.ended(auditId, "OK_AFTER_TIMEOUT");
            }
          });
      return ToolResultMessage.errorValue(TIMEOUT);
    }
  }

  private static String outcomeOf(ToolCall call, Map<String, Object> value) {
    return ToolResultMessage.of(call, value)
        .errorCode()
        .filter(code -> !FINISHED.contains(code))
        .orElse("OK");
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
