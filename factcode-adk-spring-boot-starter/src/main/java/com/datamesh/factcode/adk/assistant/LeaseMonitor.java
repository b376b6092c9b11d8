package com.datamesh.factcode.adk.assistant;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Renews the leases of this instance's turns, and cancels a turn that another instance has
 * cancelled, deleted or taken over. It makes no query while no turn is running.
 */
final class LeaseMonitor implements AutoCloseable {

  private static final Logger log = LoggerFactory.getLogger(LeaseMonitor.class);

  private static final long POLL_INTERVAL_MILLIS = 250;
  private static final int MAX_KEYS_PER_STATEMENT = 1000;

  private final Database database;
  private final Map<TurnId, Runnable> cancelActions = new ConcurrentHashMap<>();

  /** A platform thread, because CPU-bound tools can occupy every carrier of virtual threads. */
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          Thread.ofPlatform()
              .name("factcode-adk-leases")
              .daemon()
              .inheritInheritableThreadLocals(false)
              .factory());

  private boolean lastPollFailed; // Used only by the timer's thread.

  LeaseMonitor(Database database) {
    this.database = database;
    var _ =
        timer.scheduleWithFixedDelay(
            this::pollLeases, POLL_INTERVAL_MILLIS, POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  void register(TurnId turn, Runnable cancelAction) {
    cancelActions.put(turn, cancelAction);
  }

  void unregister(TurnId turn) {
    cancelActions.remove(turn);
  }

  /** Cancels {@code turn} on the calling thread, if it runs on this instance. */
  void cancelIfLocal(TurnId turn) {
    Runnable cancelAction = cancelActions.get(turn);
    if (cancelAction != null) {
      cancelAction.run();
    }
  }

  private void pollLeases() {
    try {
      List<TurnId> turns = List.copyOf(cancelActions.keySet());
      for (List<TurnId> batch : Lists.partition(turns, MAX_KEYS_PER_STATEMENT)) {
        Set<TurnId> active = database.callOnCurrentThread(tables -> renewLeases(tables, batch));
        for (TurnId turn : batch) {
          if (!active.contains(turn)) {
            // A cancel runs the host's listeners, which must not delay other leases.
            Database.CANCEL_EXECUTOR.execute(() -> cancelIfLocal(turn));
          }
        }
      }
      lastPollFailed = false;
    } catch (RuntimeException e) {
      // The turns go on. No tool starts unchecked, because its write checks the lease.
      if (!lastPollFailed) {
        String reason =
            e instanceof ConversationException ? e.getMessage() : e.getClass().getName();
        log.warn("Could not renew leases: {}", reason);
      }
      lastPollFailed = true;
    }
  }

  /** Returns the turns that hold their lease and are not cancelled. */
  private static Set<TurnId> renewLeases(Tables tables, List<TurnId> turns) {
    Set<TurnId> localTurns = Set.copyOf(turns);
    Set<TurnId> active = new HashSet<>();
    List<Long> keysToRenew = new ArrayList<>();
    for (ConversationRow row :
        tables.conversations().findAll(turns.stream().map(TurnId::conversationKey).toList())) {
      TurnId turn = row.getLastTurnId();
      if (localTurns.contains(turn) && row.isLeasedTo(turn)) {
        if (row.needsRenewal()) {
          keysToRenew.add(row.key());
        }
        if (!row.cancelRequested()) {
          active.add(turn);
        }
      }
    }
    // Waiting for one row that a stalled instance has locked would let all other leases expire.
    List<Long> lockedKeys = tables.conversations().lockAvailable(keysToRenew);
    if (!lockedKeys.isEmpty()) {
      tables.conversations().renewLeases(lockedKeys);
    }
    return active;
  }

  @Override
  public void close() {
    timer.shutdown();
  }
}
