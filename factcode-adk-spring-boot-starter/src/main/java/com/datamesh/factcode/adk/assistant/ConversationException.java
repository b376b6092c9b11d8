package com.datamesh.factcode.adk.assistant;

/**
 * A request that was refused before the model or a tool was called. It is safe to log: it holds no
 * user's text, and has no cause.
 */
public final class ConversationException extends RuntimeException {

  private static final long serialVersionUID = 1L;

  /** Why a request was refused. The names are stable. */
  public enum Code {
    /** A decision names a conversation that this owner does not have. */
    NOT_FOUND(404),
    /** Another turn is running. Repeat the request later. */
    CONVERSATION_BUSY(409),
    /** No calls wait under this approval id. Load the newest turn to see what was decided. */
    NOT_PENDING(409),
    /** The idempotency key belongs to a message with other text. */
    KEY_REUSED(422),
    /** A parameter is blank, too long or malformed. */
    INVALID_INPUT(422),
    /** The database failed. Repeat the request later. */
    STORE_FAILED(503);

    private final int httpStatus;

    Code(int httpStatus) {
      this.httpStatus = httpStatus;
    }

    /** Returns the status with which a controller can answer. */
    public int httpStatus() {
      return httpStatus;
    }
  }

  private final Code code;

  ConversationException(Code code, String explanation) {
    super(code + ": " + explanation);
    this.code = code;
  }

  public Code code() {
    return code;
  }
}
