package com.datamesh.factcode.adk;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An invocation's failure. It is safe to log: it holds no message text or provider text, and has no
 * cause. Its message is for developers, and may name tools and settings. An {@link
 * InvocationListener} gets the raw failure.
 */
public final class FactCodeException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  private final @Nullable TransportFailure transportFailure;

  /** Not API. This constructor is public only for the library's internal packages. */
  public FactCodeException(ErrorCode code, String explanation) {
    this(code, explanation, null);
  }

  /** Not API. This constructor is public only for the library's internal packages. */
  public FactCodeException(
      ErrorCode code, String explanation, @Nullable TransportFailure transportFailure) {
    super(code + ": " + explanation, null, false, true);
    this.code = code;
    this.transportFailure = transportFailure;
  }

  public ErrorCode code() {
    return code;
  }

  /** Returns the kind of a {@link ErrorCode#TRANSPORT_FAILED}, if the transport reported one. */
  public Optional<TransportFailure> transportFailure() {
    return Optional.ofNullable(transportFailure);
  }
}
