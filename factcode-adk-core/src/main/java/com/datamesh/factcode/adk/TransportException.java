package com.datamesh.factcode.adk;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a transport throws, or fails its stage with, to say what kind of failure it had. Only the
 * kind goes further than an {@link InvocationListener}, so the message may hold provider text.
 */
public final class TransportException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final TransportFailure kind;
  private final @Nullable Duration retryAfter;

  @SuppressWarnings("serial") // Only the invocation that gets this exception reads it.
  private final transient @Nullable Usage usage;

  private final @Nullable Integer httpStatus;

  public TransportException(TransportFailure kind, String message) {
    this(kind, message, null);
  }

  public TransportException(TransportFailure kind, String message, @Nullable Throwable cause) {
    this(kind, message, cause, null, null, null);
  }

  private TransportException(
      TransportFailure kind,
      String message,
      @Nullable Throwable cause,
      @Nullable Duration retryAfter,
      @Nullable Usage usage,
      @Nullable Integer httpStatus) {
    super(message, cause);
    this.kind = requireNonNull(kind, "kind");
    this.retryAfter = retryAfter;
    this.usage = usage;
    this.httpStatus = httpStatus;
  }

  /** Returns a copy that says how long the gateway asked its client to wait. */
  public TransportException withRetryAfter(Duration wait) {
    return new TransportException(
        kind, String.valueOf(getMessage()), getCause(), wait, usage, httpStatus);
  }

  /** Returns a copy that says that the failed request was billed, as a filtered reply is. */
  public TransportException withUsage(Usage spent) {
    return new TransportException(
        kind, String.valueOf(getMessage()), getCause(), retryAfter, spent, httpStatus);
  }

  /** Returns a copy with the status of the gateway's response, which the log line then shows. */
  public TransportException withHttpStatus(int status) {
    return new TransportException(
        kind, String.valueOf(getMessage()), getCause(), retryAfter, usage, status);
  }

  /** Returns the first exception of this type among a failure and its causes. */
  public static Optional<TransportException> in(Throwable failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < 16; depth++) { // Causes can form a cycle.
      if (cause instanceof TransportException typed) {
        return Optional.of(typed);
      }
      cause = cause.getCause();
    }
    return Optional.empty();
  }

  public TransportFailure kind() {
    return kind;
  }

  /** Returns the tokens of the failed request, which are zero if it was not billed. */
  public Usage usage() {
    return usage == null ? Usage.ZERO : usage;
  }

  /** Returns whether the failed request was billed, even if its tokens are unknown. */
  public boolean isBilled() {
    return usage != null;
  }

  public OptionalInt httpStatus() {
    return httpStatus == null ? OptionalInt.empty() : OptionalInt.of(httpStatus);
  }

  public Optional<Duration> retryAfter() {
    return Optional.ofNullable(retryAfter);
  }
}
