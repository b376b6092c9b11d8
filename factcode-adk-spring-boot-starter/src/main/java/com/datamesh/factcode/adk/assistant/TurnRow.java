package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Model;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code factcode_turn}.
 *
 * @param outcome null until the turn has ended
 */
record TurnRow(
    int turnNumber,
    Instant startedAt,
    @Nullable String idempotencyKey,
    Model model,
    @Nullable String approvalId,
    @Nullable TurnOutcome outcome) {

  TurnRow withOutcome(@Nullable TurnOutcome newOutcome, @Nullable String newApprovalId) {
    return new TurnRow(turnNumber, startedAt, idempotencyKey, model, newApprovalId, newOutcome);
  }
}
