package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.validation.ContextValidator;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Asks the host's predicates: whether to pause before a reply's calls, and which calls of a paused
 * reply may run in the next invocation.
 *
 * <p>To resume, the adapter leaves the paused reply out of ADK's history, and answers ADK's first
 * request with the approved calls. ADK runs them as it runs any other calls. ADK is never shown a
 * denied call, so no wiring can run one.
 */
public final class Approvals {

  private final Invocation invocation;
  private final InvocationExecutor executor;

  /** A {@code NOT_RUN} result for each paused call. These hold no text of the conversation. */
  private final List<Message> notRun = new ArrayList<>();

  private volatile boolean resuming;
  private volatile boolean runHasStarted;

  public Approvals(Invocation invocation, Context context) {
    this.invocation = invocation;
    this.executor = invocation.executor();
    for (ToolCall call : ContextValidator.pausedCalls(context)) {
      notRun.add(ToolResultMessage.error(call, ToolResultMessage.NOT_RUN));
    }
  }

  public void pauseBefore(Predicate<ToolCall> predicate) {
    invocation.update(state -> state.pauseBefore(predicate));
  }

  public void setRefusalCheck(Function<ToolCall, Optional<Map<String, Object>>> check) {
    invocation.update(state -> state.setRefusalCheck(check));
  }

  /** Returns the reply with its refusals if the invocation must pause before its calls. */
  Optional<AssistantMessage> findPausedReply(InvocationState.CheckedReply checked) {
    return checked.reply().toolCalls().isEmpty()
        ? Optional.empty()
        : askHost(() -> applyPredicates(checked), Optional.empty());
  }

  private static Optional<AssistantMessage> applyPredicates(InvocationState.CheckedReply checked) {
    AssistantMessage reply = checked.reply();
    boolean mustPause = false;
    for (ToolCall call : checked.reply().toolCalls()) {
      Optional<Map<String, Object>> refusal = checked.refusalCheck().apply(call);
      if (refusal.isPresent()) {
        reply = reply.withRefusal(ToolResultMessage.of(call, refusal.get()));
      } else {
        mustPause = mustPause || checked.pausesBefore().test(call);
      }
    }
    return mustPause ? Optional.of(reply) : Optional.empty();
  }

  public void resume(Predicate<ToolCall> approved) {
    resuming = true;
    invocation.update(state -> state.resume(approved));
  }

  /**
   * Returns whether ADK's next request gets the approved calls in place of a reply from the model.
   * The first use asks the host's predicate, and gives the other calls their {@code DENIED}.
   */
  public boolean hasCallsToRun() {
    if (!resuming) {
      return false;
    }
    runHasStarted = true;
    Optional<InvocationState.UndecidedCalls> undecided =
        invocation.read(InvocationState::undecidedCalls, Optional.empty());
    undecided.ifPresent(this::decide);
    return invocation.read(InvocationState::hasApprovedCalls, false);
  }

  /** Returns whether the response that ADK has just got holds the approved calls. */
  public boolean wereCallsJustExposed() {
    return resuming && invocation.read(InvocationState::isBeforeFirstModelCall, false);
  }

  /** Returns the messages for a run that was refused because the invocation had already ended. */
  List<Message> resultsOfRefusedRun() {
    return resuming && !runHasStarted ? notRun : List.of();
  }

  private void decide(InvocationState.UndecidedCalls undecided) {
    List<ToolCall> approved =
        askHost(() -> undecided.calls().stream().filter(undecided.approved()).toList(), List.of());
    invocation.update(state -> state.denyAllBut(approved));
  }

  /** Runs a host's predicate. If it throws, the invocation fails, so that no call runs. */
  private <T> T askHost(Supplier<T> question, T ifItThrows) {
    try {
      return executor.callHost(question);
    } catch (Throwable failure) {
      invocation.fail(Errors.runFailed(), failure);
      return ifItThrows;
    }
  }
}
