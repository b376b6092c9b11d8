package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The link from a transport or a tool to its invocation. It says when the invocation has failed or
 * been cancelled, and how much of its limits is left. Thread-safe.
 */
public interface CancellationSignal {

  /** Returns whether the invocation has ended with an error, the deadline included. */
  boolean isCancelled();

  /**
   * Runs the callback once, in the invocation's context: on the thread that cancels, or here and
   * now if that has happened. It should not block, and what it throws is ignored. It stays
   * registered until the invocation ends, and never runs if the invocation succeeds.
   */
  void onCancel(Runnable callback);

  /** Returns the time left until the deadline, which is zero once cancelled. */
  Duration remaining();

  /**
   * Returns how many calls the next reply may hold. It is 0 on the last allowed model call and once
   * the token budget is spent or the next call is expected to spend it. A transport should then ask
   * for an answer without tools.
   */
  default int remainingToolCalls() {
    return Integer.MAX_VALUE;
  }

  /**
   * Returns how many billed requests may follow the current one. It is 0 on the last allowed model
   * call, and when the current call is expected to spend the token budget.
   */
  default int remainingModelCalls() {
    return Integer.MAX_VALUE;
  }

  /**
   * Asks whether a transport may send another request for the current model call.
   *
   * <p>After a billed attempt, the next attempt counts as a new model call. It is refused when the
   * model calls or the tokens are spent. After an unbilled attempt, such as a refused connection,
   * the next attempt belongs to the same model call. At most 8 of those are allowed in one call to
   * the transport.
   *
   * @param billed the tokens of the attempt that has just ended, or null if it was not billed
   * @return true if the transport may try again, and then the tokens have been counted. If false,
   *     nothing has been counted, and the transport reports the tokens on its reply or exception.
   */
  default boolean tryAgain(@Nullable Usage billed) {
    return !isCancelled();
  }

  /**
   * Reports how many of the context's messages the transport leaves out of its next request, or
   * replaces in it. The last report becomes {@link Outcome#withheldMessages()}.
   */
  default void reportWithheld(int messages) {}

  /**
   * Returns the invocation's executor, whose tasks run in the invocation's context. A transport can
   * move there from its client's I/O thread.
   */
  default Executor executor() {
    return SharedThreads.INSTANCE;
  }

  /**
   * Returns the headers that make the gateway's span a child of the current model call's span, such
   * as {@code traceparent}. Read them for each request.
   */
  default Map<String, String> traceHeaders() {
    return Map.of();
  }

  /** Not API. A toolbox gets the application's settings and the size limits through this method. */
  default ToolLink toolLink() {
    return ToolLink.UNKNOWN;
  }
}
