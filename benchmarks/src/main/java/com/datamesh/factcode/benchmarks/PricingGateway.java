package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A model of all three APIs on loopback, which charges each request to a {@link PromptCache}. */
final class PricingGateway implements AutoCloseable {

  private static final ObjectMapper JSON = new JsonMapper();

  /** Providers report about this much. It is stored with each reply, and so counts in trimming. */
  private static final String USAGE_DETAILS =
      """
      "usage":{"prompt_tokens_details":{"cached_tokens":0,"audio_tokens":0},
      "completion_tokens_details":{"reasoning_tokens":0,"audio_tokens":0,
      "accepted_prediction_tokens":0,"rejected_prediction_tokens":0},
      """;

  private final PromptCache cache;
  private final String thinking;
  private final HttpServer server;
  private final List<Integer> requestBytes = new CopyOnWriteArrayList<>();
  private final AtomicInteger roundsLeft = new AtomicInteger();

  PricingGateway(PromptCache cache, int thinkingBytes) throws IOException {
    this.cache = cache;
    this.thinking = "t".repeat(thinkingBytes);
    System.setProperty("sun.net.httpserver.nodelay", "true");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
  }

  URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Makes the model call the first tool this many times before it answers. */
  void planRounds(int rounds) {
    roundsLeft.set(rounds);
  }

  /** Returns the size of each request so far. */
  List<Integer> requestBytes() {
    return requestBytes;
  }

  private void handle(HttpExchange exchange) throws IOException {
    byte[] body = exchange.getRequestBody().readAllBytes();
    JsonNode request = JSON.readTree(body);
    cache.charge(request);
    requestBytes.add(body.length);

    String path = exchange.getRequestURI().getPath();
    String id = "call_%024d".formatted(requestBytes.size());
    String reply =
        roundsLeft.getAndDecrement() > 0
            ? Replies.call(path, id, request.at("/tools/0").findPath("name").asText(), thinking)
            : Replies.answer(path, "The feed pump is running. ".repeat(40), thinking);
    exchange.sendResponseHeaders(200, 0);
    exchange.getResponseBody().write(reply.replace("\"usage\":{", USAGE_DETAILS).getBytes(UTF_8));
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
