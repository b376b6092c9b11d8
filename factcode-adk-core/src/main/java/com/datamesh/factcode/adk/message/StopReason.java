package com.datamesh.factcode.adk.message;

/** Why a model stopped writing. */
public enum StopReason {
  /** It had finished. */
  STOP("stop"),
  /** It ran out of output tokens. */
  LENGTH("length"),
  /** It wants tools to run. */
  TOOL_USE("toolUse"),
  /** The call failed. */
  ERROR("error"),
  /** The call was cancelled. */
  ABORTED("aborted");

  private final String jsonName;

  StopReason(String jsonName) {
    this.jsonName = jsonName;
  }

  /** Returns the value of {@code stopReason} in conversation JSON. */
  public String jsonName() {
    return jsonName;
  }

  /** Returns whether the call failed or was cancelled, so that its reply may be incomplete. */
  public boolean isFailure() {
    return this == ERROR || this == ABORTED;
  }

  static StopReason fromJson(String name) {
    for (StopReason reason : values()) {
      if (reason.jsonName.equals(name)) {
        return reason;
      }
    }
    throw new IllegalArgumentException(
        "\"stopReason\" must be stop, length, toolUse, error or aborted");
  }
}
