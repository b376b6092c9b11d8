package com.datamesh.factcode.adk;

/** Why a transport failed, as far as it can tell. The names are stable. */
public enum TransportFailure {
  /** The gateway wants fewer requests or tokens. Try later. */
  RATE_LIMITED,
  /** The credentials are missing or wrong, or do not cover this model. */
  UNAUTHORIZED,
  /** The request does not fit the model's window. Send less. */
  CONTEXT_OVERFLOW,
  /** A filter refused the request or the reply. */
  CONTENT_FILTERED,
  /** The gateway refused for another reason, such as an unknown model. Trying again is no use. */
  REJECTED,
  /** The gateway could not be reached, failed, or gave no usable reply. Trying again may help. */
  UNAVAILABLE,
  /** The account's credit, quota or budget is spent. Waiting does not help. */
  QUOTA_EXCEEDED
}
