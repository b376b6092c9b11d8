package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.concurrent.Traces;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.google.adk.events.Event;
import io.reactivex.rxjava3.core.Flowable;
import java.util.concurrent.CompletableFuture;

/**
 * Subscribes to ADK's events for a {@link Caller}, and ends the invocation when the events end.
 *
 * <p>It never cancels the subscription. Cancelling would not stop ADK, and RxJava would report a
 * later error as undeliverable. ADK stops by itself, because an ended adapter refuses each request.
 */
public final class Supervisor {

  private final Invocation invocation;
  private final InvocationExecutor executor;
  private final RunEvents events;
  private final Approvals approvals;

  public Supervisor(Invocation invocation, RunEvents events, Approvals approvals) {
    this.invocation = invocation;
    this.executor = invocation.executor();
    this.events = events;
    this.approvals = approvals;
  }

  public CompletableFuture<Outcome> start(Flowable<Event> run) {
    Caller caller = invocation.attachCaller();
    if (caller == null) {
      FactCodeException refusal = invocation.fail(Errors.concurrentCall(), null);
      OutcomeValues values = OutcomeValues.ofRefusedRun(refusal, approvals.resultsOfRefusedRun());
      return CompletableFuture.completedFuture(invocation.outcomeOf(values));
    }
    CompletableFuture<Outcome> result = caller.result();
    var _ =
        result.whenComplete((_, cancellation) -> {
          if (cancellation != null) {
            invocation.cancel();
          }
        });
    executor.execute(() -> Traces.runIn(Traces.unsampled(), () -> subscribe(run, caller)));
    return result;
  }

  private void subscribe(Flowable<Event> run, Caller caller) {
    var _ =
        run.subscribe(
            events::emitted,
            error -> {
              invocation.fail(error);
              caller.adkIsDone();
            },
            () -> {
              invocation.finish();
              caller.adkIsDone();
            });
  }
}
