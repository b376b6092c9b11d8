package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Usage;
import org.jspecify.annotations.Nullable;

/** Counts an invocation's model calls, tool calls and tokens. The invocation's lock guards it. */
final class Budget {

  private static final int MAX_UNBILLED_RETRIES = 8;
  private static final int CHARACTERS_PER_TOKEN = 4;

  private final Limits limits;
  private final ListenerQueue listeners;
  private Usage usage = Usage.ZERO;
  private int modelCalls;
  private int toolCalls;
  private int unbilledRetries;
  private boolean isToolBudgetSpent;

  /** An estimate: the tokens of the last request again, and those of the tool results since. */
  private long nextRequestTokens;

  Budget(Limits limits, ListenerQueue listeners) {
    this.limits = limits;
    this.listeners = listeners;
  }

  Usage usage() {
    return usage;
  }

  int modelCalls() {
    return modelCalls;
  }

  int toolCalls() {
    return toolCalls;
  }

  /** Returns true if the last model call could not have asked for a tool. */
  boolean isToolBudgetSpent() {
    return isToolBudgetSpent;
  }

  void countTransportCall() {
    unbilledRetries = 0;
    countModelCall();
  }

  void countToolCalls(int calls) {
    toolCalls += calls;
  }

  void countUsage(Usage spent) {
    usage = usage.plus(spent);
    nextRequestTokens = Math.min(spent.total(), Integer.MAX_VALUE);
    if (spent.total() > 0) {
      listeners.publish(listener -> listener.onUsage(spent));
    }
  }

  /** Adds a tool result to the estimate, if the transport reports tokens at all. */
  void estimateResult(Message result) {
    if (usage.total() > 0) {
      nextRequestTokens += result.text().length() / CHARACTERS_PER_TOKEN;
    }
  }

  /** See {@link com.datamesh.factcode.adk.CancellationSignal#tryAgain}. */
  boolean tryAgain(@Nullable Usage billed) {
    if (billed == null) {
      return unbilledRetries++ < MAX_UNBILLED_RETRIES;
    }
    if (modelCalls >= limits.maxModelCalls()
        || usage.plus(billed).total() >= limits.maxTotalTokens()) {
      return false;
    }
    countUsage(billed);
    countModelCall();
    return true;
  }

  /**
   * Returns how many model calls may follow the current one or, between two calls, the next one.
   */
  int remainingModelCalls(boolean duringModelCall) {
    if (nextRequestTokens >= limits.maxTotalTokens() - usage.total()) {
      return 0;
    }
    return Math.max(limits.maxModelCalls() - modelCalls - (duringModelCall ? 0 : 1), 0);
  }

  int remainingToolCalls(boolean duringModelCall) {
    return remainingModelCalls(duringModelCall) == 0 ? 0 : limits.maxToolCalls() - toolCalls;
  }

  /** Throws unless the invocation can afford these tool calls and a model call after them. */
  void requireRoomFor(int calls) {
    if (modelCalls >= limits.maxModelCalls()) {
      throw new FactCodeException(
          ErrorCode.MODEL_CALL_LIMIT,
          "the model still asks for tools at maxModelCalls (" + limits.maxModelCalls() + ").");
    }
    if (toolCalls + calls > limits.maxToolCalls()) {
      throw new FactCodeException(
          ErrorCode.TOOL_CALL_LIMIT,
          "the model asks for "
              + (toolCalls + calls)
              + " calls in all, more than maxToolCalls ("
              + limits.maxToolCalls()
              + ").");
    }
    if (usage.total() >= limits.maxTotalTokens()) {
      throw new FactCodeException(
          ErrorCode.TOKEN_LIMIT,
          "the model asks for tools after "
              + usage.total()
              + " tokens, which spend maxTotalTokens ("
              + limits.maxTotalTokens()
              + ").");
    }
  }

  private void countModelCall() {
    modelCalls++;
    isToolBudgetSpent = remainingToolCalls(/* duringModelCall= */ true) == 0;
    listeners.publish(InvocationListener::onModelCall);
  }
}
