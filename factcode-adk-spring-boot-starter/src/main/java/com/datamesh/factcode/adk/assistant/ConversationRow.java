package com.datamesh.factcode.adk.assistant;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One row of {@code factcode_conversation}. The lease belongs to the last turn.
 *
 * @param leaseExpiresAt null if the last turn has ended
 * @param readAt the database's time when the row was read
 */
record ConversationRow(
    long key,
    int turnCount,
    @Nullable Instant leaseExpiresAt,
    boolean cancelRequested,
    Instant readAt) {

  static final Duration LEASE_DURATION = Duration.ofSeconds(15);
  private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(3);

  TurnId getLastTurnId() {
    return new TurnId(key, turnCount);
  }

  boolean isRunning() {
    return leaseExpiresAt != null && leaseExpiresAt.isAfter(readAt);
  }

  boolean hasExpiredLease() {
    return leaseExpiresAt != null && !isRunning();
  }

  /** A turn keeps an expired lease until another request takes the conversation over. */
  boolean isLeasedTo(TurnId turn) {
    return leaseExpiresAt != null && getLastTurnId().equals(turn);
  }

  boolean needsRenewal() {
    return leaseExpiresAt != null
        && leaseExpiresAt.isBefore(readAt.plus(LEASE_DURATION).minus(RENEWAL_INTERVAL));
  }
}
