package com.datamesh.factcode.adk;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.adk.ForwardingTool;
import com.datamesh.factcode.adk.internal.adk.GuardPlugin;
import com.datamesh.factcode.adk.internal.concurrent.Clock;
import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.invocation.Approvals;
import com.datamesh.factcode.adk.internal.invocation.Invocation;
import com.datamesh.factcode.adk.internal.invocation.ModelCalls;
import com.datamesh.factcode.adk.internal.invocation.PendingCall;
import com.datamesh.factcode.adk.internal.invocation.RunEvents;
import com.datamesh.factcode.adk.internal.invocation.Signal;
import com.datamesh.factcode.adk.internal.invocation.Supervisor;
import com.datamesh.factcode.adk.internal.invocation.ToolCalls;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.adk.events.Event;
import com.google.adk.models.BaseLlm;
import com.google.adk.models.BaseLlmConnection;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.Plugin;
import com.google.adk.runner.Runner;
import com.google.adk.tools.BaseTool;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Flowable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * ADK's model for one invocation. ADK owns the loop. Each time it asks, this adapter checks the
 * request, takes in the tool results, calls the host's {@link CompletionTransport} once, checks the
 * reply, and exposes the text and the calls.
 *
 * <p>The first of a final response, an error, the deadline, {@link #cancel()} and {@link
 * #dispose()} ends the invocation and releases its history. After that, methods that need the
 * history throw the {@link FactCodeException} that says why. Never share an adapter between users
 * or conversations.
 *
 * <p>Every method is safe on any thread, and none waits for the invocation. The transport and ADK's
 * continuation run on the {@linkplain Builder#executor executor}.
 */
public final class FactCodeLlm extends BaseLlm implements AutoCloseable {

  private final Model pinnedModel;
  private final Invocation invocation;
  private final CancellationSignal signal;
  private final ModelCalls modelCalls;
  private final ToolCalls toolCalls;
  private final Approvals approvals;
  private final RunEvents events;
  private final BiFunction<ToolCall, Runnable, Runnable> toolDecorator;

  private FactCodeLlm(Builder builder) {
    super("factcode"); // ADK rearranges the history for model names such as gemini-3.
    pinnedModel = builder.model;
    invocation =
        new Invocation(
            builder.context,
            builder.transport,
            builder.limits,
            builder.executor,
            builder.decorator,
            builder.clock,
            Outcome::new);
    toolCalls =
        new ToolCalls(invocation, builder.limits.maxToolResultBytes(), builder.toolEnvironment);
    signal = new Signal(invocation, toolCalls, builder.traceHeaders);
    approvals = new Approvals(invocation, builder.context);
    modelCalls = new ModelCalls(invocation, toolCalls, approvals, builder.model, signal);
    events = new RunEvents(invocation, toolCalls);
    toolDecorator = builder.toolDecorator;
  }

  /**
   * Starts to build an adapter. The context is trusted. It ends with the user's question, with a
   * complete batch of tool results, or with a paused reply to {@linkplain #resume resume}.
   */
  public static Builder builder(Model model, Context context, CompletionTransport transport) {
    return new Builder(model, context, transport);
  }

  /** Makes one transport call on subscription. An error is a {@link FactCodeException}. */
  @Override
  public Flowable<LlmResponse> generateContent(LlmRequest request, boolean stream) {
    return modelCalls.call(request, stream).toFlowable();
  }

  /** Always ends the invocation with {@link ErrorCode#UNSUPPORTED_LIVE}. */
  @Override
  public BaseLlmConnection connect(LlmRequest request) {
    throw invocation.fail(
        new FactCodeException(
            ErrorCode.UNSUPPORTED_LIVE, "live connections are not supported. Use runAsync."),
        null);
  }

  /**
   * Returns what ADK may see of the context. Seed a fresh session with all but the last, as events
   * authored by {@code user}, and submit the last exactly once.
   */
  public List<Content> getInitialContents() {
    return invocation.initialContents();
  }

  /**
   * Adds a listener. If the invocation has ended, the listener gets only {@code onEnd}, at once.
   * Its outcome then has no messages, because the adapter has released them.
   */
  public void addListener(InvocationListener listener) {
    requireNonNull(listener, "listener");
    Diagnostics.ignoringFailure(() ->
        invocation.addListener(requireNonNullElse(listener.forInvocation(pinnedModel), listener)));
  }

  /**
   * Pauses before any batch that holds a call which this or an earlier predicate matches. None of
   * the batch runs, and the invocation ends with it in {@link Outcome#pendingCalls()}. A predicate
   * that throws lets nothing run either, and causes {@link ErrorCode#RUN_FAILED}.
   */
  public void pauseBefore(Predicate<ToolCall> predicate) {
    approvals.pauseBefore(requireNonNull(predicate, "predicate"));
  }

  /**
   * As {@link #pauseBefore(Predicate)}, but a call for which {@code refusal} returns an error value
   * causes no pause. If its batch pauses for another call, the reply stores the error, and the
   * refused call never runs. Otherwise the call reaches its tool, which must refuse it.
   */
  public void pauseBefore(
      Predicate<ToolCall> predicate, Function<ToolCall, Optional<Map<String, Object>>> refusal) {
    approvals.setRefusalCheck(requireNonNull(refusal, "refusal"));
    pauseBefore(predicate);
  }

  /**
   * Lets the invocation start from a context that ends with a paused reply. ADK first runs the
   * calls that the predicate approves. The other calls get {@code DENIED}, and then the model is
   * called. Call this once, before the run starts. It has no effect on a context with another
   * ending.
   *
   * <p>A predicate that throws lets nothing run, and causes {@link ErrorCode#RUN_FAILED}.
   */
  public void resume(Predicate<ToolCall> approved) {
    approvals.resume(requireNonNull(approved, "approved"));
  }

  /**
   * Returns the plugin that must come first in a host's own {@link Runner}. It lets only calls that
   * this adapter exposed run, none after the end, and turns a tool's failure into {@code {"error":
   * "TOOL_FAILED"}}.
   */
  public Plugin guard() {
    return guard(List.of());
  }

  /**
   * Returns {@link #guard()} with the host's plugins behind it, as one plugin. Unlike ADK, it logs
   * none of their exceptions, returns to the executor after each, and never closes them.
   */
  public Plugin guard(List<? extends Plugin> plugins) {
    return new GuardPlugin(invocation, toolCalls, approvals, events, List.copyOf(plugins));
  }

  /**
   * Returns one ADK tool for each tool of the context. Each only forwards the provider's call to
   * the host's function, which runs on the executor as a transport does.
   */
  public List<BaseTool> forwardingTools(
      BiFunction<ToolCall, CancellationSignal, CompletionStage<Map<String, Object>>> function) {
    List<BaseTool> tools = new ArrayList<>();
    for (ToolDefinition tool : invocation.tools()) {
      tools.add(
          new ForwardingTool(tool, toolCalls, call -> function.apply(call, signal), toolDecorator));
    }
    return tools;
  }

  /**
   * Returns the provider's call behind the id that ADK gives a tool, while that call is pending.
   */
  public Optional<ToolCall> toolCall(String adkId) {
    return toolCalls.find(adkId).map(PendingCall::call);
  }

  /** Returns the signal that the transport gets, for a host's own tools. */
  public CancellationSignal signal() {
    return signal;
  }

  /**
   * Subscribes to a {@link Runner}'s events on the executor, and ends the invocation when they end.
   * ADK runs under an unsampled span, because its own spans can hold message text.
   *
   * @return the outcome, which the deadline and {@link #cancel()} bring on time even while a tool
   *     or a plugin hangs. It completes on the thread that ends the invocation, or on another
   *     thread if a listener is busy. It never completes exceptionally. Cancelling it cancels the
   *     invocation.
   */
  public CompletableFuture<Outcome> supervise(Flowable<Event> run) {
    return new Supervisor(invocation, events, approvals).start(run);
  }

  /**
   * Ends an open invocation with {@link ErrorCode#CANCELLED}. Cancel callbacks and listeners run on
   * this thread, in the invocation's context. It cannot stop a transport or a tool that ignores
   * both signal and interrupt.
   */
  public void cancel() {
    invocation.cancel();
  }

  /** As {@link #cancel()}, with {@link ErrorCode#CLOSED}. Call it in {@code finally}. */
  public void dispose() {
    invocation.dispose();
  }

  /** The same as {@link #dispose()}. */
  @Override
  public void close() {
    dispose();
  }

  /** Configures an adapter. Not thread-safe. */
  public static final class Builder {
    private final Model model;
    private final Context context;
    private final CompletionTransport transport;
    private Limits limits = Limits.defaults();
    private Executor executor = SharedThreads.INSTANCE;
    private UnaryOperator<Runnable> decorator = UnaryOperator.identity();
    private BiFunction<ToolCall, Runnable, Runnable> toolDecorator = (_, task) -> task;
    private ToolEnvironment toolEnvironment = ToolEnvironment.DEFAULT;
    private Supplier<Map<String, String>> traceHeaders = Map::of;
    private Clock clock = SharedThreads.INSTANCE;

    private Builder(Model model, Context context, CompletionTransport transport) {
      this.model = requireNonNull(model, "model");
      this.context = requireNonNull(context, "context");
      this.transport = requireNonNull(transport, "transport");
    }

    @CanIgnoreReturnValue
    public Builder limits(Limits limits) {
      this.limits = requireNonNull(limits, "limits");
      return this;
    }

    /**
     * Sets where the transport, tools and ADK run: by default, on virtual threads. An executor that
     * runs a task on the submitting thread, as a full pool with {@code CallerRunsPolicy} does, lets
     * a blocked transport or tool hold that thread past the deadline.
     */
    @CanIgnoreReturnValue
    public Builder executor(Executor executor) {
      this.executor = requireNonNull(executor, "executor");
      return this;
    }

    /**
     * Wraps every task of the invocation, for instance to carry thread-local context into it. It
     * must restore what it found, as it also runs on threads that cancel or complete a tool's
     * stage.
     */
    @CanIgnoreReturnValue
    public Builder taskDecorator(UnaryOperator<Runnable> decorator) {
      this.decorator = requireNonNull(decorator, "decorator");
      return this;
    }

    /**
     * Wraps each call to the function behind {@link #forwardingTools}, for instance in its span.
     */
    @CanIgnoreReturnValue
    public Builder toolDecorator(BiFunction<ToolCall, Runnable, Runnable> decorator) {
      this.toolDecorator = requireNonNull(decorator, "decorator");
      return this;
    }

    /** Sets the source of {@link CancellationSignal#traceHeaders()}. It must not block. */
    @CanIgnoreReturnValue
    public Builder traceHeaders(Supplier<Map<String, String>> supplier) {
      this.traceHeaders = requireNonNull(supplier, "supplier");
      return this;
    }

    /** Not API. The starter passes the application's mapper and validator. */
    @CanIgnoreReturnValue
    public Builder toolEnvironment(ToolEnvironment environment) {
      this.toolEnvironment = environment;
      return this;
    }

    @CanIgnoreReturnValue
    Builder clock(Clock clock) {
      this.clock = clock;
      return this;
    }

    /**
     * Builds the adapter and starts its deadline.
     *
     * @throws FactCodeException if the context is invalid, too large or holds media, or if no
     *     thread can be had to keep the deadline
     */
    public FactCodeLlm build() {
      try {
        return new FactCodeLlm(this);
      } catch (FactCodeException refusal) {
        Diagnostics.failed(refusal, null);
        throw refusal;
      } catch (OutOfMemoryError noTimerThread) {
        FactCodeException failure = Errors.runFailed();
        Diagnostics.failed(failure, noTimerThread);
        throw failure;
      }
    }
  }
}
