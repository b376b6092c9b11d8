package com.datamesh.factcode.adk.internal.adk;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.invocation.Approvals;
import com.datamesh.factcode.adk.internal.invocation.Invocation;
import com.datamesh.factcode.adk.internal.invocation.PendingCall;
import com.datamesh.factcode.adk.internal.invocation.ReportsOwnStart;
import com.datamesh.factcode.adk.internal.invocation.RunEvents;
import com.datamesh.factcode.adk.internal.invocation.ToolCalls;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.validation.ResultValidator;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.adk.agents.BaseAgent;
import com.google.adk.agents.CallbackContext;
import com.google.adk.agents.InvocationContext;
import com.google.adk.agents.LlmAgent;
import com.google.adk.events.Event;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.Plugin;
import com.google.adk.plugins.PluginManager;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The first plugin of a run, with the host's plugins behind it. It lets only the calls run that the
 * adapter exposed, hides why a tool failed, and commits each result once no plugin can redact it.
 *
 * <p>A plugin's failure has already ended the invocation when it arrives here. So a callback that
 * comes before a model call or a tool can ignore the failure: the adapter refuses what follows.
 */
public final class GuardPlugin implements Plugin {

  private final Invocation invocation;
  private final ToolCalls toolCalls;
  private final Approvals approvals;
  private final RunEvents events;
  private final PluginChain plugins;

  public GuardPlugin(
      Invocation invocation,
      ToolCalls toolCalls,
      Approvals approvals,
      RunEvents events,
      List<Plugin> plugins) {
    this.invocation = invocation;
    this.toolCalls = toolCalls;
    this.approvals = approvals;
    this.events = events;
    this.plugins =
        new PluginChain(
            plugins, invocation.executor(), cause -> invocation.fail(Errors.runFailed(), cause));
  }

  @Override
  public String getName() {
    return "factcode-guard";
  }

  @Override
  public Maybe<Content> onUserMessageCallback(InvocationContext context, Content message) {
    return plugins.first(plugin -> plugin.onUserMessageCallback(context, message));
  }

  @Override
  public Maybe<Content> beforeRunCallback(InvocationContext context) {
    return plugins
        .first(plugin -> plugin.beforeRunCallback(context))
        .doOnSuccess(events::emitted)
        .onErrorComplete();
  }

  @Override
  public Maybe<Content> beforeAgentCallback(BaseAgent agent, CallbackContext context) {
    events.guardIsPresent();
    // A code executor appears in no request, but it would run code from the model's answer.
    if (agent instanceof LlmAgent llmAgent && llmAgent.codeExecutor().isPresent()) {
      invocation.fail(Errors.toolMismatch("the agent has a code executor"), null);
    }
    return plugins.first(plugin -> plugin.beforeAgentCallback(agent, context)).onErrorComplete();
  }

  @Override
  public Maybe<LlmResponse> beforeModelCallback(
      CallbackContext context, LlmRequest.Builder request) {
    // In both cases no model will be called, and no plugin may answer in the adapter's place.
    if (approvals.hasCallsToRun() || invocation.hasFailed()) {
      return Maybe.empty();
    }
    return plugins.first(plugin -> plugin.beforeModelCallback(context, request)).onErrorComplete();
  }

  @Override
  public Maybe<LlmResponse> afterModelCallback(CallbackContext context, LlmResponse response) {
    if (approvals.wereCallsJustExposed()) {
      return Maybe.empty(); // No model was called.
    }
    return plugins.first(plugin -> plugin.afterModelCallback(context, response));
  }

  @Override
  public Maybe<LlmResponse> onModelErrorCallback(
      CallbackContext context, LlmRequest.Builder request, Throwable error) {
    return plugins
        .first(plugin -> plugin.onModelErrorCallback(context, request, error))
        .onErrorComplete();
  }

  @Override
  public Maybe<Map<String, Object>> beforeToolCallback(
      BaseTool tool, Map<String, Object> arguments, ToolContext context) {
    PendingCall pending = toolCalls.find(context).orElse(null);
    if (pending == null
        || !pending.call().arguments().equals(arguments)
        || !toolCalls.claim(pending, tool, context)) {
      return Maybe.just(Projection.errorValue(ToolResultMessage.NOT_RUN));
    }
    return plugins
        .first(plugin -> plugin.beforeToolCallback(tool, arguments, context))
        .onErrorComplete()
        .switchIfEmpty(Maybe.defer(() -> start(pending, tool)));
  }

  /** Plugins hear that the tool failed but not why, and cannot answer for it here. */
  @Override
  public Maybe<Map<String, Object>> onToolErrorCallback(
      BaseTool tool, Map<String, Object> arguments, ToolContext context, Throwable error) {
    Map<String, Object> result =
        toolCalls
            .claimedBy(context)
            .map(call -> toolCalls.failed(call, error))
            .orElse(Projection.errorValue(ToolResultMessage.TOOL_FAILED));
    return plugins
        .first(plugin ->
            plugin.onToolErrorCallback(
                tool, arguments, context, new IllegalStateException(ToolResultMessage.TOOL_FAILED)))
        .ignoreElement()
        .onErrorComplete()
        .andThen(Maybe.just(result));
  }

  @Override
  public Maybe<Map<String, Object>> afterToolCallback(
      BaseTool tool,
      Map<String, Object> arguments,
      ToolContext context,
      Map<String, Object> result) {
    Map<String, Object> shown = ResultValidator.replaceCrash(tool, result);
    return plugins
        .first(plugin -> plugin.afterToolCallback(tool, arguments, context, shown))
        .onErrorReturn(_ -> Projection.errorValue(ToolResultMessage.OUTCOME_UNKNOWN))
        .switchIfEmpty(ResultValidator.isCrash(tool, result) ? Maybe.just(shown) : Maybe.empty())
        // A replaced value is final, because ADK then calls no later plugin or callback.
        .map(replacement -> commit(context, replacement).orElse(replacement))
        .switchIfEmpty(
            Maybe.defer(() ->
                mayChangeResults(context, this)
                    ? Maybe.empty()
                    : Maybe.fromOptional(commit(context, result))));
  }

  @Override
  public Maybe<Event> onEventCallback(InvocationContext context, Event event) {
    events.emitted(event);
    return plugins.first(plugin -> plugin.onEventCallback(context, event));
  }

  @Override
  public Maybe<Content> afterAgentCallback(BaseAgent agent, CallbackContext context) {
    return plugins.first(plugin -> plugin.afterAgentCallback(agent, context));
  }

  @Override
  public Completable afterRunCallback(InvocationContext context) {
    events.completed();
    return plugins.first(plugin -> plugin.afterRunCallback(context).toMaybe()).ignoreElement();
  }

  @Override
  public Completable onRunErrorCallback(InvocationContext context, Throwable error) {
    invocation.fail(error);
    return plugins
        .first(plugin -> plugin.onRunErrorCallback(context, error).toMaybe())
        .ignoreElement()
        .onErrorComplete();
  }

  /** Returns whether any plugin or callback gets a tool's value, apart from {@code except}'s. */
  static boolean mayChangeResults(ToolContext context, @Nullable GuardPlugin except) {
    InvocationContext run = context.invocationContext();
    return !(run.agent() instanceof LlmAgent agent && agent.canonicalAfterToolCallbacks().isEmpty())
        || !(run.pluginManager() instanceof PluginManager manager)
        || !manager.getPlugins().stream()
            .allMatch(plugin ->
                plugin instanceof GuardPlugin guard
                    && (guard == except || guard.plugins.isEmpty()));
  }

  /** Returns nothing if the tool may run now, or else the result to use in its place. */
  private Maybe<Map<String, Object>> start(PendingCall call, BaseTool tool) {
    // A forwarding tool records its start later, when it gets a thread of the executor.
    boolean mayRun =
        tool instanceof ReportsOwnStart ? !invocation.hasEnded() : toolCalls.start(call);
    return mayRun ? Maybe.empty() : Maybe.just(Projection.errorValue(ToolResultMessage.NOT_RUN));
  }

  /**
   * Commits a final value. If the value is refused, the invocation fails at once, and this returns
   * an error for the host's plugins to see in its place. If there are no such plugins, the other
   * calls of the batch may finish, and ADK's next request fails.
   */
  private Optional<Map<String, Object>> commit(ToolContext context, Map<String, Object> result) {
    return toolCalls
        .claimedBy(context)
        .flatMap(call -> toolCalls.commitFromAdk(call, requireNonNullElse(result, Map.of())))
        .filter(_ -> !plugins.isEmpty())
        .map(refusal -> Projection.errorValue(invocation.fail(refusal, null).code().name()));
  }
}
