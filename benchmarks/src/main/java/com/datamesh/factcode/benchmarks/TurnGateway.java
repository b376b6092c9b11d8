package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.LongAdder;

/**
 * An instant Chat Completions model on loopback, which makes one tool call for each user message.
 * The path {@code /bytes} returns the total size of the requests so far.
 */
public final class TurnGateway {

  static final String TEXT =
      "The feed pump is running, and its vibration is above the limit. ".repeat(16);

  private static final LongAdder REQUEST_BYTES = new LongAdder();

  private TurnGateway() {}

  public static void main(String[] args) throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    System.setProperty("sun.net.httpserver.maxIdleConnections", "2000");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 4096);
    server.createContext("/bytes", exchange -> sendReply(exchange, REQUEST_BYTES.toString()));
    server.createContext("/", TurnGateway::completeChat);
    server.start();
    System.out.println(server.getAddress().getPort());
  }

  private static void completeChat(HttpExchange exchange) throws IOException {
    String request = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
    REQUEST_BYTES.add(request.length());
    boolean hasResult =
        request.indexOf("\"role\":\"tool\"", request.lastIndexOf("\"role\":\"user\"")) >= 0;
    String path = exchange.getRequestURI().getPath();
    sendReply(
        exchange,
        hasResult
            ? Replies.answer(path, TEXT, "")
            : Replies.call(path, "call_" + Long.toHexString(System.nanoTime()), "status", ""));
  }

  private static void sendReply(HttpExchange exchange, String body) throws IOException {
    try (exchange) {
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, body.length());
      exchange.getResponseBody().write(body.getBytes(ISO_8859_1));
    }
  }
}
