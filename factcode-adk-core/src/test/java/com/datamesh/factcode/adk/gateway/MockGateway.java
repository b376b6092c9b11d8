package com.datamesh.factcode.adk.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A provider of all three APIs on loopback, which refuses what breaks the {@link Rules}. JSON may
 * use ' for ", and SIGNED for a signature that is bound to the request.
 */
final class MockGateway implements AutoCloseable {

  static final Model MODEL = new Model("acme", "m");
  static final ObjectMapper JSON =
      JsonMapper.builder().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS).build();
  static final List<ToolDefinition> TOOLS =
      List.of(ToolDefinition.of("alarms", "Lists alarms", Map.of("type", "object")));

  record Request(URI uri, Headers headers, String text, JsonNode json) {
    JsonNode messages() {
      return json.path(json.has("input") ? "input" : "messages");
    }

    boolean forbidsCalls() {
      return json.path("tool_choice").toString().contains("none");
    }

    /** Whether the last message has a note from the transport. */
    boolean endsWithNote() {
      return messages().get(messages().size() - 1).toString().contains("Note from the application");
    }
  }

  record Response(int status, String body, Map<String, String> headers) {
    Response(int status, String body) {
      this(status, body, Map.of());
    }
  }

  final List<Request> requests = new CopyOnWriteArrayList<>();
  final List<ToolCall> ran = new CopyOnWriteArrayList<>();
  final List<Throwable> causes = new CopyOnWriteArrayList<>();

  /** Answers ahead of the script, unless it returns null. */
  volatile Function<Request, Response> policy = request -> null;

  private final Queue<Response> script = new ConcurrentLinkedQueue<>();
  private final List<Throwable> refusals = new CopyOnWriteArrayList<>();
  private final Set<String> issuedIds = ConcurrentHashMap.newKeySet();
  private final HttpServer server;

  MockGateway() {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::handle);
    server.start();
  }

  static String chat(String finishReason, String message) {
    return "{'choices':[{'finish_reason':"
        + (finishReason == null ? null : "'" + finishReason + "'")
        + ",'message':{"
        + message
        + "}}]}";
  }

  static String chatCall(String id, String more) {
    return chat(
        "tool_calls",
        more + "'tool_calls':[{'id':'" + id + "','function':{'name':'alarms','arguments':'{}'}}]");
  }

  static String claude(String stopReason, String blocks) {
    return "{'stop_reason':'" + stopReason + "','content':[" + blocks + "]}";
  }

  static Context ask(List<? extends Message> history) {
    return Context.builder()
        .systemPrompt("Be brief.")
        .tools(TOOLS)
        .messages(history)
        .message(UserMessage.of("Alarms?"))
        .build();
  }

  URI url() {
    return URI.create("http://localhost:" + server.getAddress().getPort());
  }

  HttpTransport transport(Dialect api) {
    return api.transport(url());
  }

  /** Scripts replies. After them, it answers "Done." */
  MockGateway play(String... bodies) {
    Stream.of(bodies).forEach(body -> script.add(new Response(200, body)));
    return this;
  }

  /** Gives this response to every request, and so to every retry. */
  MockGateway always(int status, String body) {
    policy = request -> new Response(status, body);
    return this;
  }

  MockGateway play(Response response) {
    script.add(response);
    return this;
  }

  FactCodeRunner runner() {
    return new FactCodeRunner((call, signal) -> {
      ran.add(call);
      return completedFuture(Map.of("count", ran.size()));
    });
  }

  InvocationResult run(CompletionTransport transport) {
    return run(transport, MODEL, ask(List.of()));
  }

  InvocationResult run(CompletionTransport transport, Model model, Context context) {
    return run(FactCodeLlm.builder(model, context, transport));
  }

  InvocationResult run(CompletionTransport transport, Limits limits) {
    return run(FactCodeLlm.builder(MODEL, ask(List.of()), transport).limits(limits));
  }

  InvocationResult run(FactCodeLlm.Builder builder) {
    FactCodeLlm llm = builder.build();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            if (cause != null) {
              causes.add(cause);
            }
          }
        });
    return runner().run(llm);
  }

  Request last() {
    return requests.get(requests.size() - 1);
  }

  private void handle(HttpExchange exchange) throws IOException {
    String text = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    Request request =
        new Request(
            exchange.getRequestURI(), exchange.getRequestHeaders(), text, JSON.readTree(text));
    requests.add(request);
    Dialect api = Dialect.at(request.uri());
    Response response;
    try {
      Rules.check(request.json(), api, issuedIds);
      assertThat(request.headers().containsKey("anthropic-version"))
          .isEqualTo(api == Dialect.ANTHROPIC);
      assertThat(request.headers().containsKey("Upgrade")).isFalse();
      String done = api.answer("Done.");
      response =
          Optional.ofNullable(policy.apply(request))
              .orElseGet(() -> requireNonNullElse(script.poll(), new Response(200, done)));
    } catch (AssertionError | RuntimeException refusal) {
      refusals.add(refusal);
      response = new Response(400, "{'error':{'type':'invalid_request_error'}}");
    }
    String body =
        response
            .body()
            .replace('\'', '"')
            .replace("SIGNED", Rules.signature(request.json(), request.messages().size()));
    Pattern.compile("\"id\":\"([^\"]+)")
        .matcher(body)
        .results()
        .forEach(id -> issuedIds.add(id.group(1)));
    exchange.getResponseHeaders().set("Retry-After", "0"); // So that no test waits for a retry.
    response.headers().forEach(exchange.getResponseHeaders()::set);
    exchange.sendResponseHeaders(response.status(), 0);
    exchange.getResponseBody().write(body.getBytes(UTF_8));
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
    assertThat(refusals).isEmpty();
  }
}
