package com.datamesh.factcode.adk.testing;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A transport that plays a script, one step for each call, and records what it was sent. It answers
 * on the calling thread, and a call past the end of the script fails. Thread-safe.
 */
public final class ScriptedTransport implements CompletionTransport {

  /** One call to the transport. */
  public record Request(Model model, Context context, CancellationSignal signal) {}

  private final Queue<CompletableFuture<AssistantMessage>> script = new ConcurrentLinkedQueue<>();
  private final List<Request> requests = new CopyOnWriteArrayList<>();

  private final AtomicInteger overrunCount = new AtomicInteger();

  /** Adds a step that answers with text. */
  @CanIgnoreReturnValue
  public ScriptedTransport thenText(String text) {
    return thenReply(AssistantMessage.of(text));
  }

  /** Adds a step that asks for one batch of tool calls. */
  @CanIgnoreReturnValue
  public ScriptedTransport thenCalls(ToolCall... calls) {
    return thenReply(AssistantMessage.of(StopReason.TOOL_USE, List.of(calls)));
  }

  /** Adds a step that gives exactly this reply. */
  @CanIgnoreReturnValue
  public ScriptedTransport thenReply(AssistantMessage reply) {
    return then(CompletableFuture.completedFuture(reply));
  }

  /** Adds a step that fails. */
  @CanIgnoreReturnValue
  public ScriptedTransport thenFail(Throwable failure) {
    return then(CompletableFuture.failedFuture(failure));
  }

  /** Adds a step that never answers. It blocks no thread. */
  @CanIgnoreReturnValue
  public ScriptedTransport thenHang() {
    return then(new CompletableFuture<>());
  }

  /** Returns the calls so far, oldest first. */
  public List<Request> requests() {
    return List.copyOf(requests);
  }

  /** Forgets the script and the requests, so that a shared bean hands nothing to the next test. */
  public void reset() {
    script.clear();
    requests.clear();
    overrunCount.set(0);
  }

  /**
   * Throws an {@link AssertionError} if a step of the script has not been played, or if a call came
   * past its end.
   */
  public void assertUsedUp() {
    if (overrunCount.get() > 0) {
      throw new AssertionError("Calls past the end of the script: " + overrunCount);
    }
    if (!script.isEmpty()) {
      throw new AssertionError(
          "Steps of the script left after " + requests.size() + " calls: " + script.size());
    }
  }

  @Override
  public CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal) {
    requests.add(new Request(model, context, signal));
    CompletableFuture<AssistantMessage> step = script.poll();
    if (step != null) {
      return step;
    }
    overrunCount.incrementAndGet();
    return CompletableFuture.failedFuture(
        new IllegalStateException("The script has no step for call " + requests.size()));
  }

  private ScriptedTransport then(CompletableFuture<AssistantMessage> step) {
    script.add(step);
    return this;
  }
}
