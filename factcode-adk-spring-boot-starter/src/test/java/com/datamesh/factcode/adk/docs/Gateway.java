package com.datamesh.factcode.adk.docs;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Chat Completions and Responses on loopback. It calls the first tool on offer once for each
 * question, and then answers with the tool's result.
 */
final class Gateway implements AutoCloseable {

  final List<String> keys = new CopyOnWriteArrayList<>();
  final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  final Queue<Integer> failures = new ConcurrentLinkedQueue<>();
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

  Gateway() throws IOException {
    server.createContext("/", this::handle);
    server.start();
  }

  String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  private void handle(HttpExchange exchange) throws IOException {
    JsonNode request = new JsonMapper().readTree(exchange.getRequestBody());
    requests.add(request);
    keys.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
    boolean filtered = request.toString().contains("forbidden");
    Object reply =
        exchange.getRequestURI().getPath().endsWith("/responses")
            ? response(request, filtered)
            : chatCompletion(request, filtered);
    exchange.getResponseHeaders().add("Retry-After", "0");
    exchange.sendResponseHeaders(requireNonNullElse(failures.poll(), 200), 0);
    new JsonMapper().writeValue(exchange.getResponseBody(), reply);
    exchange.close();
  }

  private static Object chatCompletion(JsonNode request, boolean filtered) {
    JsonNode last = request.get("messages").get(request.get("messages").size() - 1);
    Object function = Map.of("name", request.at("/tools/0/function/name").asText());
    Object message =
        last.get("role").asText().equals("tool") || !request.has("tools")
            ? Map.of("content", last.get("content").asText())
            : Map.of("tool_calls", List.of(Map.of("id", "a", "function", function)));
    String reason = filtered ? "content_filter" : "stop";
    return Map.of("choices", List.of(Map.of("finish_reason", reason, "message", message)));
  }

  private static Object response(JsonNode request, boolean filtered) {
    if (filtered) {
      return Map.of(
          "status", "incomplete", "incomplete_details", Map.of("reason", "content_filter"));
    }
    JsonNode last = request.get("input").get(request.get("input").size() - 1);
    boolean takesId = request.at("/tools/0/parameters/properties").has("id");
    Object item =
        last.has("output")
            ? Map.of(
                "type",
                "message",
                "content",
                List.of(Map.of("type", "output_text", "text", last.get("output"))))
            : Map.of(
                "type",
                "function_call",
                "call_id",
                "a",
                "name",
                request.at("/tools/0/name"),
                "arguments",
                takesId ? "{\"id\":\"P-101\"}" : "{}");
    return Map.of("status", "completed", "output", List.of(item));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
