package com.datamesh.factcode.adk.internal.adk;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.invocation.PendingCall;
import com.datamesh.factcode.adk.internal.invocation.ReportsOwnStart;
import com.datamesh.factcode.adk.internal.invocation.ToolCalls;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.adk.models.LlmRequest;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Single;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;

/** An ADK tool that only hands its calls to the host. The value is checked before ADK sees it. */
public final class ForwardingTool extends BaseTool implements ReportsOwnStart {

  private final ToolCalls toolCalls;
  private final Function<ToolCall, CompletionStage<Map<String, Object>>> host;
  private final BiFunction<ToolCall, Runnable, Runnable> decorator;

  public ForwardingTool(
      ToolDefinition definition,
      ToolCalls toolCalls,
      Function<ToolCall, CompletionStage<Map<String, Object>>> host,
      BiFunction<ToolCall, Runnable, Runnable> decorator) {
    super(definition.name(), definition.description());
    this.toolCalls = toolCalls;
    this.host = host;
    this.decorator = decorator;
  }

  /**
   * Adds no declaration, and only lets ADK find the tool. The model learns of its tools from the
   * context.
   */
  @Override
  public Completable processLlmRequest(LlmRequest.Builder request, ToolContext context) {
    Map<String, BaseTool> tools = new LinkedHashMap<>(request.build().tools());
    tools.put(name(), this);
    request.tools(tools);
    return Completable.complete();
  }

  @Override
  public Single<Map<String, Object>> runAsync(Map<String, Object> arguments, ToolContext context) {
    PendingCall pending = toolCalls.find(context).orElse(null);
    if (pending == null || !toolCalls.claim(pending, this, context)) {
      return Single.just(Projection.errorValue(ToolResultMessage.NOT_RUN));
    }
    boolean isFinal = !GuardPlugin.mayChangeResults(context, null);
    return toolCalls.run(pending, () -> forward(pending.call(), arguments), isFinal);
  }

  /** Calls the host with the provider's call, and with the arguments as the plugins left them. */
  private CompletionStage<Map<String, Object>> forward(
      ToolCall asked, Map<String, Object> arguments) {
    ToolCall call = asked.arguments().equals(arguments) ? asked : asked.withArguments(arguments);
    AtomicReference<CompletionStage<Map<String, Object>>> stage = new AtomicReference<>();
    decorator.apply(call, () -> stage.set(host.apply(call))).run();
    return requireNonNull(stage.get(), "The returned CompletionStage is null");
  }
}
