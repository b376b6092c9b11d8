package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A conversation goes on after each kind of failure, over HTTP to a mock gateway. */
class RecoveryTest {

  private static final int WINDOW = 12_000;

  /** The transport says this when the tool budget is spent. The mock model calls a tool anyway. */
  private static final String BUDGET_NOTE = "No more tool calls are available";

  private static final List<String> REQUESTS = new CopyOnWriteArrayList<>();
  private static HttpServer gateway;
  private static Host host;

  private final String id = UUID.randomUUID().toString();

  @BeforeAll
  static void start() throws IOException {
    gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.createContext("/chat/completions", RecoveryTest::serve);
    gateway.start();
    host =
        new Host(
            "spring.profiles.active=openai",
            "sample.gateway.url=http://localhost:" + gateway.getAddress().getPort(),
            "sample.gateway.model=mock",
            "sample.gateway.api-key=");
  }

  @AfterAll
  static void stop() {
    host.close();
    gateway.stop(0);
  }

  /** Refuses by the whole request, as a filter or a window does, and else obeys the question. */
  private static void serve(HttpExchange http) throws IOException {
    String request = new String(http.getRequestBody().readAllBytes(), UTF_8);
    REQUESTS.add(request);
    List<JsonNode> messages =
        JsonMapper.shared().readTree(request).get("messages").valueStream().toList();
    String question =
        messages.stream()
            .filter(message -> message.get("role").asString().equals("user"))
            .reduce((older, newer) -> newer)
            .orElseThrow()
            .get("content")
            .toString()
            .replaceAll(".*\\\\n|\"", "");
    if (question.contains(BUDGET_NOTE)) {
      question = "look at P-101 for ever";
    }
    boolean toolRan = messages.get(messages.size() - 1).get("role").asString().equals("tool");
    if (request.length() > WINDOW) {
      refuse(http, 400, "context_length_exceeded");
    } else if (request.contains("forbidden") || request.contains("Air handler")) {
      refuse(http, 400, "content_filter");
    } else if (question.equals("fail twice") && REQUESTS.size() <= 3) {
      refuse(http, 503, "error");
    } else if (question.equals("spend the quota")) {
      refuse(http, 429, "insufficient_quota");
    } else if (question.startsWith("status ")) {
      refuse(http, Integer.parseInt(question.substring(7)), "error");
    } else if (question.startsWith("look at ") && (!toolRan || question.endsWith("for ever"))) {
      send(
          http,
          200,
          """
          {"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"c","type":"function",
          "function":{"name":"get_equipment_status","arguments":"{\\"equipmentId\\":\\"%s\\"}"}}]}}]}\
          """
              .formatted(question.split(" ", -1)[2]));
    } else if (!question.endsWith("and hang")) {
      send(
          http,
          200,
          """
          {"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"fine"}}]}\
          """);
    }
  }

  private static void refuse(HttpExchange http, int status, String code) throws IOException {
    send(http, status, "{\"error\":{\"message\":\"secret\",\"code\":\"" + code + "\"}}");
  }

  private static void send(HttpExchange http, int status, String body) throws IOException {
    http.getResponseHeaders().add("Content-Type", "application/json");
    http.sendResponseHeaders(status, 0);
    http.getResponseBody().write(body.getBytes(UTF_8));
    http.close();
  }

  @BeforeEach
  void sayHello() {
    REQUESTS.clear();
    host.viewer.ask(id, "remember me");
  }

  /** Returns the last request. */
  private String assertGoesOn() {
    assertThat(host.viewer.ask(id, "hello").at("/text")).isEqualTo("fine");
    int before = REQUESTS.size();
    assertThat(host.viewer.ask(id, "hello again").at("/text")).isEqualTo("fine");
    assertThat(REQUESTS).hasSize(before + 1);
    return REQUESTS.get(before);
  }

  @ParameterizedTest
  @CsvSource({
    "status 503,UNAVAILABLE,0",
    "status 429,RATE_LIMITED,0",
    "spend the quota,QUOTA_EXCEEDED,0",
    "status 401,UNAUTHORIZED,0",
    "forbidden,CONTENT_FILTERED,0",
    "look at AHU-3,CONTENT_FILTERED,1"
  })
  void afterARefusal(String question, String kind, int toolsRun) {
    Client.Reply failed = host.viewer.ask(id, question);

    assertThat(failed.statusAndCode()).isEqualTo("502 TRANSPORT_FAILED");
    assertThat(failed.at("/transportFailure")).isEqualTo(kind);
    assertThat(assertGoesOn()).contains("remember me");
    assertThat(host.viewer.read(id).outcomes()).hasSize(toolsRun);
    assertThat(host.viewer.read(id).body()).contains(question, kind).doesNotContain("secret");
  }

  @Test
  void failuresThatPassAreRetried() {
    assertThat(host.viewer.ask(id, "fail twice").at("/text")).isEqualTo("fine");
    assertThat(REQUESTS).hasSize(1 + 3);
  }

  @Test
  void answerSaysHowManyMessagesWereWithheld() {
    host.viewer.ask(id, "forbidden");
    Client.Reply reply = host.viewer.ask(id, "hello", "k");

    assertThat(reply.at("/withheldMessages")).isEqualTo("1");
    assertThat(host.viewer.ask(id, "hello", "k")).isEqualTo(reply);
    assertThat(host.viewer.read(id).json().findValuesAsString("withheldMessages"))
        .containsExactly("1");
  }

  @Test
  void afterACancelOnceAToolRan() {
    var reply = host.viewer.startAsking(id, "look at P-101 and hang");
    await().until(() -> REQUESTS.size() == 3);
    host.viewer.cancel(id);

    assertThat(reply.join().statusAndCode()).isEqualTo("409 CANCELLED");
    assertThat(assertGoesOn()).contains("remember me", "Feed pump");
  }

  @Test
  void afterALimitOnceAToolRan() {
    assertThat(host.viewer.ask(id, "look at P-101 for ever").statusAndCode())
        .isEqualTo("422 TOOL_CALL_LIMIT");
    assertThat(assertGoesOn()).contains("remember me", "Feed pump");
  }

  @Test
  void afterOneMessageThatOverflowsTheWindow() {
    assertThat(host.viewer.ask(id, "x".repeat(WINDOW)).at("/transportFailure"))
        .isEqualTo("CONTEXT_OVERFLOW");
    assertThat(assertGoesOn()).contains("remember me");
  }

  @Test
  void whileSlowGrowthOverflowsTheWindow() {
    for (int i = 0; i < 20; i++) {
      assertThat(host.viewer.ask(id, "note " + i + "x".repeat(WINDOW / 10)).at("/text"))
          .isEqualTo("fine");
    }

    assertThat(assertGoesOn()).contains("note 19");
    assertThat(host.viewer.read(id).json().get("messages")).hasSize(46);
  }
}
