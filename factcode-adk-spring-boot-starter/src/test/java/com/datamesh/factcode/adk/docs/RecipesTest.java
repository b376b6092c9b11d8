package com.datamesh.factcode.adk.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The recipes for SSE, WebFlux, Spring AI and a closing invocation, in a real web host. */
@SpringBootTest(
    classes = RecipesTest.Host.class,
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = {"server.address=127.0.0.1", "spring.main.banner-mode=off"})
class RecipesTest {

  private static final Model MODEL = new Model("acme", "m");
  private static final ToolCall CALL = ToolCall.of("a", "stop", Map.of());
  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("stop", "Stops the pump", Map.of())))
          .message(UserMessage.of("Stop it"))
          .build();

  @Autowired private Host host;
  @Autowired private FactCodeLlmFactory factory;
  @Autowired private ScriptedTransport transport;

  @BeforeEach
  void resetScript() {
    transport.reset();
  }

  @AfterEach
  void scriptIsUsedUp() {
    transport.assertUsedUp();
  }

  @EnableAutoConfiguration
  @RestController
  static class Host {
    final List<Message> history = new CopyOnWriteArrayList<>();
    final Executor storeThreads = ForkJoinPool.commonPool();
    final FactCodeRunner runner =
        new FactCodeRunner((call, signal) -> completedFuture(Map.of("log", "x".repeat(50_000))));
    private final Model model = MODEL;
    private final Context context = QUESTION;
    @Autowired private FactCodeLlmFactory factory;

    @Bean
    static ScriptedTransport transport() {
      return new ScriptedTransport();
    }

    InvocationResult store(InvocationResult result) {
      history.addAll(result.messages());
      return result;
    }

    @GetMapping("/progress")
    SseEmitter progress() {
      SseEmitter events = new SseEmitter(factory.limits().timeout().plusSeconds(5).toMillis());
      FactCodeLlm llm = factory.create(model, context);
      BiConsumer<String, Map<String, ?>> send =
          (name, data) -> {
            try {
              events.send(SseEmitter.event().name(name).data(MessageJson.writeObject(data)));
            } catch (IOException | IllegalStateException clientHasGone) {
              llm.cancel();
            }
          };
      llm.addListener(
          new InvocationListener() {
            @Override
            public void onToolStart(ToolCall call) {
              send.accept("start", Map.of("tool", call.name()));
            }

            @Override
            public void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {
              send.accept("end", Map.of("tool", call.name(), "failed", result.isError()));
            }
          });
      var _ =
          runner
              .start(llm)
              .thenApplyAsync(result -> store(result).text(), storeThreads)
              .whenComplete((text, failure) -> {
                llm.dispose();
                send.accept(
                    "done", failure == null ? Map.of("text", text) : Map.of("failed", true));
                events.complete();
              });
      return events;
    }

    Mono<String> answer() {
      return Mono.using(
          () -> factory.create(model, context),
          llm ->
              Mono.fromFuture(runner.start(llm).thenApplyAsync(this::store, storeThreads), true)
                  .map(InvocationResult::text),
          FactCodeLlm::dispose);
    }

    InvocationResult answerOrClose(Context context) {
      Set<ErrorCode> closable =
          EnumSet.of(
              ErrorCode.TOOL_CALL_LIMIT, ErrorCode.UNKNOWN_TOOL, ErrorCode.REQUEST_TOO_LARGE);
      InvocationResult first = run(context, factory.limits());
      return first.error().filter(closable::contains).isEmpty()
          ? first
          : run(context.plus(first.messages()), factory.limits().withMaxToolCalls(0));
    }

    InvocationResult run(Context context, Limits limits) {
      try (FactCodeLlm llm =
          factory.create(model, context.trimmedTo(limits.maxJsonBytes() / 2), limits)) {
        return store(runner.run(llm));
      }
    }
  }

  @Test
  void progressOverSse(@Value("${local.server.port}") int port) throws Exception {
    transport.thenCalls(CALL).thenText("Stopped.\nevent:forged");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://localhost:" + port + "/progress")).build();

    assertThat(
            HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofLines())
                .body()
                .filter(line -> !line.startsWith("data:") && !line.isEmpty()))
        .containsExactly("event:start", "event:end", "event:done");
  }

  @Test
  void webFluxStoresWhatToolsDidAfterADisconnect() throws IOException {
    host.history.clear();
    transport.thenCalls(CALL).thenHang();
    var handler =
        RouterFunctions.toHttpHandler(
            RouterFunctions.route()
                .GET("/", request -> ServerResponse.ok().body(host.answer(), String.class))
                .build());
    DisposableServer server =
        HttpServer.create()
            .host("127.0.0.1")
            .handle(new ReactorHttpHandlerAdapter(handler))
            .bindNow();

    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      client.getOutputStream().write("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
      await().until(() -> transport.requests().size() == 2);
    }

    await()
        .untilAsserted(() ->
            assertThat(host.history)
                .hasSize(2)
                .last()
                .matches(result -> result.text().contains("log")));
    assertThat(transport.requests().get(1).signal().isCancelled()).isTrue();
    server.disposeNow();
  }

  static class Alarms {
    @Tool(description = "Counts an area's alarms")
    int count(String area) {
      return area.length();
    }
  }

  @Test
  void springAiTools() {
    Toolbox tools = SpringAiTools.toolbox(ToolCallbacks.from(new Alarms()));

    transport.thenCalls(ToolCall.of("a", "count", Map.of("area", "north"))).thenText("ok");
    Context context =
        Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build();
    assertThat(
            new FactCodeRunner(tools).run(factory.create(MODEL, context)).messages().get(1).text())
        .isEqualTo("{\"result\":5}");
    assertThat(tools.definitions().get(0).parameters().toString()).contains("area");
  }

  @ParameterizedTest
  @EnumSource(names = {"TOOL_CALL_LIMIT", "UNKNOWN_TOOL", "REQUEST_TOO_LARGE"})
  void closingInvocation(ErrorCode code) {
    ToolCall[] batch =
        IntStream.range(0, code == ErrorCode.TOOL_CALL_LIMIT ? 4 : 3)
            .mapToObj(i ->
                ToolCall.of("c" + i, code == ErrorCode.UNKNOWN_TOOL ? "other" : "stop", Map.of()))
            .toArray(ToolCall[]::new);
    transport.thenCalls(batch).thenText("From what I have.");
    List<Message> old = List.of(UserMessage.of("x".repeat(125_000)), AssistantMessage.of("ok"));

    InvocationResult result =
        host.answerOrClose(QUESTION.withMessages(old).plus(QUESTION.messages()));

    assertThat(result.text()).isEqualTo("From what I have.");
    assertThat(transport.requests().get(1).context().messages())
        .hasSize(code == ErrorCode.REQUEST_TOO_LARGE ? 5 : 3);
  }
}
