package com.datamesh.factcode.adk.runner;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.google.adk.agents.InvocationContext;
import com.google.adk.agents.LlmAgent;
import com.google.adk.events.Event;
import com.google.adk.flows.llmflows.BaseLlmFlow;
import com.google.adk.flows.llmflows.RequestProcessor;
import com.google.adk.flows.llmflows.RequestProcessor.RequestProcessingResult;
import com.google.adk.models.LlmRequest;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A faster agent for a run without plugins. Without plugins, nothing can read a request or change
 * the session. So one small step replaces all of ADK's request processors, and the guard runs as a
 * tool callback, which costs less than a plugin.
 */
final class LeanAgent extends LlmAgent {

  private final Handover handover;
  private final LlmRequest toolsOnly;

  private LeanAgent(LlmAgent.Builder builder, Handover handover, List<BaseTool> tools) {
    super(builder);
    this.handover = handover;
    Map<String, BaseTool> byName = new HashMap<>();
    tools.forEach(tool -> byName.put(tool.name(), tool));
    toolsOnly = LlmRequest.builder().tools(byName).build();
  }

  static LlmAgent of(FactCodeLlm llm, List<BaseTool> tools) {
    Handover handover = new Handover(llm);
    Plugin guard = llm.guard();
    LlmAgent.Builder builder =
        handover
            .agentBuilder()
            .beforeToolCallback((_, tool, arguments, context) ->
                guard.beforeToolCallback(tool, arguments, context));
    return new LeanAgent(builder, handover, tools);
  }

  /** Goes straight to the flow, as there are no agent callbacks to call. */
  @Override
  public Flowable<Event> runAsync(InvocationContext context) {
    return runAsyncImpl(context);
  }

  @Override
  protected BaseLlmFlow determineLlmFlow() {
    return new BaseLlmFlow(List.<RequestProcessor>of(this::prepareRequest), List.of()) {};
  }

  private Single<RequestProcessingResult> prepareRequest(
      InvocationContext context, LlmRequest empty) {
    List<Event> events = context.session().events();
    List<Content> contents = new ArrayList<>(events.size());
    events.forEach(event -> contents.add(event.content().orElseThrow()));
    handover.take(toolsOnly.toBuilder().contents(contents));
    return Single.just(RequestProcessingResult.create(toolsOnly, List.of()));
  }
}
