package com.datamesh.factcode.adk.gateway;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.gateway.internal.api.AnthropicMessages;
import com.datamesh.factcode.adk.gateway.internal.api.Api;
import com.datamesh.factcode.adk.gateway.internal.api.ChatCompletions;
import com.datamesh.factcode.adk.gateway.internal.api.OpenAiResponses;
import com.datamesh.factcode.adk.gateway.internal.api.Prompt;
import com.datamesh.factcode.adk.gateway.internal.http.Endpoint;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import java.net.URI;
import java.net.http.HttpClient;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;

/**
 * A transport for OpenAI's Responses API, for Chat Completions and the servers that imitate it, and
 * for Anthropic's Messages. Immutable and thread-safe, and copies share their connections. It reads
 * no environment variable.
 *
 * <p>No thread waits for the gateway, and cancelling closes the socket. It follows no redirect and
 * reads at most 2 MiB of a reply. A failure is a {@link TransportException}, with no key in it.
 */
public final class HttpTransport implements CompletionTransport {

  private static final int DEFAULT_RETRIES = 2;
  private static final Set<String> RESERVED =
      Set.of("model", "messages", "system", "tools", "functions", "stream", "stream_options", "n");

  private final Endpoint endpoint;
  private final Prompt.Settings settings;
  private final int retries;

  private HttpTransport(Endpoint endpoint, Prompt.Settings settings, int retries) {
    this.endpoint = endpoint;
    this.settings = settings;
    this.retries = retries;
  }

  /**
   * Creates a transport for OpenAI's Responses API, which posts to {@code baseUrl + /responses}. It
   * asks the provider to store nothing, and no option can change that.
   */
  public static HttpTransport openAiResponses(URI baseUrl) {
    return create(new OpenAiResponses(), baseUrl, "/responses");
  }

  /**
   * Creates a transport for Chat Completions, which posts to {@code baseUrl + /chat/completions}.
   */
  public static HttpTransport openAi(URI baseUrl) {
    return create(new ChatCompletions(), baseUrl, "/chat/completions");
  }

  /**
   * Creates a transport for Anthropic's Messages, which posts to {@code baseUrl + /v1/messages}. It
   * asks for prompt caching, and sets {@code max_tokens} to 16,000.
   */
  public static HttpTransport anthropic(URI baseUrl) {
    return create(new AnthropicMessages(), baseUrl, "/v1/messages")
        .withHeader("anthropic-version", "2023-06-01")
        .withOption("max_tokens", 16_000);
  }

  private static HttpTransport create(Api api, URI baseUrl, String path) {
    return new HttpTransport(
        Endpoint.of(baseUrl, path), new Prompt.Settings(api, Map.of(), true), DEFAULT_RETRIES);
  }

  /** Returns a copy that sends this key as its API expects. A blank one means no key at all. */
  public HttpTransport withApiKey(String key) {
    Map.Entry<String, String> header = settings.api().keyHeader(requireNonNull(key, "key").strip());
    return withHeader(header.getKey(), key.isBlank() ? "" : header.getValue());
  }

  /**
   * Returns a copy that sends this header in place of any earlier one. A blank value removes it.
   */
  public HttpTransport withHeader(String name, String value) {
    return new HttpTransport(endpoint.withHeader(name, value), settings, retries);
  }

  /**
   * Returns a copy that asks for more headers once for each call to {@link #complete}, such as a
   * rotating token. The supplier runs in the invocation's context, and may block.
   */
  public HttpTransport withHeaders(Supplier<Map<String, String>> supplier) {
    return new HttpTransport(
        endpoint.withHeaders(requireNonNull(supplier, "supplier")), settings, retries);
  }

  /**
   * Returns a copy that adds a member to each request, such as {@code temperature}.
   *
   * @throws IllegalArgumentException for a member that would replace the model, the messages or the
   *     tools, ask for a stream or for several replies, or make the Responses API keep state
   */
  public HttpTransport withOption(String name, Object value) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    if (RESERVED.contains(lowerCase) || settings.api().reservedOptions().contains(lowerCase)) {
      throw new IllegalArgumentException(
          "\"" + name + "\" is not an option: the transport decides it");
    }
    Map<String, Object> options =
        Members.with(
            settings.options(),
            name,
            JsonValues.freeze(requireNonNull(value, name), JsonValues.MAX_DEPTH));
    return new HttpTransport(
        endpoint, new Prompt.Settings(settings.api(), options, settings.marksCache()), retries);
  }

  /**
   * Returns a copy that adds no cache marks to Anthropic's requests. Writing to the cache costs a
   * quarter more than plain input, so this is cheaper if no call is ever followed by another. The
   * other APIs have no marks, and do not change.
   */
  public HttpTransport withoutPromptCaching() {
    return new HttpTransport(
        endpoint, new Prompt.Settings(settings.api(), settings.options(), false), retries);
  }

  /**
   * Returns a copy that tries up to this many times more after a failed connection, a rate limit or
   * an outage. The default is 2. It waits as {@code Retry-After} says, or else backs off, and gives
   * up at once if the wait would pass the deadline.
   *
   * <p>With 0 the transport sends exactly one request, so the model also gets no second try after a
   * reply that cannot be used.
   */
  public HttpTransport withRetries(int retries) {
    if (retries < 0) {
      throw new IllegalArgumentException("retries must not be negative, but is " + retries);
    }
    return new HttpTransport(endpoint, settings, retries);
  }

  /**
   * Returns a copy that uses the host's own client, for a proxy or TLS. Requests use HTTP/1.1.
   *
   * @throws IllegalArgumentException if the client follows redirects
   */
  public HttpTransport withClient(HttpClient client) {
    return new HttpTransport(endpoint.withClient(client), settings, retries);
  }

  @Override
  public CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal) {
    Prompt prompt = new Prompt(settings, model, context, signal);
    return new Attempts(prompt, endpoint.newSender(signal::traceHeaders), signal, retries).start();
  }

  @Override
  public String toString() {
    return "HttpTransport[" + endpoint + "]";
  }
}
