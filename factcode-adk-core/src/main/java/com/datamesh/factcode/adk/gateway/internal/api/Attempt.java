package com.datamesh.factcode.adk.gateway.internal.api;

/**
 * What one request of a model call tells the model, and how it offers tools and reasoning.
 *
 * @param allowedCalls how many tool calls the reply may hold
 * @param correction what was wrong with the previous reply, or an empty string on the first try
 */
public record Attempt(int allowedCalls, Tools tools, String correction, Reasoning reasoning) {

  private static final String ANSWER_NOW =
      "No more tool calls are available for this question. Answer now in plain text, from what you"
          + " have, and say what you could not find out.";

  /** From the weakest means of getting an answer to the strongest. */
  public enum Tools {
    /** The tools and the host's {@code tool_choice} are sent as usual. */
    OFFERED,
    /** {@code tool_choice} allows no call. Some servers ignore that. */
    FORBIDDEN,
    /** No tools are declared, and earlier calls are described in text. */
    REMOVED
  }

  /** Which of the model's earlier reasoning is sent back. */
  public enum Reasoning {
    USUAL,
    /** No signed or encrypted reasoning, because the provider could not verify it. */
    UNSIGNED_ONLY,
    /** Reasoning on every reply of a turn with calls, even if it is empty. DeepSeek needs that. */
    REQUIRED
  }

  /**
   * The first try.
   *
   * @param wordsFirst if true and no tool calls are left, the request says so and does not change
   *     {@code tool_choice}
   */
  public static Attempt first(int allowedCalls, boolean wordsFirst) {
    Tools tools = allowedCalls > 0 || wordsFirst ? Tools.OFFERED : Tools.FORBIDDEN;
    return new Attempt(allowedCalls, tools, "", Reasoning.USUAL);
  }

  /**
   * The second try. If no call is allowed, it uses the next stronger means of getting an answer.
   */
  public Attempt second(int callsLeft, String problem) {
    Tools stronger = tools == Tools.OFFERED ? Tools.FORBIDDEN : Tools.REMOVED;
    return new Attempt(
        callsLeft,
        callsLeft > 0 ? Tools.OFFERED : stronger,
        "Your last reply was discarded, and none of its calls ran. " + problem,
        reasoning);
  }

  /** The same try after a billed failure, which may have left only one model call. */
  public Attempt withBudget(int callsLeft) {
    boolean mustForbid = callsLeft == 0 && tools == Tools.OFFERED;
    return new Attempt(callsLeft, mustForbid ? Tools.FORBIDDEN : tools, correction, reasoning);
  }

  public Attempt with(Reasoning other) {
    return new Attempt(allowedCalls, tools, correction, other);
  }

  public boolean isSecond() {
    return !correction.isEmpty();
  }

  /** The words for the model at the end of the request, or an empty string. */
  String note(boolean hasTools) {
    String words =
        hasTools && allowedCalls == 0 ? (correction + " " + ANSWER_NOW).strip() : correction;
    return words.isEmpty() ? "" : "(Note from the application: " + words + ")";
  }
}
