package com.datamesh.factcode.adk.gateway.internal.http;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A gateway's URL, with the headers and the client for it. Immutable. */
public final class Endpoint {

  private final URI url;
  private final List<Supplier<Map<String, String>>> headers;
  private final HttpClient client;

  private Endpoint(URI url, List<Supplier<Map<String, String>>> headers, HttpClient client) {
    this.url = url;
    this.headers = headers;
    this.client = client;
  }

  /** The path is added to the base URL, unless that already ends with it. A query is kept. */
  public static Endpoint of(URI base, String path) {
    if (!String.valueOf(base.getScheme()).matches("(?i)https?")
        || base.getHost() == null
        || base.getUserInfo() != null) {
      throw new IllegalArgumentException(
          "The base URL needs http or https and a valid host name, and must hold no credentials");
    }
    String query = base.getRawQuery() == null ? "" : "?" + base.getRawQuery();
    String root = withoutQuery(base).replaceAll("/+$", "");
    URI url = URI.create((root.endsWith(path) ? root : root + path) + query);
    HttpClient client =
        HttpClient.newBuilder()
            .connectTimeout(Duration.ofSeconds(10))
            .executor(Runnable::run) // The client's own I/O thread only collects bytes.
            .build();
    return new Endpoint(url, List.of(), client);
  }

  public Endpoint withHeader(String name, String value) {
    setHeader(HttpRequest.newBuilder(), name, value);
    return withHeaders(() -> Map.of(name, value));
  }

  public Endpoint withHeaders(Supplier<Map<String, String>> supplier) {
    var all = Stream.concat(headers.stream(), Stream.of(supplier)).toList();
    return new Endpoint(url, all, client);
  }

  public Endpoint withClient(HttpClient http) {
    if (http.followRedirects() != HttpClient.Redirect.NEVER) {
      throw new IllegalArgumentException(
          "The client must not follow redirects, which would carry the key");
    }
    return new Endpoint(url, headers, http);
  }

  /** Asks for the headers of one model call. The host's suppliers may block. */
  public Sender newSender(Supplier<Map<String, String>> traceHeaders) {
    return new Sender(merge(headers), traceHeaders);
  }

  /** Sends the requests of one model call, all with the same headers from the host. */
  public final class Sender {
    private final HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            // On HTTP/2, calls past the server's stream limit fail. And when a client asks to
            // upgrade a plain connection, uvicorn loses the body.
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", "application/json");
    private final Failures failures;

    private final Map<String, String> hostHeaders;
    private final Supplier<Map<String, String>> traceHeaders;

    private Sender(Map<String, String> values, Supplier<Map<String, String>> traceHeaders) {
      this.hostHeaders = values;
      this.traceHeaders = traceHeaders;
      values.forEach((name, value) -> setHeader(request, name, value));
      failures = new Failures(values.values(), url);
    }

    /** Cancelling the future closes the socket. */
    public CompletableFuture<Response> post(List<byte[]> body) {
      traceHeaders
          .get()
          .forEach((name, value) -> {
            if (!hostHeaders.containsKey(name)) {
              setHeader(request, name, value);
            }
          });
      return HttpCall.post(client, request, body);
    }

    public Failures failures() {
      return failures;
    }
  }

  /** Returns the URL without its query, which may hold a key. */
  @Override
  public String toString() {
    return withoutQuery(url);
  }

  private static String withoutQuery(URI url) {
    return url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
  }

  /** A later header replaces an earlier one, and a blank value removes it. */
  private static Map<String, String> merge(List<Supplier<Map<String, String>>> suppliers) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    suppliers.forEach(supplier -> values.putAll(supplier.get()));
    values.values().removeIf(String::isBlank);
    return values;
  }

  private static void setHeader(HttpRequest.Builder request, String name, String value) {
    try {
      // The client would send a question mark in place of any other character.
      checkArgument(CharMatcher.inRange('\0', '~').matchesAllOf(value));
      request.setHeader(name, value.strip());
    } catch (IllegalArgumentException quotesTheValue) {
      throw new IllegalArgumentException(
          "The header "
              + name.split("[:\\s]", 2)[0]
              + " is restricted, or has a character that HTTP forbids");
    }
  }
}
