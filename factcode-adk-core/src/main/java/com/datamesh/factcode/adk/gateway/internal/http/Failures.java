package com.datamesh.factcode.adk.gateway.internal.http;

import static com.datamesh.factcode.adk.TransportFailure.RATE_LIMITED;
import static com.datamesh.factcode.adk.TransportFailure.REJECTED;
import static com.datamesh.factcode.adk.TransportFailure.UNAUTHORIZED;
import static com.datamesh.factcode.adk.TransportFailure.UNAVAILABLE;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.Usage;
import com.google.common.base.Ascii;
import com.google.common.primitives.Doubles;
import java.net.URI;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;

/** Turns a failed request into an exception, and keeps credentials out of the message. */
public final class Failures {

  private static final int MAX_MESSAGE_CHARS = 4000;

  /** A client with an {@code Authenticator} reports a 401 or a 407 only in these words. */
  private static final Pattern CREDENTIALS_REFUSED =
      Pattern.compile(
          "too many authentication attempts|No credentials provided|-Authenticate header missing");

  /**
   * A request that brought no reply.
   *
   * @param isRetryable whether the same request may succeed after a wait
   */
  public record Failure(TransportException exception, boolean isRetryable, ProviderError error) {}

  private final Collection<String> headerValues;
  private final URI url;

  Failures(Collection<String> headerValues, URI url) {
    this.headerValues = headerValues;
    this.url = url;
  }

  /** For a request that got no response at all. */
  public Failure ofConnection(Throwable failure) {
    TransportException exception = connectionFailed(failure);
    boolean isRetryable =
        exception.kind() == UNAVAILABLE && !(exception.getCause() instanceof SSLHandshakeException);
    return new Failure(exception, isRetryable, ProviderError.NONE);
  }

  /**
   * For any response that is not a reply, whatever its status.
   *
   * @param usage the tokens that the body reports
   */
  public Failure ofResponse(Response response, Usage usage) {
    String body = response.body();
    boolean replyWasLost = body == null && response.isSuccess();
    ProviderError error =
        replyWasLost
            ? ProviderError.NONE
            : ProviderError.read(response.status(), requireNonNullElse(body, ""));

    TransportException exception;
    if (replyWasLost && response.brokenBy() != null) {
      exception = connectionFailed(response.brokenBy());
    } else if (replyWasLost) {
      exception =
          new TransportException(
              REJECTED, "The body is larger than " + HttpCall.MAX_BODY_BYTES + " bytes");
    } else {
      String text = withoutSecrets(requireNonNullElse(body, ""));
      exception =
          new TransportException(
              error.kind(),
              "HTTP " + response.status() + ": " + Ascii.truncate(text, MAX_MESSAGE_CHARS, ""));
    }
    exception = exception.withHttpStatus(response.status());
    exception = retryAfter(response.headers()).map(exception::withRetryAfter).orElse(exception);
    if (replyWasLost || usage.total() > 0) {
      exception = exception.withUsage(usage);
    }
    return error.isFinal()
        ? new Failure(exception, false, ProviderError.NONE)
        : new Failure(exception, isRetryable(exception, response.headers()), error);
  }

  /** The header is the one that OpenAI's and Anthropic's own clients obey. */
  private static boolean isRetryable(TransportException failure, HttpHeaders headers) {
    return switch (headers.firstValue("x-should-retry").orElse("")) {
      case "true" -> true;
      case "false" -> false;
      default ->
          (failure.kind() == UNAVAILABLE || failure.kind() == RATE_LIMITED)
              && failure.usage().total() == 0;
    };
  }

  private TransportException connectionFailed(Throwable failure) {
    Throwable cause =
        failure instanceof CompletionException
            ? requireNonNullElse(failure.getCause(), failure)
            : failure;
    String text = withoutSecrets(cause.toString()); // The client quotes a malformed response.
    TransportFailure kind = CREDENTIALS_REFUSED.matcher(text).find() ? UNAUTHORIZED : UNAVAILABLE;
    return new TransportException(
        kind, "No response: " + text, text.equals(cause.toString()) ? cause : null);
  }

  private static Optional<Duration> retryAfter(HttpHeaders headers) {
    return headers
        .firstValue("retry-after-ms")
        .map(Doubles::tryParse)
        .or(() -> headers.firstValue("retry-after").flatMap(Failures::millis))
        .map(millis -> Duration.ofMillis(Math.max(millis.longValue(), 0)));
  }

  private static Optional<Double> millis(String secondsOrDate) {
    try {
      Instant at = DateTimeFormatter.RFC_1123_DATE_TIME.parse(secondsOrDate, Instant::from);
      return Optional.of((double) Duration.between(Instant.now(), at).toMillis());
    } catch (DateTimeParseException notADate) {
      return Optional.ofNullable(Doubles.tryParse(secondsOrDate)).map(seconds -> seconds * 1000);
    }
  }

  /** Gateways repeat keys in their errors. Any value of a header or of the query may be a key. */
  private String withoutSecrets(String text) {
    List<String> secrets = new ArrayList<>();
    headerValues.forEach(value -> secrets.add(value.strip().replaceFirst("^\\w+ +", "")));
    for (String query : Arrays.asList(url.getRawQuery(), url.getQuery())) {
      secrets.addAll(List.of(requireNonNullElse(query, "").split("(^|&)[^=&]*=?", -1)));
    }
    // Secrets can overlap, so all are found before any is replaced.
    BitSet hidden = new BitSet();
    for (String secret : secrets) {
      if (secret.length() >= 4) {
        markOccurrences(hidden, text, secret);
        markOccurrences(hidden, text, secret.replace("/", "\\/"));
      }
    }
    StringBuilder redacted = new StringBuilder();
    int index = 0;
    for (int start = hidden.nextSetBit(0); start >= 0; start = hidden.nextSetBit(index)) {
      redacted.append(text, index, start).append("***");
      index = hidden.nextClearBit(start);
    }
    return redacted.append(text, index, text.length()).toString();
  }

  private static void markOccurrences(BitSet hidden, String text, String secret) {
    for (int start = text.indexOf(secret); start >= 0; start = text.indexOf(secret, start + 1)) {
      hidden.set(start, start + secret.length());
    }
  }
}
