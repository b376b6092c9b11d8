package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.MockGateway.MODEL;
import static com.datamesh.factcode.adk.gateway.MockGateway.ask;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.gateway.MockGateway.Response;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Addresses, headers, options, retries and sockets. */
class HttpTransportTest {

  private static final String KEY = "sk-planted/key";

  @AutoClose private final MockGateway gateway = new MockGateway();

  @Test
  void urlKeyHeadersAndOptionsArrive() {
    AtomicInteger token = new AtomicInteger();
    HttpTransport transport =
        HttpTransport.openAi(URI.create(gateway.url() + "/a%20b/v1/?api-version=1%262"))
            .withApiKey(KEY + "\r\n")
            .withHeader("x-token", "fixed")
            .withHeaders(() -> Map.of("X-Token", "t" + token.incrementAndGet()))
            .withOption("temperature", new BigDecimal("0.10"));

    gateway.play(MockGateway.chatCall("a", "")).run(transport);

    assertThat(gateway.last().uri()).hasToString("/a%20b/v1/chat/completions?api-version=1%262");
    assertThat(gateway.last().headers().get("Authorization")).containsExactly("Bearer " + KEY);
    assertThat(gateway.last().headers().get("X-Token")).containsExactly("t2");
    assertThat(gateway.last().text())
        .contains("\"temperature\":0.10", "\"model\":\"m\"", "\"description\":\"Lists alarms\"");
  }

  @Test
  void hostsOwnClientIsUsedAndToolOptionsNeedTools() {
    AtomicInteger tasks = new AtomicInteger();
    Executor counting =
        task -> {
          tasks.incrementAndGet();
          ForkJoinPool.commonPool().execute(task);
        };
    HttpTransport transport =
        gateway
            .transport(Dialect.ANTHROPIC)
            .withApiKey(KEY)
            .withOption("tool_choice", Map.of("type", "any"))
            .withClient(HttpClient.newBuilder().executor(counting).build());

    assertThat(
            gateway
                .run(transport, MODEL, Context.builder().message(UserMessage.of("Q")).build())
                .text())
        .isEqualTo("Done.");
    assertThat(tasks).hasPositiveValue();
    assertThat(gateway.last().headers().get("x-api-key")).containsExactly(KEY);
  }

  @Test
  void badSettingsAreRefusedAtOnceWithoutQuotingAKey() {
    HttpTransport transport = gateway.transport(Dialect.CHAT);
    List<Runnable> mistakes =
        new ArrayList<>(
            List.of(
                () -> transport.withApiKey(KEY + "\nx"),
                () -> transport.withHeader("Authorization: " + KEY, ""),
                () -> transport.withApiKey(KEY + "\u00a0"),
                () -> transport.withRetries(-1),
                () ->
                    transport.withClient(
                        HttpClient.newBuilder()
                            .followRedirects(HttpClient.Redirect.NORMAL)
                            .build()),
                () -> HttpTransport.openAi(URI.create("localhost:1/?key=" + KEY)),
                () -> HttpTransport.openAi(URI.create("http://user:planted@localhost"))));
    Stream.of("model", "messages", "tools", "system", "Stream", "n")
        .forEach(name -> mistakes.add(() -> transport.withOption(name, true)));

    assertThat(mistakes)
        .allSatisfy(mistake ->
            assertThatIllegalArgumentException()
                .isThrownBy(mistake::run)
                .withMessageNotContaining("planted")
                .withNoCause());
  }

  @ParameterizedTest
  @EnumSource(Dialect.class)
  void providerTextReachesOnlyTheListenerAndAKeyNobody(Dialect api) {
    HttpTransport transport =
        api.transport(URI.create(gateway.url() + "?key=planted-too")).withApiKey(KEY);
    gateway.play(new Response(401, "{'error':'Wrong: " + KEY + " sk-planted\\/key planted-too'}"));

    InvocationResult result = gateway.run(transport);

    assertThatThrownBy(result::text)
        .hasMessageContainingAll("TRANSPORT_FAILED", "UNAUTHORIZED")
        .hasMessageNotContaining("Wrong");
    assertThat(gateway.causes.toString() + transport).contains("Wrong").doesNotContain("planted");
  }

  @Test
  void urlMayAlreadyEndAsTheApisDo() {
    gateway.run(
        HttpTransport.openAi(URI.create(gateway.url() + "/d/chat/completions?api-version=1")));

    assertThat(gateway.last().uri()).hasToString("/d/chat/completions?api-version=1");
  }

  @Test
  void blankKeyDoesNotFallBackOnAnEarlierOne() {
    gateway.run(gateway.transport(Dialect.CHAT).withApiKey(KEY).withApiKey("\n"));

    assertThat(gateway.last().headers().containsKey("Authorization")).isFalse();
  }

  @Test
  void replyThatWasPaidForIsCountedAndNotRetried() {
    gateway.play("{'usage':{'input_tokens':9},'stop_reason':'pause_turn','content':[]}");

    assertThat(gateway.run(gateway.transport(Dialect.ANTHROPIC).withRetries(2)).usage().total())
        .isEqualTo(9);
    assertThat(gateway.requests).hasSize(1);
  }

  @Test
  void redirectIsNotFollowed() {
    gateway.play(new Response(307, "", Map.of("Location", gateway.url() + "/elsewhere")));

    assertThat(gateway.run(gateway.transport(Dialect.CHAT).withRetries(1)).transportFailure())
        .hasValue(TransportFailure.REJECTED);
    assertThat(gateway.requests).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "429,,2,3",
    "503,,2,3",
    "529,,1,2",
    "408,,1,2",
    "503,,0,1",
    "400,,2,1",
    "401,,2,1",
    "501,,2,1",
    "409,,2,3",
    "402,,2,1",
    "429,insufficient_quota,2,1"
  })
  void onlyTemporaryFailuresAreRetried(int status, String code, int retries, int requests) {
    gateway.always(status, "{'error':{'code':'" + code + "'}}");

    for (Dialect api : Dialect.values()) {
      gateway.requests.clear();
      assertThat(gateway.run(gateway.transport(api).withRetries(retries)).error())
          .hasValue(ErrorCode.TRANSPORT_FAILED);
      assertThat(gateway.requests).hasSize(requests);
    }
  }

  @ParameterizedTest
  @CsvSource({"503,,3", "503,false,1", "400,true,3"})
  void twoRetriesAreTheDefaultAndTheGatewayMayOverrule(int status, String advice, int requests) {
    gateway.policy =
        request ->
            new Response(status, "", advice == null ? Map.of() : Map.of("x-should-retry", advice));

    InvocationResult result = gateway.run(gateway.transport(Dialect.RESPONSES));

    assertThat(gateway.requests).hasSize(requests);
    assertThat(result.modelCalls()).isOne();
    assertThatThrownBy(result::text).hasMessageContaining("(HTTP " + status + ")");
  }

  @Test
  void unbilledAttemptsAreBoundedWhateverTheNumberOfRetries() {
    gateway
        .always(503, "")
        .run(Withholding.around(gateway.transport(Dialect.CHAT).withRetries(100)));

    assertThat(gateway.requests).hasSize(9);
  }

  @Test
  void retryWithoutAdviceIsOneModelCall() {
    InvocationResult result =
        gateway
            .play(new Response(503, "", Map.of("Retry-After", "soon")))
            .run(gateway.transport(Dialect.ANTHROPIC).withRetries(1));

    assertThat(List.of(result.text(), result.modelCalls(), gateway.requests.size()))
        .containsExactly("Done.", 1, 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Retry-After|61",
        "Retry-After|1e30",
        "retry-after-ms|61000",
        "Retry-After|Fri, 01 Jan 2100 00:00:00 GMT"
      })
  void waitPastTheDeadlineFailsWithTheRealKind(String header, String value) {
    gateway.play(new Response(429, "", Map.of(header, value)));

    assertThat(gateway.run(gateway.transport(Dialect.CHAT).withRetries(3)).transportFailure())
        .hasValue(TransportFailure.RATE_LIMITED);
    assertThat(((TransportException) gateway.causes.get(0)).retryAfter().orElseThrow())
        .isGreaterThan(Duration.ofSeconds(60));
    assertThat(gateway.requests).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "CHAT,silent,CANCELLED",
    "RESPONSES,silent,CANCELLED",
    "ANTHROPIC,silent,CANCELLED",
    "CHAT,stalled,CANCELLED",
    "RESPONSES,silent,DEADLINE_EXCEEDED",
    "ANTHROPIC,dripping,DEADLINE_EXCEEDED",
    "RESPONSES,endless,TRANSPORT_FAILED",
    "CHAT,broken,TRANSPORT_FAILED"
  })
  void socketIsClosed(Dialect api, String server, ErrorCode code) throws Exception {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      HttpTransport transport =
          api.transport(URI.create("http://localhost:" + listener.getLocalPort())).withRetries(0);
      Limits limits =
          Limits.defaults()
              .withTimeout(Duration.ofSeconds(code == ErrorCode.DEADLINE_EXCEEDED ? 2 : 60));
      // Cancelling a derived stage reaches nothing, so only the signal can close the socket.
      CompletionTransport derived =
          (model, context, signal) ->
              transport.complete(model, context, signal).thenApply(reply -> reply);
      FactCodeLlm llm =
          FactCodeLlm.builder(MODEL, ask(List.of()), server.equals("stalled") ? derived : transport)
              .limits(limits)
              .build();
      CompletableFuture<InvocationResult> result = gateway.runner().start(llm);
      listener.setSoTimeout(20_000);

      try (Socket socket = listener.accept()) {
        socket.setSoTimeout(20_000);
        assertThat(socket.getInputStream().read()).isEqualTo('P');
        OutputStream out = socket.getOutputStream();
        if (!server.equals("silent")) {
          out.write("HTTP/1.1 200 OK\r\nContent-Length: 500000000\r\n\r\n{".getBytes(UTF_8));
        }
        switch (server) {
          case "broken" -> socket.shutdownOutput();
          case "endless", "dripping" ->
              assertThatThrownBy(() -> pour(socket, server.equals("endless")))
                  .isInstanceOf(IOException.class);
          default -> {
            if (code == ErrorCode.CANCELLED) {
              llm.cancel();
            }
            socket
                .getInputStream()
                .readAllBytes(); // Ends when the client closes, or else times out.
          }
        }
        assertThat(result.get(20, TimeUnit.SECONDS).error()).hasValue(code);
      }
    }
  }

  private static void pour(Socket socket, boolean fast) throws IOException {
    for (int i = 0; i < 4000; i++) {
      socket.getOutputStream().write(new byte[fast ? 1 << 16 : 1]);
      java.util.concurrent.locks.LockSupport.parkNanos(fast ? 0 : 5_000_000); // The pace of a drip.
    }
  }
}
