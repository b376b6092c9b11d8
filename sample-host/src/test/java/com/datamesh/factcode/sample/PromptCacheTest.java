package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A provider's prompt cache works only while requests begin alike. The sample loads only the newest
 * part of a conversation, and must still keep the first message that it sends.
 */
class PromptCacheTest {

  enum Api {
    CHAT_COMPLETIONS(
        "openai",
        "/chat/completions",
        """
        {"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":"fine"}}]}\
        """,
        """
        {"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"c",
        "type":"function","function":{"name":"stop_equipment","arguments":"{\\"equipmentId\\":\\"P-101\\"}"}}]}}]}\
        """),
    RESPONSES(
        "openai-responses",
        "/responses",
        """
        {"status":"completed","output":[{"type":"message","role":"assistant",
        "content":[{"type":"output_text","text":"fine"}]}]}\
        """,
        """
        {"status":"completed","output":[{"type":"function_call","call_id":"c","name":"stop_equipment",
        "arguments":"{\\"equipmentId\\":\\"P-101\\"}"}]}\
        """),
    ANTHROPIC(
        "anthropic",
        "/v1/messages",
        """
        {"type":"message","role":"assistant","stop_reason":"end_turn","content":[{"type":"text","text":"fine"}]}\
        """,
        """
        {"type":"message","role":"assistant","stop_reason":"tool_use","content":[{"type":"tool_use",
        "id":"c","name":"stop_equipment","input":{"equipmentId":"P-101"}}]}\
        """);

    final String profile;
    final String path;
    final String answer;
    final String stopCall;

    Api(String profile, String path, String answer, String stopCall) {
      this.profile = profile;
      this.path = path;
      this.answer = answer;
      this.stopCall = stopCall;
    }
  }

  private static final Pattern QUESTION = Pattern.compile("Question (\\d+)");

  /** For each request to the gateway, the number of its first question. */
  private final List<Integer> firstQuestions = new CopyOnWriteArrayList<>();

  private final AtomicBoolean callNext = new AtomicBoolean();
  private volatile String signature = "";
  private HttpServer gateway;

  @BeforeEach
  void startGateway() throws IOException {
    gateway = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    gateway.start();
  }

  @AfterEach
  void stopGateway() {
    gateway.stop(0);
  }

  private void serve(Api api, HttpExchange http) throws IOException {
    String request = new String(http.getRequestBody().readAllBytes(), UTF_8);
    firstQuestions.add(
        Integer.valueOf(QUESTION.matcher(request).results().findFirst().orElseThrow().group(1)));
    byte[] reply =
        withReasoning(callNext.getAndSet(false) ? api.stopCall : api.answer).getBytes(UTF_8);
    http.getResponseHeaders().add("Content-Type", "application/json");
    http.sendResponseHeaders(200, reply.length);
    http.getResponseBody().write(reply);
    http.close();
  }

  private String withReasoning(String reply) {
    if (signature.isEmpty()) {
      return reply;
    }
    return reply.contains("\"output\"")
        ? reply.replace(
            "\"output\":[",
            "\"output\":[{\"type\":\"reasoning\",\"encrypted_content\":\"" + signature + "\"},")
        : reply.replace(
            "\"content\":[",
            "\"content\":[{\"type\":\"thinking\",\"signature\":\"" + signature + "\"},");
  }

  /** The steps are as large with reasoning as without, so the model remembers as much. */
  @ParameterizedTest
  @CsvSource({
    "CHAT_COMPLETIONS,0",
    "RESPONSES,0",
    "ANTHROPIC,0",
    "RESPONSES,3000",
    "ANTHROPIC,3000"
  })
  void firstMessageMovesOnlyInLargeStepsAlsoAcrossARestartAndApprovals(
      Api api, int reasoningBytes, @TempDir Path folder) {
    signature = "s".repeat(reasoningBytes);
    gateway.createContext(api.path, http -> serve(api, http));
    String[] settings = {
      "spring.profiles.active=" + api.profile,
      "spring.datasource.url=jdbc:h2:file:" + folder.resolve("sample"),
      "sample.gateway.url=http://localhost:" + gateway.getAddress().getPort(),
      "sample.gateway.model=mock",
      "sample.gateway.api-key=",
      "factcode.adk.max-json-size=64KB" // The history then has room for about 20 turns.
    };

    String approvalId;
    try (Host host = new Host(settings)) {
      converse(host, 0, 45);
      approvalId = askForAStop(host, 45);
    }
    try (Host host = new Host(settings)) {
      approve(host, approvalId);
      converse(host, 46, 90);
    }

    List<Integer> starts = firstQuestions.stream().distinct().toList();
    assertThat(firstQuestions).isSorted();
    assertThat(starts).hasSizeGreaterThan(4);
    for (int i = 1; i < starts.size(); i++) {
      assertThat(starts.get(i) - starts.get(i - 1)).as("the steps of %s", starts).isBetween(6, 16);
    }
  }

  /** Every fourth question needs an approval. */
  private void converse(Host host, int from, int to) {
    for (int number = from; number < to; number++) {
      if (number % 4 == 0) {
        approve(host, askForAStop(host, number));
      } else {
        assertThat(ask(host, number).at("/text")).isEqualTo("fine");
      }
    }
  }

  private String askForAStop(Host host, int number) {
    callNext.set(true);
    return ask(host, number).at("/approvalId");
  }

  private void approve(Host host, String approvalId) {
    Client.Reply reply = host.engineer.decide("long", approvalId, "approve").join();
    assertThat(reply.outcomes()).containsExactly("OK");
    assertThat(reply.at("/text")).isEqualTo("fine");
  }

  private static Client.Reply ask(Host host, int number) {
    return host.engineer.ask("long", "Question " + number + " " + "x".repeat(1000));
  }
}
