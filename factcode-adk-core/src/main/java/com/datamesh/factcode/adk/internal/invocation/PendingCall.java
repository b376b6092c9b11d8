package com.datamesh.factcode.adk.internal.invocation;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.concurrent.Deadline;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A tool call whose result has not joined the conversation yet. Its status changes only under the
 * invocation's lock. The status only moves forward, and can skip steps: the host may deny a call, a
 * plugin may answer for a tool, and without the guard a host's own tool starts unnoticed.
 */
public final class PendingCall {

  private enum Status {
    /** ADK has not been shown the call. */
    HIDDEN,
    /** ADK has been shown the call. Plugins may be looking at its arguments. */
    EXPOSED,
    /** The tool has started, and either the tool or the plugins are still working on its value. */
    RUNNING,
    /** The call has a result. ADK's next request can still replace that result. */
    FINISHED,
    /** The result has joined the conversation. */
    CLOSED
  }

  private final ToolCall call;
  private final String adkId;
  private final Deadline deadline;
  private final ListenerQueue listeners;

  private volatile Status status = Status.HIDDEN;
  private volatile @Nullable BaseTool tool;
  private volatile boolean alone;
  private volatile @Nullable ToolContext execution;
  private volatile @Nullable SerializedResult written;
  private boolean waitsForConnection;
  private boolean mayHaveBeenSent;
  private Duration startedAt = Duration.ZERO;
  private @Nullable ToolResultMessage result;

  PendingCall(ToolCall call, String adkId, Deadline deadline, ListenerQueue listeners) {
    this.call = call;
    this.adkId = adkId;
    this.deadline = deadline;
    this.listeners = listeners;
  }

  /** Returns the call as the provider gave it. */
  public ToolCall call() {
    return call;
  }

  String adkId() {
    return adkId;
  }

  @Nullable BaseTool tool() {
    return tool;
  }

  /** Returns whether this is the only call that ADK runs in this round. */
  boolean isAlone() {
    return alone;
  }

  /** Returns whether the call has no result and ADK has not been shown it. */
  boolean isHidden() {
    return status == Status.HIDDEN;
  }

  boolean isExposed() {
    return tool != null;
  }

  boolean hasResult() {
    return status == Status.FINISHED;
  }

  /** Returns the last value that passed its check. An equal value needs no second check. */
  @Nullable SerializedResult written() {
    return written;
  }

  void setWritten(SerializedResult value) {
    written = value;
  }

  @SuppressWarnings("ReferenceEquality") // Another execution of the same call could be equal.
  boolean belongsTo(ToolContext candidate) {
    return execution == candidate;
  }

  void expose(BaseTool tool, boolean alone) {
    this.tool = tool;
    this.alone = alone;
    status = Status.EXPOSED;
  }

  /** Gives the call to the first of ADK's executions that has the right tool, and to no other. */
  boolean claim(BaseTool candidateTool, ToolContext candidate) {
    if (status == Status.EXPOSED && execution == null && candidateTool.name().equals(call.name())) {
      execution = candidate;
    }
    return belongsTo(candidate);
  }

  void start() {
    status = Status.RUNNING;
    startedAt = deadline.elapsed();
    listeners.publish(listener -> listener.onToolStart(call));
  }

  /** A host's executor may repeat a call, and the earlier attempt may have been sent. */
  void beginConnectionWait() {
    waitsForConnection = !mayHaveBeenSent;
  }

  void endConnectionWait() {
    waitsForConnection = false;
    mayHaveBeenSent = true;
  }

  /** Tells the listeners that the tool has thrown. Returns false if it is too late for that. */
  boolean reportFailure(Throwable cause) {
    if (status == Status.CLOSED) {
      return false;
    }
    listeners.publish(listener -> listener.onToolFailure(call, cause));
    return true;
  }

  /** Sets the result. {@code value} is the tool's value that it was made from, if there is one. */
  void finish(ToolResultMessage newResult, @Nullable SerializedResult value) {
    if (status == Status.CLOSED) {
      return;
    }
    if (status == Status.RUNNING) {
      Duration time = deadline.elapsed().minus(startedAt);
      listeners.publish(listener -> listener.onToolEnd(call, newResult, time));
    }
    status = Status.FINISHED;
    result = newResult;
    written = value;
  }

  /**
   * Returns the result to store. A call without a result gets {@code NOT_RUN} if its tool certainly
   * never started or sent nothing, and otherwise {@code OUTCOME_UNKNOWN}.
   *
   * @param guarded whether the guard would have seen the tool start
   */
  ToolResultMessage finalResult(boolean guarded) {
    if (result == null) {
      boolean startWouldBeKnown = guarded || tool instanceof ReportsOwnStart;
      boolean notRun =
          status == Status.HIDDEN
              || waitsForConnection
              || (status == Status.EXPOSED && startWouldBeKnown);
      String code = notRun ? ToolResultMessage.NOT_RUN : ToolResultMessage.OUTCOME_UNKNOWN;
      finish(ToolResultMessage.error(call, code), null);
    }
    status = Status.CLOSED;
    execution = null; // ADK's context holds the history, and a tool's stage may hold this call.
    return requireNonNull(result);
  }
}
