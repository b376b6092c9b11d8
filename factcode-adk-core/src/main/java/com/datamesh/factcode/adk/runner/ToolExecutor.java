package com.datamesh.factcode.adk.runner;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.message.ToolCall;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;

/** Runs the host's tools. Validation, permission, timeout and audit are its job. */
@FunctionalInterface
public interface ToolExecutor {

  /**
   * Runs one call.
   *
   * <p>This runs on the invocation's executor, under no lock, and may block. The calls of one batch
   * run concurrently. If the invocation ends first, a blocked thread is interrupted and the stage
   * is cancelled. So return a {@code copy()} of a future that others share.
   *
   * @param call the provider's call, with the arguments as plugins left them
   * @return a JSON object, or {@code {"error": "STABLE_CODE"}} to tell the model of a failure.
   *     Throwing or failing the stage gives {@code {"error": "TOOL_FAILED"}}.
   */
  CompletionStage<Map<String, Object>> execute(ToolCall call, CancellationSignal signal);

  /**
   * Returns the error for a call that would be refused before it runs, so that nobody is asked to
   * approve that call. It must run no tool.
   *
   * <p>Only a runner with {@link FactCodeRunner#pausingBefore} asks this, before its predicate. A
   * refused call gets the error as its result, and is not passed to {@link #execute}. An executor
   * that wraps a {@link Toolbox} should pass the question on.
   */
  default Optional<Map<String, Object>> refusal(ToolCall call, CancellationSignal signal) {
    return Optional.empty();
  }
}
