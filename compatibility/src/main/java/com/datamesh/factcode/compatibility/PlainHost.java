package com.datamesh.factcode.compatibility;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolValues;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.FunctionDeclaration;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.reactivex.rxjava3.core.Single;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Runs one tool round over HTTP with no Spring. */
public final class PlainHost {

  static final Model MODEL = new Model("acme", "m");
  static final Context QUESTION =
      Context.builder().tools(toolbox().definitions()).message(UserMessage.of("When?")).build();

  /** The one tool. A toolbox must work without the MCP SDK and without Spring AI. */
  record Clock(BooleanSupplier holdsInTool) {
    @Schema
    public Map<String, Object> clock() {
      return Map.of("a", List.of(Instant.EPOCH, holdsInTool.getAsBoolean()));
    }
  }

  private PlainHost() {}

  private static Toolbox toolbox() {
    return Toolbox.of(List.of(FunctionTool.create(new Clock(() -> true), "clock"), new Echo()));
  }

  /** A tool that is not a method, which a toolbox tells apart from an MCP tool. */
  static final class Echo extends BaseTool {
    Echo() {
      super("echo", "Echoes");
    }

    @Override
    public Optional<FunctionDeclaration> declaration() {
      return Optional.of(FunctionDeclaration.builder().build());
    }

    @Override
    public Single<Map<String, Object>> runAsync(Map<String, Object> args, ToolContext context) {
      return Single.just(args);
    }
  }

  public static void main(String[] args) {
    check(FactCodeLlm.builder(MODEL, QUESTION, transport()).build(), toolbox());
  }

  /** A gateway on loopback that asks for the tool, and then answers with its result. */
  static CompletionTransport transport() {
    HttpServer gateway;
    try {
      gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    gateway.createContext("/", PlainHost::reply);
    Thread daemon = new Thread(gateway::start); // The server's thread inherits that.
    daemon.setDaemon(true);
    daemon.start();
    return HttpTransport.openAi(URI.create("http://localhost:" + gateway.getAddress().getPort()));
  }

  private static void reply(HttpExchange exchange) throws IOException {
    JsonNode messages = new JsonMapper().readTree(exchange.getRequestBody()).get("messages");
    Object message =
        messages.size() == 1
            ? Map.of("tool_calls", List.of(Map.of("id", "a", "function", Map.of("name", "clock"))))
            : Map.of("content", messages.at("/2/content").asText());
    exchange.sendResponseHeaders(200, 0);
    new JsonMapper()
        .writeValue(
            exchange.getResponseBody(), Map.of("choices", List.of(Map.of("message", message))));
  }

  static void check(FactCodeLlm llm, Toolbox tools) {
    try (llm) {
      String text = new FactCodeRunner(tools).run(llm).text();

      boolean mapped = new JsonMapper().convertValue(QUESTION, Context.class).equals(QUESTION);
      boolean parsed = ToolValues.fromText("{}").isEmpty(); // Also without the MCP SDK.
      System.out.println(
          mapped && parsed && text.equals("{\"a\":[\"1970-01-01T00:00:00Z\",true]}")
              ? "Answered"
              : text);
    }
  }
}
