package com.datamesh.factcode.benchmarks;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.core.type.TypeReference;
import com.google.adk.JsonBaseModel;
import com.google.adk.agents.LlmAgent;
import com.google.adk.events.Event;
import com.google.adk.models.BaseLlm;
import com.google.adk.models.BaseLlmConnection;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.runner.Runner;
import com.google.adk.sessions.InMemorySessionService;
import com.google.adk.sessions.Session;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.genai.types.Content;
import com.google.genai.types.FunctionCall;
import com.google.genai.types.FunctionResponse;
import com.google.genai.types.Part;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.openai.OpenAiChatModel;
import io.reactivex.rxjava3.core.Flowable;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * ADK as its documentation wires it, on LangChain4j's OpenAI client through the least {@link
 * BaseLlm} that works. It checks nothing, and its tools and contents are built ahead.
 */
public final class Peer extends BaseLlm {

  private static final List<ToolSpecification> SPECIFICATIONS =
      Workload.TOOL_NAMES.stream()
          .map(name ->
              ToolSpecification.builder()
                  .name(name)
                  .description("Reads " + name)
                  .parameters(JsonObjectSchema.builder().addStringProperty("id").build())
                  .build())
          .toList();
  private static final TypeReference<Map<String, Object>> OBJECT = new TypeReference<>() {};

  private final ChatModel client;
  private final Workload.Input input;
  private final List<BaseTool> tools;
  private final List<Content> contents;

  private Peer(ChatModel client, Workload.Input input) {
    super("peer");
    this.client = client;
    this.input = input;
    tools =
        Workload.TOOL_NAMES.stream()
            .<BaseTool>map(name -> FunctionTool.create(this, name))
            .toList();
    try (FactCodeLlm llm =
        FactCodeLlm.builder(Workload.MODEL, input.context(), new ScriptedTransport()).build()) {
      contents = llm.getInitialContents();
    }
  }

  static Function<Workload.Input, Supplier<String>> on(URI gateway) {
    ChatModel client =
        OpenAiChatModel.builder()
            .baseUrl(gateway.toString())
            .apiKey("none")
            .modelName(Workload.MODEL.id())
            .build();
    return input -> new Peer(client, input)::run;
  }

  public Map<String, Object> alarms(String id) {
    return input.result();
  }

  public Map<String, Object> status(String id) {
    return input.result();
  }

  public Map<String, Object> order(String id) {
    return input.result();
  }

  private String run() {
    InMemorySessionService sessions = new InMemorySessionService();
    Session session = sessions.createSession("app", "user").blockingGet();
    for (Content content : contents.subList(0, contents.size() - 1)) {
      Event event =
          Event.builder().id(Event.generateEventId()).author("user").content(content).build();
      var _ = sessions.appendEvent(session, event).blockingGet();
    }
    return Runner.builder()
        .appName("app")
        .agent(LlmAgent.builder().name("agent").model(this).tools(tools).build())
        .sessionService(sessions)
        .build()
        .runAsync("user", session.id(), contents.getLast())
        .blockingLast()
        .stringifyContent();
  }

  @Override
  public Flowable<LlmResponse> generateContent(LlmRequest request, boolean stream) {
    return Flowable.fromCallable(() -> {
      List<ChatMessage> messages =
          new ArrayList<>(List.of(SystemMessage.from(input.context().systemPrompt())));
      request.contents().forEach(content -> messages.add(message(content)));
      AiMessage reply =
          client
              .chat(
                  ChatRequest.builder()
                      .messages(messages)
                      .toolSpecifications(SPECIFICATIONS)
                      .build())
              .aiMessage();
      return LlmResponse.builder()
          .content(Content.builder().role("model").parts(part(reply)).build())
          .build();
    });
  }

  /** No workload has more than one call or result in a message. */
  private static ChatMessage message(Content content) {
    List<Part> parts = content.parts().orElseThrow();
    Part last = parts.getLast();
    String text = parts.get(0).text().orElse(null);
    FunctionResponse result = last.functionResponse().orElse(null);
    if (result != null) {
      return ToolExecutionResultMessage.from(
          result.id().orElseThrow(),
          result.name().orElseThrow(),
          JsonBaseModel.toJsonString(result.response().orElseThrow()));
    }
    FunctionCall call = last.functionCall().orElse(null);
    if (call != null) {
      String arguments = JsonBaseModel.toJsonString(call.args().orElseThrow());
      return AiMessage.from(
          text,
          List.of(
              ToolExecutionRequest.builder()
                  .id(call.id().orElseThrow())
                  .name(call.name().orElseThrow())
                  .arguments(arguments)
                  .build()));
    }
    return content.role().orElseThrow().equals("user")
        ? UserMessage.from(text)
        : AiMessage.from(text);
  }

  private static Part part(AiMessage reply) throws IOException {
    if (!reply.hasToolExecutionRequests()) {
      return Part.fromText(reply.text());
    }
    ToolExecutionRequest call = reply.toolExecutionRequests().get(0);
    return Part.builder()
        .functionCall(
            FunctionCall.builder()
                .id(call.id())
                .name(call.name())
                .args(JsonBaseModel.getMapper().readValue(call.arguments(), OBJECT)))
        .build();
  }

  @Override
  public BaseLlmConnection connect(LlmRequest request) {
    throw new UnsupportedOperationException();
  }
}
