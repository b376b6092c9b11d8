package com.datamesh.factcode.adk.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Authenticator;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Connections that break, and clients that hosts bring. */
class ConnectionsTest {

  private static CompletableFuture<InvocationResult> start(CompletionTransport transport) {
    return new FactCodeRunner((call, signal) -> null).start(adapter(transport).build());
  }

  private static FactCodeLlm.Builder adapter(CompletionTransport transport) {
    return FactCodeLlm.builder(MockGateway.MODEL, MockGateway.ask(List.of()), transport);
  }

  private static void assertAllAnswered(int count, CompletionTransport transport) {
    assertThat(Stream.generate(() -> start(transport)).limit(count).toList())
        .allSatisfy(result -> assertThat(result.join().text()).isEqualTo("Done."));
  }

  @Test
  void withoutRetriesABrokenConnectionGetsExactlyOneRequest() throws IOException {
    try (SocketGateway gateway = new SocketGateway()) {
      gateway.policy = earlierRequests -> false;

      assertThat(
              start(HttpTransport.openAi(gateway.url()).withRetries(0)).join().transportFailure())
          .hasValue(TransportFailure.UNAVAILABLE);
      assertThat(gateway.requests).hasValue(1);
    }
  }

  @Test
  void replyStartsNoThread() throws IOException {
    try (SocketGateway gateway = new SocketGateway()) {
      HttpTransport transport = HttpTransport.openAi(gateway.url());
      long before = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();

      for (int i = 0; i < 200; i++) {
        assertAllAnswered(1, transport);
      }

      assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - before)
          .isLessThan(50);
    }
  }

  @Test
  void cancelAsAReplyArrivesFailsNoOtherInvocation() throws Exception {
    try (SocketGateway gateway = new SocketGateway()) {
      HttpTransport transport = HttpTransport.openAi(gateway.url()).withRetries(0);
      Callable<Integer> caller =
          () -> {
            Random random = new Random(1);
            int failures = 0;
            for (int i = 0; i < Integer.getInteger("race.rounds", 3000) / 24; i++) {
              FactCodeLlm cancelled = adapter(transport).build();
              var _ = new FactCodeRunner((call, signal) -> null).start(cancelled);
              LockSupport.parkNanos(random.nextInt(3_000_000)); // The moment of the cancel.
              cancelled.cancel();
              failures += start(transport).join().error().isPresent() ? 1 : 0;
            }
            return failures;
          };
      ExecutorService callers = Executors.newCachedThreadPool();

      assertThat(callers.invokeAll(Collections.nCopies(8, caller)))
          .allSatisfy(failures -> assertThat(failures.get()).isZero());
      callers.shutdown();
    }
  }

  @Test
  void hostsClientOverTlsIsNeverAskedForHttp2(@TempDir Path folder) throws Exception {
    SSLContext tls = selfSigned(folder.resolve("localhost.p12"));
    SSLServerSocket server =
        (SSLServerSocket)
            tls.getServerSocketFactory()
                .createServerSocket(0, 1000, InetAddress.getLoopbackAddress());
    SSLParameters parameters = server.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2", "http/1.1"});
    server.setSSLParameters(parameters);

    try (SocketGateway gateway = new SocketGateway(server)) {
      HttpTransport transport =
          HttpTransport.openAi(URI.create("https://localhost:" + server.getLocalPort()))
              .withClient(HttpClient.newBuilder().sslContext(tls).build());
      gateway.holdUntil(150);

      assertAllAnswered(150, transport);
      assertThat(gateway.open)
          .noneMatch(socket -> "h2".equals(((SSLSocket) socket).getApplicationProtocol()));
    }
  }

  static SSLContext selfSigned(Path file) throws Exception {
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    List<String> command = new ArrayList<>(List.of(keytool, "-keystore", file.toString()));
    command.addAll(
        List.of("-genkeypair -keyalg EC -dname CN=localhost -storepass secret".split(" ", -1)));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();

    return trusting(file);
  }

  static SSLContext trusting(Path file) throws Exception {
    KeyStore store = KeyStore.getInstance(file.toFile(), "secret".toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, "secret".toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return tls;
  }

  @Test
  void clientWithAnAuthenticatorSendsTheKey() {
    HttpClient client = HttpClient.newBuilder().authenticator(new Authenticator() {}).build();
    try (MockGateway gateway = new MockGateway()) {
      HttpTransport chat = gateway.transport(Dialect.CHAT);
      gateway.run(gateway.transport(Dialect.ANTHROPIC).withClient(client).withApiKey("k"));
      assertThat(gateway.last().headers().get("x-api-key")).containsExactly("k");

      gateway.run(chat.withClient(client).withApiKey("k"));
      assertThat(gateway.last().headers().get("Authorization")).containsExactly("Bearer k");
    }
  }

  /** One thread serves every {@code orTimeout} of the JVM. The transport does not use it. */
  @Test
  void retryAndCancelWorkWhileTheHostBlocksTheJdksTimer() throws Exception {
    Semaphore release = new Semaphore(0);
    CompletableFuture.delayedExecutor(0, TimeUnit.SECONDS, Runnable::run)
        .execute(release::acquireUninterruptibly);
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      server.setSoTimeout(10_000);
      FactCodeLlm llm =
          adapter(HttpTransport.openAi(URI.create("http://localhost:" + server.getLocalPort())))
              .build();
      var _ = new FactCodeRunner((call, signal) -> null).start(llm);
      try (Socket first = server.accept()) {
        first
            .getOutputStream()
            .write(
                "HTTP/1.1 503 Busy\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                    .getBytes(UTF_8));
        try (Socket retry = server.accept()) {
          retry.setSoTimeout(10_000);
          // The reply is over the size limit, so the client cancels it in the middle of its body.
          retry
              .getOutputStream()
              .write("HTTP/1.1 200 OK\r\nContent-Length: 9000000\r\n\r\n".getBytes(UTF_8));
          retry.getOutputStream().write(new byte[8 * Context.MAX_BYTES + 1]);

          assertThat(retry.getInputStream().readAllBytes()).asString(UTF_8).startsWith("POST");
        }
      }
    } finally {
      release.release();
    }
  }
}
