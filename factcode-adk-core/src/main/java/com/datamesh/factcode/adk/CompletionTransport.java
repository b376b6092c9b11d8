package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import java.util.concurrent.CompletionStage;

/**
 * One call to the host's model gateway. Authorization, credentials, retries and usage accounting
 * belong here. A transport starts no agent loop and runs no tool.
 */
@FunctionalInterface
public interface CompletionTransport {

  /**
   * Asks the model for its next reply.
   *
   * <p>This runs on the invocation's executor, under no lock, and may block. Any thread may
   * complete the stage. If the invocation ends first, a blocked thread is interrupted, the stage is
   * cancelled and a late reply is dropped; only the transport can end the external request. So
   * return a {@code copy()} of a future that others share.
   *
   * @param context the host's context and this invocation's messages, signatures included
   * @return the reply. Failing in any way ends the invocation with {@link
   *     ErrorCode#TRANSPORT_FAILED}, and only an {@link InvocationListener} learns why. A {@link
   *     TransportException} tells the host the kind.
   */
  CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal);
}
