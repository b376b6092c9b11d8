package com.datamesh.factcode.adk.gateway;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;

/**
 * Lets a conversation go on when the model refuses one of its stored messages. Thread-safe.
 *
 * <ul>
 *   <li>After {@code CONTENT_FILTERED}, it tries once more without the earlier questions and
 *       results that the model never answered.
 *   <li>After {@code CONTEXT_OVERFLOW}, it leaves out outsized messages, or else the older half of
 *       the history, up to four times. It offers them again ten questions later.
 * </ul>
 *
 * <p>It never withholds anything of the current turn, and the stored messages do not change. The
 * reply records what was withheld, so that later calls need no second attempt. {@link
 * Outcome#withheldMessages()} tells the host.
 */
public final class Withholding implements CompletionTransport {

  private final CompletionTransport transport;

  private Withholding(CompletionTransport transport) {
    this.transport = requireNonNull(transport, "transport");
  }

  /** Wraps any transport that reports its failures by {@link TransportException}. */
  public static CompletionTransport around(CompletionTransport transport) {
    return new Withholding(transport);
  }

  @Override
  public CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal) {
    Call call = new Call(model, signal);
    call.ask(Withheld.recordedIn(context, model));
    return call.result;
  }

  /** The attempts of one call, which follow one another. */
  private final class Call {
    final CompletableFuture<AssistantMessage> result = new CompletableFuture<>();
    private final Model model;
    private final CancellationSignal signal;

    Call(Model model, CancellationSignal signal) {
      this.model = model;
      this.signal = signal;
    }

    void ask(Withheld withheld) {
      CompletableFuture<AssistantMessage> attempt = attempt(withheld);
      var _ = result.whenComplete((_, _) -> attempt.cancel(true));
      var _ =
          attempt
              .thenApply(withheld::recordOn)
              .whenComplete((reply, failure) -> {
                if (failure == null) {
                  result.complete(reply);
                } else if (mayAskAgain(withheld, failure)) {
                  askAgain(withheld);
                } else {
                  result.completeExceptionally(failure);
                }
              });
    }

    private CompletableFuture<AssistantMessage> attempt(Withheld withheld) {
      try {
        signal.reportWithheld(withheld.count());
        return transport.complete(model, withheld.shown(), signal).toCompletableFuture();
      } catch (Throwable failure) {
        return CompletableFuture.failedFuture(failure);
      }
    }

    private boolean mayAskAgain(Withheld withheld, Throwable failure) {
      TransportException typed = TransportException.in(failure).orElse(null);
      return typed != null
          && withheld.withholdMore(typed.kind())
          && signal.tryAgain(typed.isBilled() ? typed.usage() : null);
    }

    /** As on the first attempt, the transport may block, and a cancel interrupts it. */
    private void askAgain(Withheld withheld) {
      FutureTask<?> again = new FutureTask<>(() -> ask(withheld), true);
      var _ = result.whenComplete((_, _) -> again.cancel(result.isCancelled()));
      signal.executor().execute(again);
    }
  }
}
