package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Follows one invocation. It is the only place that sees raw failures, which may hold provider text
 * and credentials.
 *
 * <p>Calls come one at a time, in order, under no lock and in the invocation's context. They come
 * on its executor, on the thread that ends it, or on the one that completes a tool's stage, and
 * should not block. What they throw changes nothing.
 */
public interface InvocationListener {

  /**
   * Returns the listener for one new invocation, which is this listener by default. A listener that
   * is shared, such as a bean, can return a new one that knows the model. This runs once, on the
   * thread that adds the listener, where the caller's context is current.
   */
  default InvocationListener forInvocation(Model model) {
    return this;
  }

  /** A model call starts: the transport is called, or it tries again after a billed request. */
  default void onModelCall() {}

  /** A request has been billed. In all, these tokens are {@link Outcome#usage()}. */
  default void onUsage(Usage usage) {}

  /** The transport has replied. The adapter may yet refuse the reply. */
  default void onReply(AssistantMessage reply) {}

  /**
   * A message has joined the conversation. In all, these are {@link Outcome#messages()}.
   *
   * <p>No tool of a reply starts before this method has returned for that reply. So a host may
   * store the reply here, and cancel the adapter if the write fails.
   */
  default void onMessage(Message message) {}

  /** A tool is about to run. A call that never starts has neither this nor {@link #onToolEnd}. */
  default void onToolStart(ToolCall call) {}

  /**
   * A tool that started has ended, or the invocation has.
   *
   * @param result as plugins left it, or {@code OUTCOME_UNKNOWN}
   */
  default void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {}

  /** A tool has thrown. The model is told {@code TOOL_FAILED} and the invocation goes on. */
  default void onToolFailure(ToolCall call, Throwable cause) {}

  /**
   * The invocation has ended. This is called exactly once, and last.
   *
   * @param cause what the transport, a plugin or ADK threw, if that is why it ended
   */
  default void onEnd(Outcome outcome, @Nullable Throwable cause) {}
}
