package com.datamesh.factcode.adk.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/**
 * An MCP server with the one tool {@code act}, on Streamable HTTP and on stdio. It counts how often
 * each call ran, and it misbehaves on request. JSON may use ' for ".
 */
public final class McpTestServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TOOLS =
      "{'tools':[{'name':'act','description':'Acts','inputSchema':{'type':'object','required':['id'],'properties':{"
          + "'id':{'type':'string'},'note':{'type':['string','null']},'limit':{'type':'integer'},"
          + "'due':{'oneOf':[{'type':'string'},{'type':'null'}]},"
          + "'untyped':{'description':'Any'},'owner':{'type':'string','nullable':true},"
          + "'state':{'enum':['open',null]},'label':{'type':'string','enum':['red',null]},"
          + "'edits':{'type':'array','items':{'type':'object','properties':{'text':{'type':'string'}}}}}}}]}";

  /** For each call's argument {@code id}, how often the call ran. */
  public final Map<String, Integer> runs = new ConcurrentHashMap<>();

  /** The Authorization header of each call, by the same id. */
  public final Map<String, String> tokens = new ConcurrentHashMap<>();

  /** Gives the member {@code result} or {@code error} for a call's parameters. It may block. */
  public volatile Function<JsonNode, String> tool =
      parameters -> "'result':{'content':[{'type':'text','text':'Done'}]}";

  public final AtomicInteger handshakesToRefuse = new AtomicInteger();
  public final AtomicInteger handshakeCount = new AtomicInteger();

  /** Runs before the server answers an HTTP handshake. It may block. */
  public volatile Runnable beforeHandshake = () -> {};

  /** Runs before the server answers a ping. It may block. */
  public volatile Runnable beforePing = () -> {};

  public final AtomicInteger refusedCalls = new AtomicInteger();
  public volatile int statusOfCalls = 200;
  public volatile int statusOfPings = 200;
  public volatile boolean ignoresPings;

  /** If true, a stdio server reads no message while a tool runs. */
  public volatile boolean oneAtATime;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<String> sessions = ConcurrentHashMap.newKeySet();
  private final HttpServer http;
  private final ServerSocket relays;
  private volatile Socket relay;
  private volatile long relayPid;

  public McpTestServer() {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      relays = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
      http = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    http.setExecutor(threads);
    http.createContext("/mcp", this::serveHttp);
    http.start();
    var _ = threads.submit(this::serveStdio);
  }

  public String url() {
    return "http://localhost:" + http.getAddress().getPort();
  }

  /** Returns the command that starts this server's stdio side. */
  public List<String> command() {
    String classes =
        Path.of(
                URI.create(
                    Relay.class.getProtectionDomain().getCodeSource().getLocation().toString()))
            .toString();
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-cp",
        classes,
        Relay.class.getName(),
        Integer.toString(relays.getLocalPort()));
  }

  public void forgetSessions() {
    sessions.clear();
  }

  /** Ends the stdio process, and closes the HTTP port with all its connections. */
  public void exit() {
    http.stop(0);
    if (relay != null) {
      ProcessHandle.of(relayPid)
          .ifPresent(process -> {
            process.destroyForcibly();
            process.onExit().join();
          });
    }
  }

  private boolean serveStdio() throws IOException {
    relay = relays.accept();
    relay.setTcpNoDelay(true);
    BufferedReader in = new BufferedReader(new InputStreamReader(relay.getInputStream(), UTF_8));
    PrintStream out = new PrintStream(relay.getOutputStream(), true, UTF_8);
    relayPid = Long.parseLong(in.readLine());
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      JsonNode request = JSON.readTree(line);
      Executor executor = oneAtATime ? Runnable::run : threads;
      executor.execute(() -> answer(request).ifPresent(out::println));
    }
    return true;
  }

  private void serveHttp(HttpExchange exchange) throws IOException {
    if (!exchange.getRequestMethod().equals("POST")) {
      respond(exchange, 405, "");
      return;
    }
    JsonNode request = JSON.readTree(exchange.getRequestBody());
    String method = request.path("method").asText();
    String session = exchange.getRequestHeaders().getFirst("Mcp-Session-Id");
    if (method.equals("initialize")) {
      handshakeCount.incrementAndGet();
      beforeHandshake.run();
      if (handshakesToRefuse.getAndUpdate(count -> Math.max(count - 1, 0)) > 0) {
        respond(exchange, 503, "Busy");
        return;
      }
      session = UUID.randomUUID().toString();
      sessions.add(session);
      exchange.getResponseHeaders().set("Mcp-Session-Id", session);
    }
    if (session == null || !sessions.contains(session)) {
      respond(exchange, session == null ? 400 : 404, "No such session");
    } else if (method.equals("tools/call") && statusOfCalls != 200) {
      refusedCalls.incrementAndGet();
      respond(exchange, statusOfCalls, "No");
    } else if (method.equals("ping") && statusOfPings != 200) {
      respond(exchange, statusOfPings, "No");
    } else {
      tokens.put(
          request.at("/params/arguments/id").asText(),
          String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
      Optional<String> answer = answer(request);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      respond(exchange, answer.isPresent() ? 200 : 202, answer.orElse(""));
    }
  }

  private static void respond(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  private Optional<String> answer(JsonNode request) {
    JsonNode parameters = request.path("params");
    String member =
        switch (request.path("method").asText()) {
          case "initialize" ->
              "'result':{'protocolVersion':"
                  + parameters.get("protocolVersion")
                  + ",'capabilities':{'tools':{}},'serverInfo':{'name':'test','version':'1'}}";
          case "tools/list" -> "'result':" + TOOLS;
          case "ping" -> {
            beforePing.run();
            yield ignoresPings ? null : "'result':{}";
          }
          case "tools/call" -> {
            runs.merge(parameters.at("/arguments/id").asText(), 1, Integer::sum);
            yield tool.apply(parameters);
          }
          default -> null;
        };
    return Optional.ofNullable(member)
        .map(json ->
            ("{'jsonrpc':'2.0','id':" + request.get("id") + "," + json + "}").replace('\'', '"'));
  }

  @Override
  public void close() throws IOException {
    threads.shutdownNow();
    exit();
    relays.close();
  }

  /** The process behind stdio. It only passes bytes on, so that a test can steer the server. */
  static final class Relay {
    private Relay() {}

    public static void main(String[] args) throws IOException {
      try (Socket server =
          new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[0]))) {
        server.setTcpNoDelay(true);
        server.getOutputStream().write((ProcessHandle.current().pid() + "\n").getBytes(UTF_8));
        var _ =
            Executors.newSingleThreadExecutor()
                .submit(() -> System.in.transferTo(server.getOutputStream()));
        server.getInputStream().transferTo(System.out);
      } finally {
        System.exit(0);
      }
    }
  }
}
