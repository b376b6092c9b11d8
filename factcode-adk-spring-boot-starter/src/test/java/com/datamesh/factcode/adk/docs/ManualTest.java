package com.datamesh.factcode.adk.docs;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.LlmAgent;
import com.google.adk.events.Event;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.runner.Runner;
import com.google.adk.sessions.InMemorySessionService;
import com.google.adk.sessions.Session;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The Java examples in the manual, compiled and run. */
class ManualTest {

  private final Model model = new Model("acme", "m");
  private final ToolExecutor tools = (call, signal) -> completedFuture(Map.of("alarms", List.of()));
  private final Context context =
      Context.builder()
          .tools(List.of(ToolDefinition.of("list_alarms", "Lists alarms", Map.of())))
          .message(UserMessage.of("Any alarms?"))
          .build();
  private final ScriptedTransport transport =
      new ScriptedTransport()
          .thenCalls(ToolCall.of("call_1", "list_alarms", Map.of()))
          .thenText("None.");

  /** Nothing is sent: a test may reach no provider. */
  @Test
  void providers() {
    String key = "k";

    var openAi =
        HttpTransport.openAiResponses(URI.create("https://api.openai.com/v1")).withApiKey(key);
    var azure =
        HttpTransport.openAiResponses(URI.create("https://NAME.openai.azure.com/openai/v1"))
            .withHeader("api-key", key);
    var anthropic =
        HttpTransport.anthropic(URI.create("https://api.anthropic.com")).withApiKey(key);
    var gemini =
        HttpTransport.openAi(URI.create("https://generativelanguage.googleapis.com/v1beta/openai"))
            .withApiKey(key);
    var liteLlm = HttpTransport.openAi(URI.create("http://localhost:4000/v1")).withApiKey(key);
    var vllm = HttpTransport.openAi(URI.create("http://localhost:8000/v1"));
    var ollama = HttpTransport.openAi(URI.create("http://localhost:11434/v1"));

    assertThat(List.of(openAi, azure)).allMatch(each -> each.toString().endsWith("/v1/responses]"));
    assertThat(List.of(gemini, liteLlm, vllm, ollama))
        .allMatch(each -> each.toString().endsWith("/chat/completions]"));
    assertThat(anthropic).hasToString("HttpTransport[https://api.anthropic.com/v1/messages]");
  }

  @Test
  void cacheOptions() throws IOException {
    try (Gateway gateway = new Gateway()) {
      var openAi = HttpTransport.openAiResponses(URI.create(gateway.url()));
      var liteLlm = HttpTransport.openAi(URI.create(gateway.url()));
      var anthropic = HttpTransport.anthropic(URI.create(gateway.url()));
      String conversationId = "c1";

      var keyed = openAi.withOption("prompt_cache_key", conversationId);
      var claudeBehindLiteLlm = liteLlm.withOption("cache_control", Map.of("type", "ephemeral"));
      var forAnHour =
          anthropic.withOption("cache_control", Map.of("type", "ephemeral", "ttl", "1h"));
      var withoutMarks = anthropic.withoutPromptCaching();

      assertThat(firstRequest(keyed, gateway)).contains("\"prompt_cache_key\":\"c1\"");
      assertThat(firstRequest(claudeBehindLiteLlm, gateway)).contains("ephemeral");
      assertThat(firstRequest(forAnHour, gateway)).contains("\"ttl\":\"1h\"");
      assertThat(firstRequest(withoutMarks, gateway)).doesNotContain("cache_control");
    }
  }

  /** The gateway refuses the request, so it need not speak the transport's API. */
  private String firstRequest(CompletionTransport transport, Gateway gateway) {
    gateway.failures.add(400);
    var _ = new FactCodeRunner(tools).run(FactCodeLlm.builder(model, context, transport).build());
    return gateway.requests.remove(0).toString();
  }

  /** Stands for a host's own client. */
  interface Client {
    CompletableFuture<String> send(String modelId, List<Message> messages, boolean mayCallTools);
  }

  @Test
  void ownTransport() {
    Client client =
        (id, messages, mayCall) -> CompletableFuture.failedFuture(new IOException("provider text"));
    List<Throwable> causes = new CopyOnWriteArrayList<>();

    CompletionTransport own =
        (model, context, signal) -> {
          List<Message> messages = context.mended().messages();
          CompletableFuture<String> call =
              client.send(model.id(), messages, signal.remainingToolCalls() > 0);
          signal.onCancel(() -> call.cancel(true));
          return call.handle((text, failure) -> {
            if (failure != null) {
              throw new TransportException(TransportFailure.UNAVAILABLE, "No reply", failure);
            }
            return AssistantMessage.of(text);
          });
        };
    FactCodeLlm llm = FactCodeLlm.builder(model, context, own).build();

    llm.addListener(
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            if (cause != null) {
              causes.add(cause); // It may hold provider text and credentials.
            }
          }
        });

    assertThat(new FactCodeRunner(tools).run(llm).transportFailure())
        .hasValue(TransportFailure.UNAVAILABLE);
    assertThat(causes.get(0)).hasRootCauseMessage("provider text");
  }

  @Test
  void plugin() {
    Plugin redactor =
        new BasePlugin("redactor") {
          @Override
          public Maybe<Map<String, Object>> afterToolCallback(
              BaseTool tool,
              Map<String, Object> arguments,
              ToolContext context,
              Map<String, Object> result) {
            result.remove("alarms");
            return Maybe.empty();
          }
        };
    FactCodeRunner runner = new FactCodeRunner(tools, List.of(redactor));

    assertThat(
            runner
                .run(FactCodeLlm.builder(model, context, transport).build())
                .messages()
                .get(1)
                .text())
        .isEqualTo("{}");
  }

  @Test
  void ownRunner() {
    try (FactCodeLlm llm = FactCodeLlm.builder(model, context, transport).build()) {
      List<Event> events = new CopyOnWriteArrayList<>();

      List<BaseTool> adkTools = llm.forwardingTools(tools::execute);
      List<Content> contents = llm.getInitialContents();
      InMemorySessionService sessions = new InMemorySessionService();
      Session session = sessions.createSession("app", "user").blockingGet();
      for (Content content : contents.subList(0, contents.size() - 1)) {
        Event event =
            Event.builder().id(Event.generateEventId()).author("user").content(content).build();
        sessions.appendEvent(session, event).ignoreElement().blockingAwait();
      }
      Runner runner =
          Runner.builder()
              .appName("app")
              .agent(LlmAgent.builder().name("assistant").model(llm).tools(adkTools).build())
              .sessionService(sessions)
              .plugins(llm.guard())
              .build();
      Flowable<Event> run =
          runner.runAsync("user", session.id(), contents.get(contents.size() - 1));
      Outcome outcome = llm.supervise(run.doOnNext(events::add)).join();

      assertThat(outcome.text()).isEqualTo("None.").isEqualTo(events.get(2).stringifyContent());
    }
  }

  @Test
  void everyExampleInTheDocsIsCodeThatRuns() throws IOException {
    String sources =
        withoutSpace(
            read("../factcode-adk-spring-boot-starter/src/test", ".java")
                + read("../sample-host/src", ".java"));
    String docs = read("../docs", ".md") + read("../README.md", "");

    assertThat(blocks("java", docs))
        .isNotEmpty()
        .allSatisfy(
            example -> assertThat(sources.contains(withoutSpace(example))).as(example).isTrue());
    assertThat(blocks("json", read("../docs", "own-store.md")))
        .singleElement()
        .satisfies(json -> assertThat(MessageJson.readContext(json).messages()).hasSize(3));
    assertThat(read("../docs", "errors.md"))
        .contains(
            Stream.concat(Stream.of(ErrorCode.values()), Stream.of(TransportFailure.values()))
                .map(code -> "| `" + code + "` |")
                .toList());
  }

  private static List<String> blocks(String language, String markdown) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(markdown)
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  private static String withoutSpace(String text) {
    return text.replaceAll("\\s", "");
  }

  private static String read(String folder, String suffix) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(Path.of(folder))) {
      for (Path file : files.filter(path -> path.toString().endsWith(suffix)).toList()) {
        text.append(Files.readString(file));
      }
    }
    return text.toString();
  }
}
