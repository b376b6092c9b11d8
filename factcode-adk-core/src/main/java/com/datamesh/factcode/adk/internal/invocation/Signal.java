package com.datamesh.factcode.adk.internal.invocation;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a transport or a tool gets of its invocation. It is an object of its own, so that host code
 * that synchronizes on the signal does not take the invocation's lock.
 */
public final class Signal implements CancellationSignal, ToolLink {
  private final ToolCalls toolCalls;

  private final Invocation invocation;

  private final Supplier<Map<String, String>> traceHeaders;

  public Signal(
      Invocation invocation, ToolCalls toolCalls, Supplier<Map<String, String>> traceHeaders) {
    this.traceHeaders = traceHeaders;
    this.toolCalls = toolCalls;
    this.invocation = invocation;
  }

  @Override
  public boolean isCancelled() {
    return invocation.hasFailed();
  }

  @Override
  public void onCancel(Runnable callback) {
    invocation.onCancel(requireNonNull(callback, "callback"));
  }

  @Override
  public Duration remaining() {
    return invocation.remaining();
  }

  @Override
  public int remainingToolCalls() {
    return invocation.read(InvocationState::remainingToolCalls, 0);
  }

  @Override
  public int remainingModelCalls() {
    return invocation.read(InvocationState::remainingModelCalls, 0);
  }

  @Override
  public boolean tryAgain(@Nullable Usage billed) {
    return invocation.tryUpdate(state -> state.tryAgain(billed));
  }

  @Override
  public void reportWithheld(int messages) {
    invocation.update(state -> state.setWithheldMessages(messages));
  }

  /** Returns a reference for the transport's use, which the invocation drops when it ends. */
  public AtomicReference<@Nullable Object> getTransportCache() {
    return invocation.read(InvocationState::getTransportCache, new AtomicReference<>());
  }

  @Override
  public Executor executor() {
    return invocation.executor();
  }

  @Override
  public Executor sideThreads() {
    return task -> SharedThreads.INSTANCE.execute(() -> invocation.executor().runHost(task));
  }

  @Override
  public Map<String, String> traceHeaders() {
    return traceHeaders.get();
  }

  @Override
  public ToolLink toolLink() {
    return this;
  }

  @Override
  public ToolEnvironment getEnvironment() {
    return toolCalls.getEnvironment();
  }

  @Override
  public boolean tryReserveBytes(ToolCall call, SerializedResult result) {
    return toolCalls.tryReserveBytes(call, result);
  }

  @Override
  public void reportFailure(ToolCall call, String code, Throwable cause) {
    toolCalls.reportFailure(call, code, cause);
  }

  @Override
  public void beginConnectionWait(ToolCall call) {
    invocation.update(state -> state.pendingCall(call).ifPresent(PendingCall::beginConnectionWait));
  }

  @Override
  public boolean endConnectionWait(ToolCall call) {
    invocation.update(state -> state.pendingCall(call).ifPresent(PendingCall::endConnectionWait));
    return !invocation.hasFailed();
  }

  @Override
  public <T> T callInterruptibly(Supplier<T> code) {
    return invocation.callInterruptibly(code);
  }
}
