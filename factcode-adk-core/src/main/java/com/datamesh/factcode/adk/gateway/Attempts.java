package com.datamesh.factcode.adk.gateway;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.gateway.internal.api.Attempt;
import com.datamesh.factcode.adk.gateway.internal.api.Prompt;
import com.datamesh.factcode.adk.gateway.internal.api.Reply;
import com.datamesh.factcode.adk.gateway.internal.http.Endpoint;
import com.datamesh.factcode.adk.gateway.internal.http.Failures.Failure;
import com.datamesh.factcode.adk.gateway.internal.http.ProviderError;
import com.datamesh.factcode.adk.gateway.internal.http.Response;
import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The requests of one call to {@link HttpTransport}, which follow one another. There are three
 * reasons to send another request, and the invocation must allow each:
 *
 * <ul>
 *   <li>The gateway failed. The same request is sent after a wait, up to the number of retries.
 *   <li>The model's reply cannot be used. The model gets one second try, with a note.
 *   <li>The provider objects to the reasoning in the history. That is changed once.
 * </ul>
 */
final class Attempts {

  private final Prompt prompt;
  private final Endpoint.Sender sender;
  private final CancellationSignal signal;
  private final int maxRetries;
  private final CompletableFuture<AssistantMessage> result = new CompletableFuture<>();
  private int retries;

  Attempts(Prompt prompt, Endpoint.Sender sender, CancellationSignal signal, int maxRetries) {
    this.prompt = prompt;
    this.sender = sender;
    this.signal = signal;
    this.maxRetries = maxRetries;
  }

  CompletableFuture<AssistantMessage> start() {
    CompletableFuture<AssistantMessage> future = result; // The signal must not keep the prompt.
    signal.onCancel(() -> future.cancel(true));
    boolean hasSecondTry = maxRetries > 0 && signal.remainingModelCalls() > 0;
    send(
        prompt.write(
            Attempt.first(signal.remainingToolCalls(), hasSecondTry && prompt.prefersWords())));
    return result;
  }

  private void send(Prompt.Request request) {
    if (!result.isDone()) {
      after(
          sender.post(request.body()),
          (response, broken) -> {
            if (response == null) {
              onFailure(request, sender.failures().ofConnection(requireNonNull(broken)));
            } else {
              onResponse(request, response);
            }
          });
    }
  }

  private void onResponse(Prompt.Request request, Response response) {
    Map<String, Object> json = Map.of();
    try {
      json = MessageJson.readObject(requireNonNullElse(response.body(), ""));
      checkArgument(response.isSuccess(), "Not a reply"); // An error can report tokens too.
      onReply(request, prompt.read(json, request));
    } catch (IllegalArgumentException notAReply) {
      onFailure(request, sender.failures().ofResponse(response, prompt.usage(json)));
    } catch (TransportException unusable) {
      result.completeExceptionally(unusable.withHttpStatus(response.status()));
    }
  }

  private void onReply(Prompt.Request request, Reply reply) {
    Optional<String> problem = reply.problem();
    if (problem.isPresent() && !request.attempt().isSecond() && mayTryAgain(reply.usage())) {
      send(prompt.write(request.attempt().second(signal.remainingToolCalls(), problem.get())));
    } else {
      result.complete(reply.toMessage());
    }
  }

  private void onFailure(Prompt.Request request, Failure failure) {
    TransportException exception = failure.exception();
    Usage billed = exception.isBilled() ? exception.usage() : null;
    Attempt attempt = request.attempt();
    Attempt.Reasoning reasoning = reasoningAfter(attempt, failure.error());
    Duration wait = exception.retryAfter().orElseGet(this::backoff);

    if (failure.error().isBadToolCall() && !attempt.isSecond() && mayTryAgain(billed)) {
      send(prompt.write(attempt.second(signal.remainingToolCalls(), Reply.MALFORMED_CALL)));
    } else if (reasoning != attempt.reasoning() && mayTryAgain(billed)) {
      send(prompt.write(attempt.with(reasoning)));
    } else if (failure.isRetryable()
        && retries < maxRetries
        && wait.compareTo(signal.remaining()) < 0
        && mayTryAgain(billed)) {
      retries++;
      Prompt.Request retry =
          billed == null ? request : prompt.write(attempt.withBudget(signal.remainingToolCalls()));
      after(delay(wait), (_, _) -> send(retry));
    } else {
      result.completeExceptionally(exception);
    }
  }

  private static Attempt.Reasoning reasoningAfter(Attempt attempt, ProviderError error) {
    if (attempt.reasoning() != Attempt.Reasoning.USUAL) {
      return attempt.reasoning();
    } else if (error.refusesReasoning()) {
      return Attempt.Reasoning.UNSIGNED_ONLY;
    }
    return error.demandsReasoning() ? Attempt.Reasoning.REQUIRED : Attempt.Reasoning.USUAL;
  }

  private boolean mayTryAgain(@Nullable Usage billed) {
    return maxRetries > 0 && signal.tryAgain(billed);
  }

  /** From a quarter of a second up, doubling, with a random part so that callers spread out. */
  private Duration backoff() {
    long millis = 250L << Math.min(retries, 5);
    return Duration.ofMillis(millis + ThreadLocalRandom.current().nextLong(millis));
  }

  /** The JDK's timer is not used, because the next step could run on its only thread. */
  private static CompletableFuture<Duration> delay(Duration wait) {
    CompletableFuture<Duration> waited = new CompletableFuture<>();
    Future<?> timer = SharedThreads.INSTANCE.schedule(() -> waited.complete(wait), wait);
    var _ = waited.whenComplete((_, _) -> timer.cancel(false));
    return waited;
  }

  /**
   * Continues after a step, on the invocation's executor. Cancelling the result cancels the step.
   */
  private <T> void after(
      CompletableFuture<T> step, BiConsumer<@Nullable T, @Nullable Throwable> next) {
    var _ = result.whenComplete((_, _) -> step.cancel(true));
    var _ =
        step.<@Nullable AssistantMessage>handleAsync(
                (value, failure) -> {
                  if (!result.isDone()) {
                    next.accept(value, failure);
                  }
                  return null;
                },
                signal.executor())
            .whenComplete((_, unexpected) -> {
              if (unexpected != null) {
                result.completeExceptionally(unexpected);
              }
            });
  }
}
