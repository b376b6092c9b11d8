package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.internal.validation.ResultValidator;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.genai.types.FunctionResponse;
import io.reactivex.rxjava3.core.Single;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps of a tool call: one of ADK's executions claims the call, the tool starts, and its value
 * is committed as the call's result.
 *
 * <p>A value is committed as soon as no plugin can change it any more. A cancel then keeps finished
 * results, and never stores a value that a plugin has yet to redact. Depending on the host's
 * wiring, that moment is when the tool answers, when the guard's plugins are done, when ADK emits
 * the value, or when ADK's next request arrives. Each of them leads to {@link #commit}.
 */
public final class ToolCalls {

  private final Invocation invocation;
  private final InvocationExecutor executor;
  private final int maxResultBytes;
  private final ToolEnvironment environment;

  public ToolCalls(Invocation invocation, int maxResultBytes, ToolEnvironment environment) {
    this.invocation = invocation;
    this.executor = invocation.executor();
    this.maxResultBytes = maxResultBytes;
    this.environment = environment;
  }

  ToolEnvironment getEnvironment() {
    return environment;
  }

  /** See {@link ToolLink#tryReserveBytes}. */
  boolean tryReserveBytes(ToolCall call, SerializedResult result) {
    long size = MessageJson.size(ToolResultMessage.success(call, result.json()), Context.MAX_BYTES);
    return result.fitsIn(maxResultBytes)
        && (invocation.tryUpdate(state -> state.tryReserveBytes(call, size))
            || invocation.hasEnded());
  }

  void reportFailure(ToolCall call, String code, Throwable cause) {
    invocation
        .read(state -> state.pendingCall(call), Optional.<PendingCall>empty())
        .ifPresent(pending -> report(pending, code, cause));
  }

  /** Returns the call behind ADK's id, until its result has joined the conversation. */
  public Optional<PendingCall> find(String adkId) {
    return invocation.read(state -> state.exposedCall(adkId), Optional.empty());
  }

  public Optional<PendingCall> find(ToolContext execution) {
    return find(execution.functionCallId().orElse(""));
  }

  /** Returns the call that this execution has claimed. */
  public Optional<PendingCall> claimedBy(ToolContext execution) {
    return find(execution).filter(call -> call.belongsTo(execution));
  }

  /** Returns whether this execution may run the call. Only one execution ever may. */
  public boolean claim(PendingCall call, BaseTool tool, ToolContext execution) {
    return invocation.tryUpdate(_ -> call.claim(tool, execution));
  }

  /** Records that ADK starts a host's own tool. Returns false if the tool must not start. */
  public boolean start(PendingCall call) {
    return invocation.beginHostCall(_ -> call.start());
  }

  /**
   * Runs a tool on the executor, and emits a checked copy of its value. It never emits an error,
   * because RxJava could not deliver the errors of two tools in one batch.
   *
   * <p>If the invocation ends first, {@link PendingCall#finalResult} has already given the call its
   * result. ADK then gets {@code OUTCOME_UNKNOWN}, only so that it goes on to its next request,
   * which fails with the invocation's error.
   *
   * @param isFinal whether no plugin and no callback can change the value afterwards
   */
  public Single<Map<String, Object>> run(
      PendingCall call, Supplier<CompletionStage<Map<String, Object>>> tool, boolean isFinal) {
    return invocation
        .callCancellably(
            _ -> call.start(),
            tool,
            (value, failure) ->
                receive(call, failure == null ? value : failed(call, failure), isFinal),
            call.isAlone())
        .switchIfEmpty(
            Single.fromCallable(() -> Projection.errorValue(ToolResultMessage.OUTCOME_UNKNOWN)));
  }

  /** Reports a tool's exception, and returns the value that the model gets instead. */
  public Map<String, Object> failed(PendingCall call, Throwable cause) {
    report(call, ToolResultMessage.TOOL_FAILED, cause);
    return Projection.errorValue(ToolResultMessage.TOOL_FAILED);
  }

  private void report(PendingCall call, String code, Throwable cause) {
    if (invocation.tryUpdate(_ -> call.reportFailure(cause))) {
      executor.runHost(() -> Diagnostics.toolFailed(call.call().name(), code, cause));
    }
  }

  /** Commits a value that ADK holds, unless it is committed already. Returns why it was refused. */
  @CanIgnoreReturnValue
  public Optional<FactCodeException> commitFromAdk(PendingCall call, Map<String, Object> value) {
    try {
      SerializedResult known = call.written();
      if (known == null || !known.isJsonOf(value)) {
        commit(call, check(call, ResultValidator.replaceCrash(call.tool(), value)));
      } else if (!call.hasResult()) {
        commit(call, known);
      }
      return Optional.empty();
    } catch (FactCodeException refusal) {
      return Optional.of(refusal);
    }
  }

  /** Commits the values of calls that have no result yet. A refusal fails ADK's next request. */
  void commitFromEvent(List<FunctionResponse> responses) {
    for (FunctionResponse response : responses) {
      find(response.id().orElse(""))
          .filter(call -> !call.hasResult())
          .ifPresent(call -> commitFromAdk(call, valueOf(response)));
    }
  }

  /** Commits all values, so that a refused one costs no other call its result, and then throws. */
  void commitFromRequest(List<FunctionResponse> responses) {
    List<FactCodeException> refusals = new ArrayList<>();
    for (FunctionResponse response : responses) {
      find(response.id().orElse(""))
          .flatMap(call -> commitFromAdk(call, valueOf(response)))
          .ifPresent(refusals::add);
    }
    if (!refusals.isEmpty()) {
      throw refusals.getFirst();
    }
  }

  /** Takes a tool's value on the thread that completes its stage, and returns ADK's copy. */
  private Map<String, Object> receive(
      PendingCall call, @Nullable Map<String, Object> value, boolean isFinal) {
    try {
      SerializedResult checked = check(call, value);
      call.setWritten(checked);
      if (isFinal) {
        commit(call, checked);
      }
      return checked.mutableCopy();
    } catch (Throwable failure) { // A refusal, or an Error from one of the value's getters.
      return Projection.errorValue(invocation.fail(failure).code().name());
    }
  }

  /** Checks a value, which runs its getters. A refusal is committed as the result, and thrown. */
  private SerializedResult check(PendingCall call, @Nullable Map<String, Object> value) {
    try {
      return executor.callHost(() ->
          invocation.callInterruptibly(
              () -> ResultValidator.check(call.call(), value, environment, maxResultBytes)));
    } catch (FactCodeException refusal) {
      ToolResultMessage result = ToolResultMessage.error(call.call(), refusal.code().name());
      invocation.update(_ -> call.finish(result, null));
      throw refusal;
    }
  }

  private void commit(PendingCall call, SerializedResult checked) {
    ToolResultMessage result = ToolResultMessage.ofJson(call.call(), checked.json());
    invocation.update(_ -> call.finish(result, checked));
  }

  private static Map<String, Object> valueOf(FunctionResponse response) {
    return response.response().orElse(Map.of());
  }
}
