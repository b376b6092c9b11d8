package com.datamesh.factcode.adk;

/** Why an invocation failed. The names are stable. */
public enum ErrorCode {
  /** The context does not end as it must, or offers a tool under an unusable name. */
  INVALID_CONTEXT,
  /**
   * ADK's request does not hold this invocation's conversation. Check how the session is seeded.
   */
  HISTORY_MISMATCH,
  /** ADK asked for a streamed response. */
  UNSUPPORTED_STREAMING,
  /** ADK asked for a live connection. */
  UNSUPPORTED_LIVE,
  /** The context, a request or a reply holds an image or other media. */
  UNSUPPORTED_MEDIA,
  /** The agent has an output schema. */
  UNSUPPORTED_OUTPUT_SCHEMA,
  /** The agent's tools are not those of the context. The host's wiring is at fault. */
  TOOL_MISMATCH,
  /** The model called a tool that is not on offer, or an approved call's tool no longer is. */
  UNKNOWN_TOOL,
  /** ADK's results do not answer the pending calls, all of them and in order. */
  TOOL_RESULT_MISMATCH,
  /** A tool's result has no JSON form. */
  INVALID_TOOL_RESULT,
  /** The model asked for tools on its last allowed call. */
  MODEL_CALL_LIMIT,
  /** The model asked for more tool calls than were left. */
  TOOL_CALL_LIMIT,
  /** The model asked for tools after the token budget was spent. */
  TOKEN_LIMIT,
  /** Time ran out. */
  DEADLINE_EXCEEDED,
  /** Tool results made the next request too large. */
  REQUEST_TOO_LARGE,
  /** One reply was too large by itself. */
  RESPONSE_TOO_LARGE,
  /** The host's context is too large, or would be with a reply that has to be kept. */
  CONTEXT_TOO_LARGE,
  /** One tool result was too large by itself. */
  TOOL_RESULT_TOO_LARGE,
  /** The transport threw, failed its stage, or replied with {@code error} or {@code aborted}. */
  TRANSPORT_FAILED,
  /** The reply contradicts itself, or its calls have unusable ids. */
  INVALID_RESPONSE,
  /** The reply has neither text nor calls. */
  EMPTY_RESPONSE,
  /** The model ran out of output tokens in a reply with calls, or before any text. */
  OUTPUT_TRUNCATED,
  /** The adapter was used twice at once. */
  CONCURRENT_CALL,
  /** The host cancelled the invocation. */
  CANCELLED,
  /** The host disposed of the adapter, or used it after its final response. */
  CLOSED,
  /** A plugin, a predicate or ADK threw, or the executor rejected a task. */
  RUN_FAILED,
  /**
   * ADK's run stopped before an answer, as it does under {@code maxSteps} or {@code
   * skipSummarization}.
   */
  NO_ANSWER
}
