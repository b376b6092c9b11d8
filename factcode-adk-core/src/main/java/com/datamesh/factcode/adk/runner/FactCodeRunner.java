package com.datamesh.factcode.adk.runner;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.ToolCall;
import com.google.adk.events.Event;
import com.google.adk.plugins.Plugin;
import com.google.adk.runner.Runner;
import com.google.adk.tools.BaseTool;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Flowable;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs an invocation on ADK's {@link Runner}: a private seeded session, one agent, the guard, and
 * tools that forward to the host's {@link ToolExecutor}. Immutable and thread-safe.
 */
public final class FactCodeRunner {

  private final ToolExecutor tools;
  private final List<Plugin> plugins;
  private final @Nullable Predicate<ToolCall> pausesBefore;
  private final @Nullable Predicate<ToolCall> approved;

  public FactCodeRunner(ToolExecutor tools) {
    this(tools, List.of());
  }

  /**
   * Creates a runner with ADK plugins, which follow the guard in this order. They run on the
   * invocation's executor, are shared by all invocations and are never closed.
   */
  public FactCodeRunner(ToolExecutor tools, List<? extends Plugin> plugins) {
    this(requireNonNull(tools, "tools"), List.copyOf(plugins), null, null);
  }

  private FactCodeRunner(
      ToolExecutor tools,
      List<Plugin> plugins,
      @Nullable Predicate<ToolCall> pausesBefore,
      @Nullable Predicate<ToolCall> approved) {
    this.tools = tools;
    this.plugins = plugins;
    this.pausesBefore = pausesBefore;
    this.approved = approved;
  }

  /**
   * Returns a runner that starts no batch with a call that this or an earlier predicate matches.
   * The invocation then ends without an error, with the batch in {@link
   * InvocationResult#pendingCalls()}. To go on, store its messages and start a new invocation with
   * {@link #resuming}.
   *
   * <p>The predicate is not asked about a call that the executor {@linkplain ToolExecutor#refusal
   * refuses}. Such a call is not pending, and never runs.
   */
  public FactCodeRunner pausingBefore(Predicate<ToolCall> predicate) {
    requireNonNull(predicate, "predicate");
    return new FactCodeRunner(
        tools, plugins, pausesBefore == null ? predicate : pausesBefore.or(predicate), approved);
  }

  /**
   * Returns a runner that accepts a context that ends with a paused reply. The approved calls run
   * first, through the plugins, the listeners and the tool budget. The other calls get {@code
   * DENIED}, and then the model is called. {@link InvocationResult#messages()} starts with one
   * result for each call, also after a failure.
   *
   * <p>The predicate replaces any earlier one, and is asked only about that reply. {@link
   * #pausingBefore} still applies to later replies. The library stores no approval, so the host
   * must make sure that it resumes each paused reply only once.
   */
  public FactCodeRunner resuming(Predicate<ToolCall> approved) {
    return new FactCodeRunner(tools, plugins, pausesBefore, requireNonNull(approved, "approved"));
  }

  /**
   * Runs the invocation on its executor and waits for the end. A failure is in the result. An
   * interrupt cancels the invocation, and the thread stays interrupted.
   */
  public InvocationResult run(FactCodeLlm llm) {
    if (Thread.currentThread().isInterrupted()) {
      llm.cancel();
    }
    CompletableFuture<InvocationResult> result = start(llm);
    try {
      return result.get();
    } catch (InterruptedException e) {
      llm.cancel();
      Thread.currentThread().interrupt();
      return result.join();
    } catch (ExecutionException e) {
      throw new AssertionError("A supervised run never fails its future", e);
    }
  }

  /**
   * Starts the invocation on its executor. No thread waits for an asynchronous transport or tool.
   *
   * @return the result, also of a failure. It completes on the thread that ends the invocation, or
   *     on another thread if a listener is busy. Cancelling it cancels the invocation.
   */
  public CompletableFuture<InvocationResult> start(FactCodeLlm llm) {
    Refusals executor = new Refusals(tools);
    if (pausesBefore != null) {
      llm.pauseBefore(pausesBefore, call -> executor.refusal(call, llm.signal()));
    }
    if (approved != null) {
      llm.resume(approved);
    }
    CompletableFuture<InvocationResult> result =
        llm.supervise(Flowable.defer(() -> events(llm, executor))).thenApply(InvocationResult::new);
    var _ =
        result.whenComplete((_, cancellation) -> {
          if (cancellation != null) {
            llm.cancel();
          }
        });
    return result;
  }

  private Flowable<Event> events(FactCodeLlm llm, ToolExecutor executor) {
    List<Content> contents = llm.getInitialContents();
    int last = contents.size() - 1;
    List<BaseTool> adkTools = llm.forwardingTools(executor::execute);
    Runner.Builder runner =
        plugins.isEmpty()
            ? Runner.builder().agent(LeanAgent.of(llm, adkTools))
            : Runner.builder().agent(Handover.agent(llm, adkTools)).plugins(llm.guard(plugins));
    return runner
        .appName(OneSession.NAME)
        .sessionService(new OneSession(contents.subList(0, last)))
        .build()
        .runAsync(OneSession.NAME, OneSession.NAME, contents.get(last));
  }
}
