package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.google.adk.agents.LlmAgent;
import com.google.adk.agents.RunConfig;
import com.google.adk.agents.RunConfig.ToolExecutionMode;
import com.google.adk.events.Event;
import com.google.adk.plugins.Plugin;
import com.google.adk.runner.Runner;
import com.google.adk.sessions.BaseSessionService;
import com.google.adk.sessions.InMemorySessionService;
import com.google.adk.sessions.Session;
import com.google.adk.tools.Annotations;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Single;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** ADK's stock wiring around an adapter, as a host would build it. */
public final class HostRunner {

  private final FactCodeLlm llm;
  private final ToolExecutor executor;

  final LlmAgent.Builder agent;
  final List<Plugin> plugins = new ArrayList<>();
  final RunConfig.Builder config = RunConfig.builder();
  final List<Content> contents;
  BaseSessionService sessions = new InMemorySessionService();

  HostRunner(FactCodeLlm llm, ToolExecutor executor) {
    this.llm = llm;
    this.executor = executor;
    contents = new ArrayList<>(llm.getInitialContents());
    plugins.add(llm.guard());
    agent =
        LlmAgent.builder()
            .name("host")
            .model(llm)
            .tools(FunctionTool.create(this, "alarms"), FunctionTool.create(this, "status"));
  }

  public Single<Map<String, Object>> alarms(ToolContext toolContext) {
    ToolCall call = llm.toolCall(toolContext.functionCallId().orElseThrow()).orElseThrow();
    return Single.fromCompletionStage(executor.execute(call, llm.signal()));
  }

  public Single<Map<String, Object>> status(
      @Annotations.Schema(name = "note", optional = true) String note,
      @Annotations.Schema(name = "id", optional = true) Long id,
      @Annotations.Schema(name = "x", optional = true) Double x,
      ToolContext toolContext) {
    return alarms(toolContext);
  }

  HostRunner mode(ToolExecutionMode mode) {
    config.toolExecutionMode(mode);
    return this;
  }

  Flowable<Event> events() {
    Session session = sessions.createSession("app", "user").blockingGet();
    for (Content content : contents.subList(0, contents.size() - 1)) {
      Event event =
          Event.builder().id(Event.generateEventId()).author("user").content(content).build();
      var _ = sessions.appendEvent(session, event).blockingGet();
    }
    return Runner.builder()
        .appName("app")
        .agent(agent.build())
        .sessionService(sessions)
        .plugins(plugins)
        .build()
        .runAsync("user", session.id(), contents.get(contents.size() - 1), config.build());
  }

  List<Event> run() {
    return events().toList().blockingGet();
  }
}
