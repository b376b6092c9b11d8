package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.Message;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One owner's conversation. The handle has no state, and is thread-safe.
 *
 * <p>A message, an approval and a denial each run one <em>turn</em>, and block until it has ended.
 * A {@link ConversationException} means that neither the model nor a tool was called. Once a turn
 * has started, its failure is in the {@link TurnResult}. An interrupt cancels the turn, which is
 * still stored.
 */
public final class Conversation {

  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(2);
  private static final Duration CANCEL_POLL_INTERVAL = Duration.ofMillis(50);

  private final ConversationName name;
  private final ConversationStore store;
  private final TurnRunner runner;

  Conversation(ConversationName name, ConversationStore store, TurnRunner runner) {
    this.name = name;
    this.store = store;
    this.runner = runner;
  }

  /** Sends a user message, which denies any calls that wait for approval. */
  public TurnResult sendMessage(String text) {
    return sendMessage(text, null);
  }

  /**
   * As {@link #sendMessage(String)}. If a turn of this conversation has {@code idempotencyKey},
   * nothing runs, and that turn's stored result is returned, also if it is a failure.
   *
   * @throws ConversationException {@code KEY_REUSED} if that turn has other text
   */
  public TurnResult sendMessage(String text, @Nullable String idempotencyKey) {
    Inputs.checkText(text);
    if (idempotencyKey != null) {
      Inputs.checkIdentifier("idempotencyKey", idempotencyKey);
    }
    return runner.runTurn(starter -> starter.startMessage(text, idempotencyKey));
  }

  /**
   * Runs the pending calls with the rights of the calling thread, and then calls the model.
   *
   * @throws ConversationException {@code NOT_PENDING} unless the calls of {@code approvalId} wait
   */
  public TurnResult approveCalls(String approvalId) {
    Inputs.checkIdentifier("approvalId", approvalId);
    return runner.runTurn(starter -> starter.startDecision(approvalId, /* approved= */ true));
  }

  /**
   * Gives each pending call the result {@code DENIED}, and then calls the model.
   *
   * @throws ConversationException {@code NOT_PENDING} unless the calls of {@code approvalId} wait
   */
  public TurnResult denyCalls(String approvalId) {
    Inputs.checkIdentifier("approvalId", approvalId);
    return runner.runTurn(starter -> starter.startDecision(approvalId, /* approved= */ false));
  }

  /**
   * Cancels the running turn on any instance, and waits up to two seconds for its end. It does
   * nothing if no turn is running, so calls that wait for approval go on waiting.
   */
  public void cancelTurn() {
    callForCancel(tables -> tables.conversations().requestCancel(name))
        .ifPresent(turn -> {
          store.leaseMonitor().cancelIfLocal(turn);
          awaitEnd(turn);
        });
  }

  /** Deletes every row of the conversation, if it exists. A running turn loses its lease. */
  public void delete() {
    store
        .database()
        .call(tables -> tables.conversations().delete(name))
        .ifPresent(store.leaseMonitor()::cancelIfLocal);
  }

  /**
   * Returns the newest messages, oldest first. They are raw, as in {@link TurnResult#messages()}.
   */
  public List<Message> loadRecentMessages(int maxCount) {
    Inputs.checkNotNegative("maxCount", maxCount);
    return store
        .database()
        .call(tables -> new TurnReader(tables).loadRecentMessages(name, maxCount));
  }

  /** Returns the newest turns, oldest first. It is empty if the conversation does not exist. */
  public List<TurnResult> loadRecentTurns(int maxCount) {
    return loadTurnsBefore(Integer.MAX_VALUE, maxCount);
  }

  /** Returns the turns just before the one with {@code turnNumber}, oldest first. */
  public List<TurnResult> loadTurnsBefore(int turnNumber, int maxCount) {
    Inputs.checkNotNegative("turnNumber", turnNumber);
    Inputs.checkNotNegative("maxCount", maxCount);
    return store
        .database()
        .call(tables -> new TurnReader(tables).loadTurnsBefore(name, turnNumber, maxCount));
  }

  private void awaitEnd(TurnId turn) {
    long startNanos = System.nanoTime();
    while (isRunning(turn) && System.nanoTime() - startNanos < CANCEL_TIMEOUT.toNanos()) {
      Uninterruptibles.sleepUninterruptibly(CANCEL_POLL_INTERVAL);
    }
  }

  private boolean isRunning(TurnId turn) {
    return callForCancel(tables -> tables.conversations().find(name))
        .filter(row -> row.isLeasedTo(turn) && row.isRunning())
        .isPresent();
  }

  private <T> T callForCancel(Function<Tables, T> work) {
    return Database.callOn(
        Database.CANCEL_EXECUTOR, () -> store.database().callOnCurrentThread(work));
  }
}
