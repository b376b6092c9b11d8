package com.datamesh.factcode.adk.internal.diagnostics;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import java.time.Duration;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * The errors that several classes raise or that share their wording. No message holds a user's or a
 * provider's text.
 */
public final class Errors {

  /** The second step of such an agent gets {@code CLOSED} or {@code HISTORY_MISMATCH}. */
  private static final String SEVERAL_STEPS =
      " In place of a SequentialAgent or a LoopAgent, run one invocation for each step, each with"
          + " its own adapter and its own run.";

  private Errors() {}

  public static FactCodeException runFailed() {
    return new FactCodeException(
        ErrorCode.RUN_FAILED,
        "a plugin, a predicate or ADK threw, or no thread could be had. A listener gets the cause.");
  }

  public static FactCodeException concurrentCall() {
    return new FactCodeException(
        ErrorCode.CONCURRENT_CALL, "the adapter is already in use. Build one for each invocation.");
  }

  public static FactCodeException cancelled() {
    return new FactCodeException(ErrorCode.CANCELLED, "the host cancelled the invocation.");
  }

  public static FactCodeException disposed() {
    return new FactCodeException(ErrorCode.CLOSED, "the adapter was disposed.");
  }

  public static FactCodeException alreadyOver() {
    return new FactCodeException(
        ErrorCode.CLOSED,
        "the invocation is over. Build a new adapter for each one." + SEVERAL_STEPS);
  }

  public static FactCodeException historyMismatch(int index) {
    return new FactCodeException(
        ErrorCode.HISTORY_MISMATCH,
        "ADK's request differs from the conversation at index "
            + index
            + ". Seed a fresh session with all but the last of getInitialContents(), submit the"
            + " last once, and edit none."
            + SEVERAL_STEPS);
  }

  public static FactCodeException deadlineExceeded(Duration timeout, boolean neverUsed) {
    String hint =
        neverUsed ? " and the adapter was never used. Is a call to dispose() missing?" : ".";
    return new FactCodeException(
        ErrorCode.DEADLINE_EXCEEDED, "the timeout of " + timeout.toMillis() + " ms passed" + hint);
  }

  public static FactCodeException toolMismatch(String problem) {
    return new FactCodeException(
        ErrorCode.TOOL_MISMATCH,
        problem + ". Give the agent one plain tool for each entry of Context.tools.");
  }

  /** Takes only the kind and the HTTP status from the transport's exception, if it has them. */
  public static FactCodeException transportFailed(@Nullable TransportException typed) {
    TransportFailure kind = typed == null ? null : typed.kind();
    OptionalInt status = typed == null ? OptionalInt.empty() : typed.httpStatus();
    String explanation =
        "the transport failed"
            + (kind == null ? "" : " with " + kind)
            + (status.isEmpty() ? "" : " (HTTP " + status.getAsInt() + ")")
            + ". A listener gets the cause.";
    return new FactCodeException(ErrorCode.TRANSPORT_FAILED, explanation, kind);
  }

  /** Returns whether the host itself ended the invocation, so that nothing went wrong. */
  public static boolean isRequestedByHost(FactCodeException failure) {
    return failure.code() == ErrorCode.CANCELLED || failure.code() == ErrorCode.CLOSED;
  }
}
