package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.LlmAgent;
import com.google.adk.models.BaseLlm;
import com.google.adk.models.BaseLlmConnection;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.runner.InMemoryRunner;
import com.google.adk.runner.Runner;
import com.google.adk.tools.FunctionTool;
import com.google.genai.types.Content;
import com.google.genai.types.GenerateContentConfig;
import com.google.genai.types.Part;
import io.reactivex.rxjava3.core.Flowable;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The examples of adk.md and invocations.md, compiled and run. */
public class FromAdkTest {

  private static final String INSTRUCTION = "You assist the staff of a plant.";

  private final Model model = new Model("acme", "m");
  private final Alarms alarms = new Alarms();
  private final Toolbox toolbox = Toolbox.of(List.of(FunctionTool.create(alarms, "listAlarms")));

  /** Stands for a host's existing tool. */
  public static final class Alarms {
    public Map<String, Object> listAlarms() {
      return Map.of("alarms", List.of("P-101"));
    }
  }

  /** Stands for one of ADK's own models. It calls the tool, and answers with the tool's result. */
  private static final class AdkModel extends BaseLlm {
    final List<LlmRequest> requests = new CopyOnWriteArrayList<>();

    AdkModel() {
      super("fake");
    }

    @Override
    public Flowable<LlmResponse> generateContent(LlmRequest request, boolean stream) {
      requests.add(request);
      Content last = request.contents().get(request.contents().size() - 1);
      Part part =
          last.parts()
              .orElseThrow()
              .get(0)
              .functionResponse()
              .map(result -> Part.fromText(result.response().orElseThrow().toString()))
              .orElse(Part.fromFunctionCall("listAlarms", Map.of()));
      return Flowable.just(
          LlmResponse.builder()
              .content(Content.builder().role("model").parts(part).build())
              .build());
    }

    @Override
    public BaseLlmConnection connect(LlmRequest request) {
      throw new UnsupportedOperationException();
    }
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // Plain ADK can leave its trace context on this thread.
  void before() {
    AdkModel adkModel = new AdkModel();
    io.opentelemetry.context.Context outer = io.opentelemetry.context.Context.current();

    LlmAgent agent =
        LlmAgent.builder()
            .name("assistant")
            .model(adkModel)
            .instruction("You assist the staff of a plant.")
            .generateContentConfig(GenerateContentConfig.builder().temperature(0.2f).build())
            .tools(FunctionTool.create(alarms, "listAlarms"))
            .build();
    Runner runner = new InMemoryRunner(agent, "plant");
    String sessionId = runner.sessionService().createSession("plant", "user").blockingGet().id();

    Content question = Content.fromParts(Part.fromText("Any alarms?"));
    String answer = runner.runAsync("user", sessionId, question).blockingLast().stringifyContent();

    var _ = outer.makeCurrent();
    LlmRequest sent = adkModel.requests.get(0);
    assertThat(answer).contains("P-101");
    assertThat(sent.getSystemInstructions().get(0)).startsWith(INSTRUCTION);
    assertThat(sent.config().orElseThrow().temperature()).hasValue(0.2f);
  }

  @Test
  void after() throws IOException {
    try (Gateway gateway = new Gateway()) {
      URI url = URI.create(gateway.url());
      String key = "k";
      String answer;

      CompletionTransport transport =
          HttpTransport.openAi(url).withApiKey(key).withOption("temperature", 0.2);
      Toolbox toolbox = Toolbox.of(List.of(FunctionTool.create(alarms, "listAlarms")));
      FactCodeRunner runner = new FactCodeRunner(toolbox);
      List<Message> history = new ArrayList<>();

      history.add(UserMessage.of("Any alarms?"));
      Context context =
          Context.builder()
              .systemPrompt("You assist the staff of a plant.")
              .tools(toolbox.definitions())
              .messages(history)
              .build();
      try (FactCodeLlm llm = FactCodeLlm.builder(model, context, transport).build()) {
        InvocationResult result = runner.run(llm);
        history.addAll(result.messages());
        answer = result.text();
      }

      assertThat(answer).contains("P-101");
      assertThat(history).hasSize(4);
      assertThat(gateway.requests.get(0).at("/messages/0").toString()).contains(INSTRUCTION);
      assertThat(gateway.requests.get(0).get("temperature").asDouble()).isEqualTo(0.2);
    }
  }

  @Test
  void oneInvocationForEachStep() {
    ScriptedTransport transport = new ScriptedTransport().thenText("Draft").thenText("Report");
    FactCodeRunner runner = new FactCodeRunner(toolbox);

    String text = "P-101 stopped at noon.";
    for (String instruction : List.of("Draft a shift report.", "Shorten this report.")) {
      Context context =
          Context.builder().systemPrompt(instruction).message(UserMessage.of(text)).build();
      try (FactCodeLlm llm = FactCodeLlm.builder(model, context, transport).build()) {
        text = runner.run(llm).text();
      }
    }

    assertThat(text).isEqualTo("Report");
    assertThat(transport.requests().get(1).context().messages())
        .containsExactly(UserMessage.of("Draft"));
  }

  @Test
  void runningAndListening() {
    ScriptedTransport transport =
        new ScriptedTransport()
            .thenCalls(ToolCall.of("a", "listAlarms", Map.of()))
            .thenText("One.");
    Context context =
        Context.builder().tools(toolbox.definitions()).message(UserMessage.of("Alarms?")).build();
    FactCodeRunner runner = new FactCodeRunner(toolbox);
    List<Message> history = new ArrayList<>();
    List<String> progress = new CopyOnWriteArrayList<>();
    String answer;

    FactCodeLlm llm = FactCodeLlm.builder(model, context, transport).build();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onToolStart(ToolCall call) {
            progress.add("Running " + call.name());
          }
        });
    try {
      InvocationResult result = runner.run(llm);
      history.addAll(result.messages()); // Store these also after a failure.
      answer = result.error().isPresent() ? "Sorry, that did not work." : result.text();
    } finally {
      llm.dispose();
    }

    assertThat(answer).isEqualTo("One.");
    assertThat(history).hasSize(3);
    assertThat(progress).containsExactly("Running listAlarms");
  }
}
