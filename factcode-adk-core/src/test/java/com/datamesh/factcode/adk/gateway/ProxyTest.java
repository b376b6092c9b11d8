package com.datamesh.factcode.adk.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Authenticator;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.ProxySelector;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A gateway over TLS, behind a proxy on loopback that demands a password. */
class ProxyTest {
  private static final String BASIC =
      "Basic " + Base64.getEncoder().encodeToString("me:right".getBytes(UTF_8));
  private static final String ALLOW_BASIC = "-Djdk.http.auth.tunneling.disabledSchemes=";

  @TempDir private static Path folder;
  private static SSLContext tls;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final AtomicInteger connects = new AtomicInteger();
  @AutoClose private ServerSocket proxy;
  @AutoClose private SocketGateway gateway;
  private int gatewayPort;
  private volatile String accepted = BASIC;

  @BeforeAll
  static void createCertificate() throws Exception {
    tls = ConnectionsTest.selfSigned(folder.resolve("localhost.p12"));
  }

  @BeforeEach
  void start() throws IOException {
    ServerSocket secure =
        tls.getServerSocketFactory().createServerSocket(0, 10, InetAddress.getLoopbackAddress());
    gatewayPort = secure.getLocalPort();
    gateway = new SocketGateway(secure);
    proxy = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
    var _ =
        threads.submit(() -> {
          while (true) {
            Socket client = proxy.accept();
            var _ = threads.submit(() -> serve(client));
          }
        });
  }

  private long serve(Socket client) throws IOException {
    try (client) {
      String head =
          new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
              .lines()
              .takeWhile(line -> !line.isEmpty())
              .collect(Collectors.joining("\n"));
      connects.incrementAndGet();
      if (!head.startsWith("CONNECT") || !head.contains(accepted) || head.contains("sk-key")) {
        client
            .getOutputStream()
            .write(
                "HTTP/1.1 407 No\r\nProxy-Authenticate: Basic realm=\"p\"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
                    .getBytes(UTF_8));
        return 0;
      }
      try (Socket server = new Socket(InetAddress.getLoopbackAddress(), gatewayPort)) {
        client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
        var _ = threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
        return client.getInputStream().transferTo(server.getOutputStream());
      }
    }
  }

  private static HttpClient.Builder client(SSLContext tls, int proxyPort) {
    return HttpClient.newBuilder()
        .sslContext(tls)
        .proxy(
            ProxySelector.of(new InetSocketAddress(InetAddress.getLoopbackAddress(), proxyPort)));
  }

  private static HttpTransport transport(int port) {
    return HttpTransport.openAi(URI.create("https://localhost:" + port))
        .withHeader("api-key", "sk-key");
  }

  private static String ask(HttpTransport transport) {
    FactCodeLlm llm =
        FactCodeLlm.builder(MockGateway.MODEL, MockGateway.ask(List.of()), transport)
            .limits(Limits.defaults().withTimeout(Duration.ofSeconds(15)))
            .build();
    InvocationResult result = new FactCodeRunner((call, signal) -> null).run(llm);
    return result
        .transportFailure()
        .map(Enum::name)
        .or(() -> result.error().map(Enum::name))
        .orElseGet(result::text);
  }

  @Test
  void proxyWithoutAPasswordNeedsOnlyAClient() {
    accepted = "";

    assertThat(ask(transport(gatewayPort).withClient(client(tls, proxy.getLocalPort()).build())))
        .isEqualTo("Done.");
    assertThat(List.of(connects.get(), gateway.requests.get())).containsExactly(1, 1);
  }

  @Test
  void refusedTunnelIsUnauthorizedAndIsNotRetried() {
    // Without the system property, the JDK drops this header.
    HttpTransport transport = transport(gatewayPort).withHeader("Proxy-Authorization", BASIC);

    assertThat(ask(transport.withClient(client(tls, proxy.getLocalPort()).build())))
        .isEqualTo("UNAUTHORIZED");
    assertThat(connects).hasValue(1);
  }

  /** The JDK reads its system properties once, so this needs a JVM of its own. */
  @Test
  void basicPasswordWorksWithTheSystemProperty() throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                ALLOW_BASIC,
                "-Dhttps.proxyHost=localhost",
                "-Dhttps.proxyPort=" + proxy.getLocalPort(),
                "-Dhttp.nonProxyHosts=",
                "-Djdk.net.hosts.file=" + System.getProperty("jdk.net.hosts.file"),
                "-cp",
                System.getProperty("java.class.path"),
                Host.class.getName(),
                folder.resolve("localhost.p12").toString(),
                Integer.toString(gatewayPort))
            .redirectErrorStream(true)
            .start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains(
            "Own client: Done.",
            "Host's client: Done.",
            "Wrong header: UNAUTHORIZED",
            "Wrong authenticator: UNAUTHORIZED");
  }

  static final class Host {
    private Host() {}

    public static void main(String[] args) throws Exception {
      SSLContext.setDefault(ConnectionsTest.trusting(Path.of(args[0])));
      HttpTransport transport = transport(Integer.parseInt(args[1]));
      HttpClient.Builder client =
          client(SSLContext.getDefault(), Integer.getInteger("https.proxyPort"));
      Authenticator wrong =
          new Authenticator() {
            @Override
            protected PasswordAuthentication getPasswordAuthentication() {
              return new PasswordAuthentication("me", "wrong".toCharArray());
            }
          };

      System.out.println(
          "Wrong header: " + ask(transport.withHeader("Proxy-Authorization", "Basic eA==")));
      System.out.println("Own client: " + ask(transport.withHeader("Proxy-Authorization", BASIC)));
      System.out.println(
          "Host's client: "
              + ask(transport.withClient(client.build()).withHeader("Proxy-Authorization", BASIC)));
      System.out.println(
          "Wrong authenticator: " + ask(transport.withClient(client.authenticator(wrong).build())));
    }
  }
}
