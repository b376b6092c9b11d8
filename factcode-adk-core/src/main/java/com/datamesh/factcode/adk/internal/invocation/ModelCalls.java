package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.validation.RequestValidator;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.Usage;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.tools.BaseTool;
import com.google.genai.types.Content;
import com.google.genai.types.FunctionResponse;
import io.reactivex.rxjava3.core.Single;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The steps of a model call, from ADK's request to ADK's response. */
public final class ModelCalls {

  /** What the transport gave: a reply, a failure, or by mistake neither. */
  private record Answer(@Nullable AssistantMessage reply, @Nullable Throwable failure) {}

  private final Invocation invocation;
  private final ToolCalls toolCalls;
  private final Approvals approvals;
  private final Model model;
  private final CancellationSignal signal;
  private final IgnoredSettings ignoredSettings;

  public ModelCalls(
      Invocation invocation,
      ToolCalls toolCalls,
      Approvals approvals,
      Model model,
      CancellationSignal signal) {
    this.invocation = invocation;
    this.toolCalls = toolCalls;
    this.approvals = approvals;
    this.model = model;
    this.signal = signal;
    this.ignoredSettings = new IgnoredSettings(invocation.executor());
  }

  /** Makes one model call on subscription. Any failure ends the invocation. */
  public Single<LlmResponse> call(LlmRequest request, boolean stream) {
    return Single.defer(() -> start(request, stream))
        .onErrorResumeNext(error -> Single.error(invocation.fail(error)));
  }

  private Single<LlmResponse> start(LlmRequest request, boolean stream) {
    InvocationState.NextCall next = invocation.advance(InvocationState::beginModelCall);
    List<FunctionResponse> results =
        RequestValidator.check(request, stream, next.contents(), next.toolNames());
    toolCalls.commitFromRequest(results);
    if (approvals.hasCallsToRun()) {
      return respondWithApprovedCalls(request.tools());
    }
    Context context = invocation.advance(state -> state.nextContext(request.contents()));
    ignoredSettings.logOnce(request, context.systemPrompt());
    return awaitAnswer(
            InvocationState::countTransportCall,
            () -> next.transport().complete(model, context, signal))
        .map(answer -> receive(answer, context))
        .map(reply -> respond(reply, request.tools()));
  }

  private Single<Answer> awaitAnswer(
      Consumer<InvocationState> recordStart, Supplier<CompletionStage<AssistantMessage>> code) {
    return invocation
        .callCancellably(recordStart, code, Answer::new, /* alone= */ true)
        .switchIfEmpty(Single.error(invocation::whyEnded));
  }

  /** Counts the tokens, and returns the transport's reply to this context. */
  private AssistantMessage receive(Answer answer, Context context) {
    if (answer.failure() != null) {
      throw transportFailed(answer.failure());
    }
    if (answer.reply() == null) {
      throw new FactCodeException(ErrorCode.INVALID_RESPONSE, "the transport's reply is null.");
    }
    AssistantMessage reply = context.trimMetadata().recordOn(answer.reply(), context);
    invocation.update(state -> state.countReply(reply));
    if (reply.stopReason().isFailure()) {
      Object detail = reply.member("errorMessage").orElse(reply.stopReason().jsonName());
      throw transportFailed(new IllegalStateException(detail.toString()));
    }
    return reply;
  }

  /** Checks the reply, adds it to the conversation, and returns what ADK may see of it. */
  private LlmResponse respond(AssistantMessage reply, Map<String, BaseTool> tools) {
    InvocationState.CheckedReply checked = invocation.advance(state -> state.check(reply));
    Optional<AssistantMessage> paused = approvals.findPausedReply(checked);
    Content content =
        invocation.advance(
            state -> paused.map(state::pause).orElseGet(() -> state.accept(checked, tools)));
    // Without a supervisor we may never learn that ADK's run is complete, so end it here.
    if ((paused.isPresent() || reply.toolCalls().isEmpty()) && !invocation.isSupervised()) {
      invocation.finish();
    }
    if (invocation.hasFailed()) {
      throw invocation.whyEnded(); // A listener has cancelled on hearing of the reply.
    }
    return Projection.response(
        content, reply.stopReason(), reply.usage().orElse(Usage.ZERO), model);
  }

  /** Calls no transport. The empty host call only moves ADK, and so the tools, to the executor. */
  private Single<LlmResponse> respondWithApprovedCalls(Map<String, BaseTool> tools) {
    return awaitAnswer(_ -> {}, () -> CompletableFuture.completedFuture(null))
        .map(_ -> invocation.advance(state -> state.exposeApprovedCalls(tools)))
        .map(calls -> Projection.response(calls, StopReason.TOOL_USE, Usage.ZERO, model));
  }

  private FactCodeException transportFailed(Throwable cause) {
    TransportException typed = TransportException.in(cause).orElse(null);
    if (typed != null) {
      invocation.update(state -> state.countFailure(typed.usage()));
    }
    invocation.requireRunning(); // If the transport ran out of time, the deadline is the error.
    return invocation.fail(Errors.transportFailed(typed), cause);
  }
}
