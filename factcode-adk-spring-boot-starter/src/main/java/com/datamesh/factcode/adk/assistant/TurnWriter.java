package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.message.Message;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a running turn's rows, in one transaction at a time. Each transaction checks the lease
 * under the conversation's row lock, and writes every message that is not yet stored. So the next
 * write makes up for one that failed.
 */
final class TurnWriter {

  enum EndStatus {
    STORED,
    LEASE_LOST,
    /** The write has failed or timed out, and goes on in the background. */
    FAILED
  }

  private static final Logger log = LoggerFactory.getLogger(TurnWriter.class);

  private static final Duration PROGRESS_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration END_TIMEOUT = Duration.ofSeconds(20);
  private static final Duration RETRY_INTERVAL = Duration.ofMillis(500);
  private static final Duration RETRY_TIMEOUT = Duration.ofMinutes(10);

  private final ConversationStore store;
  private final TurnId turn;
  private volatile boolean cancelledOrFenced;

  // Guarded by this.
  private final Map<Integer, Message> messages = new TreeMap<>();
  private CompletableFuture<?> lastWrite = completedFuture(true);
  private boolean ended;

  // Used only by the transactions, which run one after another.
  private final Map<Integer, Message> committedMessages = new HashMap<>();
  private final Set<Integer> attemptedIndexes = new HashSet<>();

  TurnWriter(ConversationStore store, TurnId turn, List<Message> storedMessages) {
    this.store = store;
    this.turn = turn;
    for (int index = 0; index < storedMessages.size(); index++) {
      committedMessages.put(index, storedMessages.get(index));
    }
  }

  /**
   * Sets a message for the next write. A listener's event that arrives after the end is ignored.
   */
  synchronized void putMessage(int index, Message message) {
    if (!ended) {
      messages.put(index, message);
    }
  }

  /** Returns whether a write has found that the turn is cancelled or has lost its lease. */
  boolean isCancelledOrFenced() {
    return cancelledOrFenced;
  }

  synchronized CompletableFuture<?> scheduleWrite() {
    return ended ? lastWrite : enqueue(this::writeProgress);
  }

  /** Waits briefly, so that results are normally committed before the next model call. */
  void awaitScheduledWrites() {
    CompletableFuture<?> write;
    synchronized (this) {
      write = lastWrite;
    }
    try {
      Uninterruptibles.getUninterruptibly(write, PROGRESS_TIMEOUT);
    } catch (ExecutionException | TimeoutException _) {
      // The next write includes the same messages.
    }
  }

  /** Writes the remaining messages and the outcome, and releases the lease. */
  EndStatus writeEnd(List<Message> allMessages, TurnOutcome outcome, @Nullable String approvalId) {
    CompletableFuture<EndStatus> firstAttempt = new CompletableFuture<>();
    synchronized (this) {
      for (int index = 0; index < allMessages.size(); index++) {
        putMessage(index, allMessages.get(index));
      }
      ended = true;
      var _ = enqueue(() -> writeEndWithRetries(outcome, approvalId, firstAttempt));
    }
    try {
      return requireNonNull(Uninterruptibles.getUninterruptibly(firstAttempt, END_TIMEOUT));
    } catch (ExecutionException | TimeoutException _) {
      return EndStatus.FAILED;
    }
  }

  private synchronized CompletableFuture<?> enqueue(Runnable write) {
    lastWrite = lastWrite.handle((_, _) -> true).thenRunAsync(write, Database.ISOLATED_EXECUTOR);
    return lastWrite;
  }

  private void writeProgress() {
    try {
      var _ = writeMessages(this::checkLease);
    } catch (ConversationException e) {
      log.warn("Could not store the progress of {}: {}", turn, e.getMessage());
      throw e;
    }
  }

  private boolean checkLease(Tables tables) {
    ConversationRow conversation = tables.conversations().lockIfLeasedTo(turn).orElse(null);
    if (conversation == null || conversation.cancelRequested()) {
      cancelledOrFenced = true;
    } else if (conversation.needsRenewal()) {
      tables.conversations().renewLeases(List.of(conversation.key()));
    }
    return conversation != null;
  }

  private void writeEndWithRetries(
      TurnOutcome outcome, @Nullable String approvalId, CompletableFuture<EndStatus> firstAttempt) {
    long startNanos = System.nanoTime();
    do {
      try {
        boolean stored = writeMessages(tables -> storeOutcome(tables, outcome, approvalId));
        if (!stored) {
          log.warn("The end of {} was not written, because it no longer holds the lease.", turn);
        }
        firstAttempt.complete(stored ? EndStatus.STORED : EndStatus.LEASE_LOST);
        return;
      } catch (ConversationException e) {
        if (firstAttempt.complete(EndStatus.FAILED)) {
          log.warn("Could not store the end of {}, and will retry: {}", turn, e.getMessage());
        }
      }
      Uninterruptibles.sleepUninterruptibly(RETRY_INTERVAL);
    } while (!store.isClosed() && System.nanoTime() - startNanos < RETRY_TIMEOUT.toNanos());
    log.error("Stopped retrying to store the end of {}. It will be INTERRUPTED.", turn);
  }

  private boolean storeOutcome(Tables tables, TurnOutcome outcome, @Nullable String approvalId) {
    boolean leased = tables.conversations().releaseLease(turn);
    if (leased) {
      tables.turns().setOutcome(turn, outcome, approvalId);
    }
    return leased;
  }

  /** Runs {@code fence}, and writes the messages in the same transaction if it returns true. */
  private boolean writeMessages(Predicate<Tables> fence) {
    Map<Integer, Message> unstored;
    synchronized (this) {
      unstored = new TreeMap<>(messages);
    }
    unstored
        .entrySet()
        .removeIf(entry -> entry.getValue().equals(committedMessages.get(entry.getKey())));
    boolean leased =
        store
            .database()
            .callOnCurrentThread(tables -> {
              if (!fence.test(tables)) {
                return false;
              }
              unstored.forEach((index, message) -> writeMessage(tables, index, message));
              return true;
            });
    committedMessages.putAll(unstored);
    return leased;
  }

  /**
   * A row can exist for two reasons: a commit was reported as failed but succeeded, or a plugin has
   * changed a stored result before the model saw it.
   */
  private void writeMessage(Tables tables, int index, Message message) {
    if (!attemptedIndexes.add(index)) {
      tables.messages().delete(turn, index);
    }
    tables.messages().insert(turn, index, message);
  }
}
