package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.internal.concurrent.Deadline;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.validation.ReplyValidator;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.google.adk.tools.BaseTool;
import com.google.genai.types.Content;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Everything that an open invocation retains, and the changes that its run makes. The {@link
 * Invocation}'s lock guards it, and the invocation drops it at the end.
 *
 * <pre>
 * READY → CALLING ⇄ TOOLS
 *            ↓
 *    ANSWERED or PAUSED
 * </pre>
 */
final class InvocationState {

  private enum Phase {
    /** ADK has made no request yet. */
    READY,
    /** A model call is under way, from ADK's request to the reply. */
    CALLING,
    /** ADK has been shown calls, and has not come back with their results. */
    TOOLS,
    /** ADK has the final reply. Its plugins may still be working on that reply. */
    ANSWERED,
    /** As ANSWERED, but the reply has calls that wait for approval. ADK was not shown them. */
    PAUSED
  }

  /** What one model call works from. None of it changes while ADK's request is checked. */
  record NextCall(List<Content> contents, Set<String> toolNames, CompletionTransport transport) {}

  /** A reply that has passed every check, and the predicate that can still pause before it. */
  record CheckedReply(
      AssistantMessage reply,
      long size,
      Predicate<ToolCall> pausesBefore,
      Function<ToolCall, Optional<Map<String, Object>>> refusalCheck) {}

  /** The calls of the context's paused reply, and the host's predicate that approves them. */
  record UndecidedCalls(List<ToolCall> calls, Predicate<ToolCall> approved) {}

  private final CompletionTransport transport;
  private final Limits limits;
  private final Deadline deadline;
  private final ListenerQueue listeners;
  private final Transcript transcript;
  private final Budget budget;
  private final AtomicReference<@Nullable Object> transportCache = new AtomicReference<>();

  private Phase phase = Phase.READY;
  private Predicate<ToolCall> pausesBefore = _ -> false;
  private Function<ToolCall, Optional<Map<String, Object>>> refusalCheck = _ -> Optional.empty();
  private @Nullable Predicate<ToolCall> approved; // Null unless the host resumes a paused reply.
  private boolean decided; // Whether that predicate's answers have been applied.
  private boolean guarded;
  private @Nullable Content lastEmitted;
  private int withheldMessages;

  InvocationState(
      Context context,
      CompletionTransport transport,
      Limits limits,
      Deadline deadline,
      ListenerQueue listeners) {
    this.transport = transport;
    this.limits = limits;
    this.deadline = deadline;
    this.listeners = listeners;
    transcript = new Transcript(context, limits.maxJsonBytes(), deadline, listeners);
    budget = new Budget(limits, listeners);
  }

  // A model call, in the order of its steps

  NextCall beginModelCall() {
    if (phase == Phase.CALLING) {
      throw Errors.concurrentCall();
    }
    requireResumeOfPausedReply();
    phase = Phase.CALLING;
    return new NextCall(transcript.contents(), transcript.toolNames(), transport);
  }

  /** Adds the pending calls' results, and returns the context for the transport. */
  Context nextContext(List<Content> checkedRequest) {
    lastEmitted = null;
    transcript.followRequest(checkedRequest);
    transcript.addResults(guarded).forEach(budget::estimateResult);
    return transcript.nextContext();
  }

  void countTransportCall() {
    budget.countTransportCall();
  }

  boolean tryAgain(@Nullable Usage billed) {
    return phase == Phase.CALLING && budget.tryAgain(billed);
  }

  /** A failed request's tokens are spent too. */
  void countFailure(Usage spent) {
    budget.countUsage(spent);
  }

  /** A reply's tokens are spent, whether or not the reply is accepted. */
  void countReply(AssistantMessage reply) {
    budget.countUsage(reply.usage().orElse(Usage.ZERO));
    listeners.publish(listener -> listener.onReply(reply));
  }

  CheckedReply check(AssistantMessage reply) {
    long size = ReplyValidator.check(reply, transcript.toolNames(), limits);
    if (!reply.toolCalls().isEmpty()) {
      budget.requireRoomFor(reply.toolCalls().size());
      transcript.requireRoomForReply(size);
    }
    return new CheckedReply(reply, size, pausesBefore, refusalCheck);
  }

  /** Adds the reply, and returns what ADK sees of it. */
  Content accept(CheckedReply checked, Map<String, BaseTool> tools) {
    AssistantMessage reply = checked.reply();
    phase = reply.toolCalls().isEmpty() ? Phase.ANSWERED : Phase.TOOLS;
    budget.countToolCalls(reply.toolCalls().size());
    transcript.addReply(reply, checked.size());
    return transcript.expose(reply.content(), transcript.pending(), tools);
  }

  /** Adds the reply, and returns only its text. ADK then takes it for the final reply. */
  Content pause(AssistantMessage reply) {
    phase = Phase.PAUSED;
    transcript.addReply(reply, MessageJson.size(reply, limits.maxJsonBytes()));
    return Projection.ofReply(reply.content(), List.of());
  }

  // Resuming a paused reply, in the order of its steps

  /** Makes the paused reply's calls pending. From now on each of them gets a result. */
  void resume(Predicate<ToolCall> predicate) {
    if (approved == null && !transcript.pausedCalls().isEmpty()) {
      approved = predicate;
      transcript.restorePausedCalls();
    }
  }

  private void requireResumeOfPausedReply() {
    if (approved == null && !transcript.pausedCalls().isEmpty()) {
      throw new FactCodeException(
          ErrorCode.INVALID_CONTEXT,
          "the context ends with calls that have no results. Run it with"
              + " FactCodeRunner.resuming, or add a result for each call.");
    }
  }

  Optional<UndecidedCalls> undecidedCalls() {
    return approved == null || decided
        ? Optional.empty()
        : Optional.of(
            new UndecidedCalls(
                transcript.pending().stream()
                    .filter(PendingCall::isHidden)
                    .map(PendingCall::call)
                    .toList(),
                approved));
  }

  void denyAllBut(List<ToolCall> approvedCalls) {
    if (decided) {
      return;
    }
    decided = true;
    for (PendingCall pending : transcript.pending()) {
      if (pending.isHidden() && !approvedCalls.contains(pending.call())) {
        pending.finish(ToolResultMessage.error(pending.call(), ToolResultMessage.DENIED), null);
      }
    }
  }

  boolean hasApprovedCalls() {
    return decided
        && isBeforeFirstModelCall()
        && transcript.pending().stream().anyMatch(PendingCall::isHidden);
  }

  /** Checks the approved calls as any batch is checked, and returns what ADK sees of them. */
  Content exposeApprovedCalls(Map<String, BaseTool> tools) {
    List<PendingCall> pending =
        transcript.pending().stream().filter(PendingCall::isHidden).toList();
    List<ToolCall> calls = pending.stream().map(PendingCall::call).toList();
    ReplyValidator.checkApproved(calls, transcript.toolNames());
    budget.requireRoomFor(calls.size());
    phase = Phase.TOOLS;
    budget.countToolCalls(calls.size());
    return transcript.expose(calls, pending, tools);
  }

  // The ending

  /** If the model gave no final reply, a plugin's answer takes its place. Throws without either. */
  void requireAnswer() {
    if (hasFinalReply()) {
      return;
    }
    requireResumeOfPausedReply();
    if (lastEmitted == null || !Projection.isAnswer(lastEmitted)) {
      throw new FactCodeException(
          ErrorCode.NO_ANSWER,
          "ADK's run stopped before an answer. Look for maxSteps, skipSummarization, or a plugin that ends it.");
    }
    AssistantMessage answer = AssistantMessage.of(Projection.textOf(lastEmitted));
    long size = ReplyValidator.check(answer, transcript.toolNames(), limits);
    phase = Phase.ANSWERED;
    transcript.addResults(guarded);
    transcript.addReply(answer, size);
  }

  /** Returns the outcome. After a failure, each pending call first gets a result. */
  OutcomeValues finalValues(@Nullable FactCodeException failure, boolean supervised) {
    if (failure != null) {
      transcript.addResults(guarded);
      return outcome(failure, OutcomeValues.stopReasonOf(failure), "");
    }
    List<Message> added = transcript.added();
    AssistantMessage reply = (AssistantMessage) added.getLast();
    StopReason stopReason = phase == Phase.PAUSED ? StopReason.TOOL_USE : reply.stopReason();
    // Only a supervisor sees what the plugins have made of the reply.
    return outcome(null, stopReason, supervised ? lastEmittedText() : reply.text());
  }

  private String lastEmittedText() {
    return lastEmitted == null ? "" : Projection.textOf(lastEmitted);
  }

  private OutcomeValues outcome(
      @Nullable FactCodeException failure, StopReason stopReason, String text) {
    return new OutcomeValues(
        failure,
        stopReason,
        text,
        transcript.added(),
        budget.usage(),
        budget.modelCalls(),
        budget.toolCalls(),
        withheldMessages,
        transcript.countTrimmedMessages(),
        budget.isToolBudgetSpent() && !tools().isEmpty(),
        deadline.elapsed());
  }

  // What the host, the guard and the transport report

  void pauseBefore(Predicate<ToolCall> predicate) {
    pausesBefore = pausesBefore.or(predicate);
  }

  void setRefusalCheck(Function<ToolCall, Optional<Map<String, Object>>> check) {
    refusalCheck = check;
  }

  boolean tryReserveBytes(ToolCall call, long size) {
    return transcript.tryReserveBytes(call, size, /* moreCalls= */ remainingToolCalls() > 0);
  }

  void markGuarded() {
    guarded = true;
  }

  void setLastEmitted(Content content) {
    lastEmitted = content;
  }

  AtomicReference<@Nullable Object> getTransportCache() {
    return transportCache;
  }

  void setWithheldMessages(int messages) {
    withheldMessages = messages;
  }

  // Queries

  boolean isUnused() {
    return phase == Phase.READY;
  }

  boolean isBeforeFirstModelCall() {
    return budget.modelCalls() == 0;
  }

  boolean hasFinalReply() {
    return phase == Phase.ANSWERED || phase == Phase.PAUSED;
  }

  List<Content> initialContents() {
    return transcript.initialContents();
  }

  List<ToolDefinition> tools() {
    return transcript.tools();
  }

  int remainingModelCalls() {
    return budget.remainingModelCalls(phase == Phase.CALLING);
  }

  int remainingToolCalls() {
    return budget.remainingToolCalls(phase == Phase.CALLING);
  }

  /** Returns the pending call that ADK was shown under this id. */
  Optional<PendingCall> exposedCall(String adkId) {
    for (PendingCall call : transcript.pending()) {
      if (call.isExposed() && call.adkId().equals(adkId)) {
        return Optional.of(call);
      }
    }
    return Optional.empty();
  }

  /** Returns the pending call that has the same id from the provider. */
  Optional<PendingCall> pendingCall(ToolCall call) {
    return transcript.pending().stream()
        .filter(each -> each.call().id().equals(call.id()))
        .findFirst();
  }
}
