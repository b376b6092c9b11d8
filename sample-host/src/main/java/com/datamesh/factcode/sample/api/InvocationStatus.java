package com.datamesh.factcode.sample.api;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.adk.assistant.TurnStatus;
import com.datamesh.factcode.adk.message.Usage;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How an invocation ended. The API calls it {@code ending}.
 *
 * @param code null unless the invocation failed
 * @param usage null if the invocation did not start, or if its usage was not stored
 * @param withheldMessages how many messages the model was not shown, or null if there were none
 */
record InvocationStatus(
    @Nullable String code,
    @Nullable String detail,
    @Nullable TransportFailure transportFailure,
    @Nullable UsageSummary usage,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer withheldMessages) {

  record UsageSummary(
      int modelCalls, int toolCalls, long millis, long inputTokens, long outputTokens) {
    UsageSummary(int modelCalls, int toolCalls, Duration elapsed, Usage tokens) {
      this(modelCalls, toolCalls, elapsed.toMillis(), tokens.prompt(), tokens.output());
    }
  }

  /** A running turn has this status too, because it is the one that a crash would leave. */
  private static final InvocationStatus INTERRUPTED =
      new InvocationStatus(TurnResult.INTERRUPTED, "No answer was stored.", null, null, null);

  static InvocationStatus fromTurn(TurnResult turn) {
    String code = turn.error().orElse(null);
    if (turn.status() == TurnStatus.RUNNING || TurnResult.INTERRUPTED.equals(code)) {
      return INTERRUPTED;
    }
    boolean hasUsage = turn.modelCalls() > 0 || !turn.elapsed().isZero();
    return new InvocationStatus(
        // To a client, both codes mean that the end of the turn is not stored.
        TurnResult.LEASE_LOST.equals(code) ? TurnResult.STORE_FAILED : code,
        turn.errorDetail().orElse(null),
        turn.transportFailure().orElse(null),
        hasUsage
            ? new UsageSummary(turn.modelCalls(), turn.toolCalls(), turn.elapsed(), turn.usage())
            : null,
        turn.withheldMessages() == 0 ? null : turn.withheldMessages());
  }

  static InvocationStatus fromOutcome(Outcome outcome) {
    return new InvocationStatus(
        outcome.error().map(Enum::name).orElse(null),
        outcome.failure().map(FactCodeException::getMessage).orElse(null),
        outcome.transportFailure().orElse(null),
        new UsageSummary(
            outcome.modelCalls(), outcome.toolCalls(), outcome.elapsed(), outcome.usage()),
        outcome.withheldMessages() == 0 ? null : outcome.withheldMessages());
  }
}
