package com.datamesh.factcode.adk.runner;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.message.ToolCall;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Spares the user the approval of a call that the executor refuses. One instance serves one
 * invocation.
 *
 * <p>The refusal is kept and becomes the call's result. If the call were checked again, it might
 * pass, for example after a plugin has changed it. It would then run without approval.
 */
final class Refusals implements ToolExecutor {
  private final ToolExecutor tools;
  private final Map<String, Optional<Map<String, Object>>> byCallId = new ConcurrentHashMap<>();

  Refusals(ToolExecutor tools) {
    this.tools = tools;
  }

  @Override
  public Optional<Map<String, Object>> refusal(ToolCall call, CancellationSignal signal) {
    Optional<Map<String, Object>> refusal = tools.refusal(call, signal);
    byCallId.put(call.id(), refusal); // A later reply may use the same id again.
    return refusal;
  }

  @Override
  public CompletionStage<Map<String, Object>> execute(ToolCall call, CancellationSignal signal) {
    Optional<Map<String, Object>> refusal = byCallId.getOrDefault(call.id(), Optional.empty());
    return refusal.isPresent() ? completedFuture(refusal.get()) : tools.execute(call, signal);
  }
}
