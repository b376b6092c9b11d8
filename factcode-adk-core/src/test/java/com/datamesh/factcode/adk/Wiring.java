package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.google.adk.agents.RunConfig.ToolExecutionMode;
import com.google.adk.events.Event;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** The ways to run an adapter: our runner, and a host's in each of ADK's tool execution modes. */
enum Wiring {
  RUNNER(null),
  RUNNER_WITH_PLUGIN(null),
  HOST_DEFAULT(ToolExecutionMode.NONE),
  HOST_SEQUENTIAL(ToolExecutionMode.SEQUENTIAL),
  HOST_PARALLEL(ToolExecutionMode.PARALLEL),
  HOST_PARALLEL_SUBSCRIBE(ToolExecutionMode.PARALLEL_SUBSCRIBE),
  HOST_SUPERVISED(ToolExecutionMode.NONE);

  /** What the caller got, and what a listener heard. */
  record Ran(FactCodeException failure, String text, List<Event> events, Recorder recorder) {
    ErrorCode code() {
      return failure == null ? null : failure.code();
    }

    Outcome outcome() {
      return Fixtures.get(recorder.outcome);
    }

    List<Message> messages() {
      return outcome().messages();
    }
  }

  private final ToolExecutionMode mode;

  Wiring(ToolExecutionMode mode) {
    this.mode = mode;
  }

  Ran run(FactCodeLlm.Builder llm) {
    return run(llm, Fixtures.ECHO);
  }

  Ran run(FactCodeLlm.Builder llm, ToolExecutor tools) {
    return Fixtures.get(start(llm.build(), tools));
  }

  CompletableFuture<Ran> start(FactCodeLlm llm, ToolExecutor tools) {
    Recorder recorder = Recorder.on(llm);
    List<Event> events = new CopyOnWriteArrayList<>();
    CompletableFuture<String> text;
    if (isOurs()) {
      text = runner(tools, this == RUNNER_WITH_PLUGIN).start(llm).thenApply(InvocationResult::text);
    } else {
      Flowable<Event> run = new HostRunner(llm, tools).mode(mode).events().doOnNext(events::add);
      CompletableFuture<?> end =
          this == HOST_SUPERVISED
              ? llm.supervise(run).thenCompose(Wiring::failOn)
              : subscribeRestoringContext(run);
      text = end.thenApply(ended -> events.get(events.size() - 1).stringifyContent());
    }
    return text.handle((answer, thrown) ->
        new Ran(
            thrown == null ? null : (FactCodeException) thrown.getCause(),
            answer,
            events,
            recorder));
  }

  boolean isOurs() {
    return mode == null;
  }

  /** Its plugin changes nothing, and answers for a tool's value on another thread. */
  static FactCodeRunner runner(ToolExecutor tools, boolean plugin) {
    Plugin asynchronous =
        new BasePlugin("asynchronous") {
          @Override
          public Maybe<Map<String, Object>> afterToolCallback(
              BaseTool tool,
              Map<String, Object> arguments,
              ToolContext context,
              Map<String, Object> result) {
            return Maybe.fromCompletionStage(
                CompletableFuture.supplyAsync(() -> result, SharedThreads.INSTANCE));
          }
        };
    return new FactCodeRunner(tools, plugin ? List.of(asynchronous) : List.of());
  }

  private static CompletableFuture<Outcome> failOn(Outcome outcome) {
    return outcome.failure().isPresent()
        ? CompletableFuture.failedFuture(outcome.failure().get())
        : CompletableFuture.completedFuture(outcome);
  }

  // ADK leaves its OpenTelemetry context on the thread that subscribes.
  @SuppressWarnings("MustBeClosedChecker")
  static CompletableFuture<?> subscribeRestoringContext(Flowable<Event> run) {
    io.opentelemetry.context.Context before = io.opentelemetry.context.Context.current();
    CompletableFuture<?> end = run.toList().toCompletionStage().toCompletableFuture();
    var _ = before.makeCurrent();
    return end;
  }
}
