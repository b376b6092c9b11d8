package com.datamesh.factcode.adk.autoconfigure;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.autoconfigure.internal.InvocationLabels;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Records a timer and a span for one invocation, for each of its model calls and for each of its
 * tools. The meters do not have OpenTelemetry's conventional names, because Spring AI registers
 * those names with other tags.
 */
final class InvocationObserver implements InvocationListener {

  private static final String TOOL_BUDGET = "factcode.adk.tool_budget";

  private final ObservationRegistry registry;
  private final @Nullable UsageMeters meters;
  private final Model model;
  private final InvocationLabels labels = InvocationLabels.getCurrent();
  private final ObservedOperation invocation;
  private final Map<String, ObservedOperation> tools = new ConcurrentHashMap<>();
  private volatile @Nullable ObservedOperation modelCall;

  InvocationObserver(ObservationRegistry registry, @Nullable UsageMeters meters, Model model) {
    this.registry = registry;
    this.meters = meters;
    this.model = model;
    invocation =
        new ObservedOperation(
            registry, "factcode.adk.invocation", "invoke_agent", labels.agentName(), model, labels);
  }

  /** Builds the adapter inside the invocation's observation, which the adapter's tasks inherit. */
  FactCodeLlm start(Supplier<FactCodeLlm> build) {
    try {
      return invocation.tag(TOOL_BUDGET, "none").start(null).scoped(build);
    } catch (FactCodeException refusal) {
      invocation.stop(refusal);
      throw refusal;
    }
  }

  CompletionTransport around(CompletionTransport transport) {
    requireNonNull(transport, "transport");
    return (pinnedModel, context, signal) ->
        requireNonNullElse(modelCall, invocation)
            .scoped(() -> transport.complete(pinnedModel, context, signal));
  }

  Map<String, String> getTraceHeaders() {
    return requireNonNullElse(modelCall, invocation).getTraceHeaders();
  }

  Runnable aroundTool(ToolCall call, Runnable tool) {
    return () -> tools.getOrDefault(call.id(), invocation).scoped(tool);
  }

  @Override
  public void onModelCall() {
    stopModelCall(
        null); // A call is still open if the transport tries again after a billed request.
    modelCall =
        new ObservedOperation(
                registry,
                "factcode.adk.model.call",
                ObservedOperation.CHAT,
                model.id(),
                model,
                labels)
            .start(invocation);
  }

  @Override
  public void onUsage(Usage usage) {
    ObservedOperation call = modelCall;
    if (call != null) {
      call.recordUsage(usage);
    }
    if (meters != null) {
      meters.countTokens(model, labels.agentName(), usage);
    }
  }

  @Override
  public void onReply(AssistantMessage reply) {
    ObservedOperation call = modelCall;
    if (call != null) {
      call.recordStopReason(reply.stopReason());
    }
    // After a reply that reports a failure, onEnd stops the call with the error's code.
    if (!reply.stopReason().isFailure()) {
      stopModelCall(null);
    }
  }

  @Override
  public void onToolStart(ToolCall call) {
    ObservedOperation tool =
        new ObservedOperation(
            registry, "factcode.adk.tool.call", "execute_tool", call.name(), model, labels);
    tools.put(
        call.id(),
        tool.tag("gen_ai.tool.name", call.name())
            .attribute("gen_ai.tool.call.id", call.id())
            .start(invocation));
  }

  @Override
  public void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {
    ObservedOperation tool = requireNonNull(tools.remove(call.id()));
    result.errorCode().ifPresent(tool::recordToolError);
    tool.stop(null);
  }

  @Override
  public void onEnd(Outcome outcome, @Nullable Throwable cause) {
    FactCodeException failure = outcome.failure().orElse(null);
    stopModelCall(failure);
    invocation.recordUsage(outcome.usage());
    invocation.recordStopReason(outcome.stopReason());
    invocation
        .tag(TOOL_BUDGET, outcome.toolBudgetSpent() ? "spent" : "none")
        .attribute("factcode.adk.model_calls", outcome.modelCalls())
        .attribute("factcode.adk.tool_calls", outcome.toolCalls())
        .stop(failure);
    if (meters != null) {
      meters.recordEnd(model, labels.agentName(), outcome);
    }
  }

  private void stopModelCall(@Nullable FactCodeException failure) {
    ObservedOperation call = modelCall;
    if (call != null) {
      modelCall = null;
      call.stop(failure);
    }
  }
}
