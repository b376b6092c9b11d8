package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.assistant.ConversationException.Code;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import com.google.common.util.concurrent.Uninterruptibles;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** The guarantees that hold on every database. */
abstract class AssistantContract extends AssistantTestBase {

  private static final String INSERT_MESSAGE = "insert into factcode_message";

  @Test
  void continuesConversationOnAnotherInstance() {
    TurnResult result = local.sendMessage("call status:a status:b");
    remote.sendMessage("Thanks");

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(result.status()).isEqualTo(TurnStatus.ANSWERED);
    assertThat(result.completedCalls())
        .extracting(completed -> completed.result().text())
        .containsExactly("{\"id\":\"a\"}", "{\"id\":\"b\"}");
    assertThat(describe(List.copyOf(model.requests).getLast().messages()))
        .containsExactly("call status:a status:b", "calls=2", "OK", "OK", "Done.", "Thanks");
    assertThat(describe(local.loadRecentMessages(3))).containsExactly("Done.", "Thanks", "Done.");
    assertThat(local.loadRecentMessages(Integer.MAX_VALUE)).hasSize(7);
    assertThat(first.dataSource.statements).noneMatch(sql -> sql.startsWith("delete"));
  }

  @Test
  void storesAnyTextExactly() {
    String unusual = "\0 \uD83D\uDD27 \uD83D x \uDD27 '\"\\ %s ? \u2028 ";
    String large = "泵".repeat(256 * 1024);

    assertThat(local.sendMessage(unusual).error()).isEmpty();
    assertThat(local.sendMessage(large).error()).hasValue("CONTEXT_TOO_LARGE");
    assertThat(local.sendMessage("Again").error()).isEmpty();

    assertThat(describeHistory()).containsExactly(unusual, "Done.", large, "Again", "Done.");
    assertThat(second.assistant.listConversations(owner, 0, 9).getFirst().firstMessageText())
        .isEqualTo(unusual);
  }

  @Test
  void commitsMessageBeforeModelCall() {
    var turn = startHeldTurn("Hello", "model 1 Hello");

    assertThat(describeHistory()).containsExactly("Hello");
    assertThat(remote.loadRecentTurns(1).getFirst().status()).isEqualTo(TurnStatus.RUNNING);
    checkpoints.release("model 1 Hello");
    assertThat(turn.join().error()).isEmpty();
  }

  @Test
  void commitsCallsBeforeToolsAndEachResultAsItArrives() {
    checkpoints.hold("b");
    var turn = startHeldTurn("call status:a status:b", "a");
    assertThat(describeHistory()).endsWith("calls=2", "OUTCOME_UNKNOWN", "OUTCOME_UNKNOWN");

    checkpoints.release("b");
    await().untilAsserted(() -> assertThat(describeHistory()).endsWith("OUTCOME_UNKNOWN", "OK"));
    checkpoints.release("a");

    assertThat(turn.join().messages()).isEqualTo(remote.loadRecentMessages(9));
  }

  @Test
  void callsNoModelIfMessageCannotBeStored() {
    failOnFirstInstance(INSERT_MESSAGE);

    assertRefused(Code.STORE_FAILED, () -> local.sendMessage("Hello"));

    assertThat(model.requests).isEmpty();
    assertThat(second.assistant.listConversations(owner, 0, 9)).isEmpty();
    assertThat(remote.sendMessage("Hello").turnNumber()).isEqualTo(1);
  }

  @Test
  void runsNoToolIfCallCannotBeStored() {
    String text = "call status:a status:b";
    var turn = startHeldTurn(text, "model 1 " + text);
    failOnFirstInstance(INSERT_MESSAGE);
    checkpoints.release("model 1 " + text);

    assertThat(turn.join().error()).hasValue(TurnResult.STORE_FAILED);
    assertThat(describe(turn.join().messages())).endsWith("NOT_RUN", "NOT_RUN");
    assertThat(machines.calls).isEmpty();
    assertThat(model.requests).hasSize(1);
  }

  @Test
  void reportsEffectsDuringOutageAndStoresThemAfterwards() {
    var turn = startHeldTurn("call status:secret", "secret");
    failOnFirstInstance("");
    checkpoints.release("secret");

    assertThat(turn.join().error()).hasValue(TurnResult.STORE_FAILED);
    assertThat(turn.join().completedCalls())
        .singleElement()
        .satisfies(completed -> assertThat(completed.result().isError()).isFalse());
    assertThat(IgnoredFailures.lines())
        .noneMatch(line -> line.getFormattedMessage().contains("secret"));

    first.dataSource.interceptor = _ -> {};
    await().untilAsserted(() -> assertThat(describeHistory()).endsWith("calls=1", "OK", "Done."));
    assertThat(remote.sendMessage("call status:secret", "key").text()).isEqualTo("Done.");
    assertThat(machines.calls).hasSize(1);
  }

  @Test
  void storesResultOnceIfCommitSucceedsButReportsFailure() {
    var turn = startHeldTurn("call status:a", "a");
    AtomicBoolean failed = new AtomicBoolean();
    first.dataSource.interceptor =
        event -> {
          if (event.equals("committed") && !failed.getAndSet(true)) {
            throw new SQLException("Connection reset", "08006");
          }
        };
    checkpoints.release("a");

    assertThat(turn.join().error()).isEmpty();
    assertThat(failed).isTrue();
    assertThat(describeHistory()).containsExactly("call status:a", "calls=1", "OK", "Done.");
  }

  @Test
  void refusesSecondRequestWhileTurnRuns() {
    var turn = startHeldTurn("Hello", "model 1 Hello");

    assertRefused(Code.CONVERSATION_BUSY, () -> local.sendMessage("Other"));
    assertRefused(Code.CONVERSATION_BUSY, () -> remote.sendMessage("Other"));
    assertRefused(Code.CONVERSATION_BUSY, () -> remote.sendMessage("Hello", "key"));
    assertRefused(Code.KEY_REUSED, () -> remote.sendMessage("Other", "key"));

    checkpoints.release("model 1 Hello");
    assertThat(turn.join().error()).isEmpty();
    assertThat(describeHistory()).containsExactly("Hello", "Done.");
  }

  @Test
  void renewsLeaseWhileTurnRuns() {
    var turn = startHeldTurn("Hello", "model 1 Hello");
    expireLease();

    await().until(() -> remote.loadRecentTurns(1).getFirst().status() == TurnStatus.RUNNING);
    String sql = "select lease_expires_at from factcode_conversation where owner = ?";
    assertThat(jdbc.queryForObject(sql, Long.class, owner) - System.currentTimeMillis())
        .isBetween(1L, 15_100L);
    checkpoints.release("model 1 Hello");
    assertThat(turn.join().error()).isEmpty();
  }

  @Test
  void renewsOtherLeasesWhileOneRowIsLocked() throws SQLException {
    var turn = startHeldTurn("Hello", "model 1 Hello");
    checkpoints.hold("model 1 Other");
    var otherTurn =
        runAsync(() -> first.assistant.getConversation(owner + "2", "c2").sendMessage("Other"));
    checkpoints.awaitArrival("model 1 Other");
    String expireSql = "update factcode_conversation set lease_expires_at = 1 where owner = ?";

    try (Connection stalled = second.pool.getConnection()) {
      stalled.setAutoCommit(false);
      // The row is committed as due for renewal, and is locked before the next poll renews it.
      JdbcTemplate stalledJdbc = new JdbcTemplate(new SingleConnectionDataSource(stalled, true));
      await()
          .until(() -> {
            stalledJdbc.update(expireSql, owner + "2");
            stalled.commit();
            String lockSql =
                "select lease_expires_at from factcode_conversation where owner = ? for update";
            return stalledJdbc.queryForObject(lockSql, Long.class, owner + "2") == 1;
          });
      expireLease();

      await().until(() -> remote.loadRecentTurns(1).getFirst().status() == TurnStatus.RUNNING);
      stalled.rollback();
    }

    checkpoints.release("model 1 Hello");
    checkpoints.release("model 1 Other");
    assertThat(turn.join().error()).isEmpty();
    assertThat(otherTurn.join().error()).isEmpty();
  }

  @Test
  void instanceWithoutLeaseNeitherWritesNorStartsTool() {
    first.stopLeaseMonitor();
    var stalled = startHeldTurn("call status:a", "model 1 call status:a");
    expireLease();
    remote.sendMessage("Hello");
    checkpoints.release("model 1 call status:a");

    assertThat(stalled.join().error()).hasValue(TurnResult.LEASE_LOST);
    assertThat(machines.calls).isEmpty();
    assertThat(describeHistory()).containsExactly("call status:a", "Hello", "Done.");
  }

  @Test
  void retryAfterLeaseExpiryReturnsInterruptedTurn() {
    first.stopLeaseMonitor();
    var stalled = startHeldTurn("call status:a", "a");
    expireLease();

    TurnResult retry = remote.sendMessage("call status:a", "key");
    checkpoints.release("a");

    assertThat(retry.error()).hasValue(TurnResult.INTERRUPTED);
    assertThat(describe(stalled.join().messages())).endsWith("calls=1", "OK");
    assertThat(describeHistory()).containsExactly("call status:a", "calls=1", "OUTCOME_UNKNOWN");
    assertThat(machines.calls).hasSize(1);
    assertThat(second.assistant.sumUsageByModel(owner)).containsValue(CommandModel.USAGE);
  }

  @Test
  void runsApprovedCallsOnce() {
    TurnResult paused = local.sendMessage("call status:a stop:b");
    String approvalId = paused.approvalId().orElseThrow();
    assertThat(paused.status()).isEqualTo(TurnStatus.PAUSED);
    assertThat(paused.pendingCalls()).extracting(ToolCall::name).containsExactly("status", "stop");
    assertThat(remote.loadRecentTurns(1).getFirst().pendingCalls())
        .isEqualTo(paused.pendingCalls());
    assertThat(describeHistory()).endsWith("calls=2");
    assertThat(machines.calls).isEmpty();

    TurnResult approved = remote.approveCalls(approvalId);

    assertThat(approved.completedCalls())
        .extracting(CompletedCall::call)
        .isEqualTo(paused.pendingCalls());
    assertRefused(Code.NOT_PENDING, () -> local.approveCalls(approvalId));
    assertRefused(Code.NOT_PENDING, () -> local.denyCalls(approvalId));
    assertThat(machines.calls).containsExactlyInAnyOrder("status:a", "stop:b");
    assertThat(describeHistory()).endsWith("calls=2", "OK", "OK", "Done.");
    assertThat(remote.loadRecentTurns(2)).allMatch(turn -> turn.approvalId().isEmpty());
  }

  @Test
  void denialAndNewMessageRunNothing() {
    local.denyCalls(local.sendMessage("call stop:a").approvalId().orElseThrow());
    String staleId = local.sendMessage("call stop:b").approvalId().orElseThrow();
    String currentId = remote.sendMessage("call stop:c").approvalId().orElseThrow();
    Conversation foreign = first.assistant.getConversation(owner + "2", "c1");

    assertRefused(Code.NOT_PENDING, () -> local.approveCalls(staleId));
    assertRefused(Code.NOT_FOUND, () -> foreign.approveCalls(currentId));
    foreign.sendMessage("call stop:d");
    assertRefused(Code.NOT_PENDING, () -> foreign.approveCalls(currentId));
    assertThat(machines.calls).isEmpty();
    assertThat(describeHistory()).filteredOn("DENIED"::equals).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"approve,OK", "deny,DENIED", "message,DENIED"})
  void refusedCallIsNeverPendingAndKeepsItsRefusal(String decision, String expectedResult) {
    TurnResult paused = local.sendMessage("call stop stop:a");
    String approvalId = paused.approvalId().orElseThrow();
    assertThat(paused.pendingCalls()).extracting(ToolCall::id).containsExactly("call_1");
    assertThat(remote.loadRecentTurns(1).getFirst().pendingCalls())
        .isEqualTo(paused.pendingCalls());

    switch (decision) {
      case "approve" -> remote.approveCalls(approvalId);
      case "deny" -> remote.denyCalls(approvalId);
      default -> remote.sendMessage("Hello");
    }

    assertThat(describeHistory()).containsSequence("calls=2", "INVALID_ARGUMENTS", expectedResult);
    assertThat(machines.calls).hasSize(decision.equals("approve") ? 1 : 0);
  }

  @Test
  void retryReturnsStoredResult() {
    for (String text : List.of("call status:a", "fail", "call stop:b")) {
      TurnResult original = local.sendMessage(text, text);
      int requestCount = model.requests.size();

      assertThat(remote.sendMessage(text, text)).usingRecursiveComparison().isEqualTo(original);
      assertRefused(Code.KEY_REUSED, () -> remote.sendMessage(text + " ", text));
      assertThat(model.requests).hasSize(requestCount);
    }
    assertThat(machines.calls).containsExactly("status:a");
    assertThat(local.sendMessage("fail", "fail").transportFailure())
        .hasValue(TransportFailure.RATE_LIMITED);
    assertThat(local.loadRecentTurns(1).getFirst().approvalId()).isPresent();
  }

  @Test
  void cancelsFromAnotherInstanceAndKeepsResults() {
    var turn = startHeldTurn("call status:a status:b", "b");
    await().untilAsserted(() -> assertThat(describeHistory()).contains("OK"));

    remote.cancelTurn();

    assertThat(turn.join().error()).hasValue("CANCELLED");
    assertThat(describeHistory()).endsWith("calls=2", "OK", "OUTCOME_UNKNOWN");
    remote.cancelTurn();
    assertThat(local.sendMessage("call status:c").error()).isEmpty();
  }

  @Test
  void startsNoToolAfterCancelHasReturned() {
    first.stopLeaseMonitor();
    var turn = startHeldTurn("call status:a", "model 1 call status:a");

    remote.cancelTurn();
    checkpoints.release("model 1 call status:a");

    assertThat(turn.join().error()).hasValue("CANCELLED");
    assertThat(describeHistory()).endsWith("calls=1", "NOT_RUN");
    assertThat(machines.calls).isEmpty();
  }

  @Test
  void storesTurnOfInterruptedCaller() throws InterruptedException {
    checkpoints.hold("a");
    AtomicBoolean stillInterrupted = new AtomicBoolean();
    Thread caller =
        Thread.startVirtualThread(() -> {
          local.sendMessage("call status:a");
          stillInterrupted.set(Thread.currentThread().isInterrupted());
        });
    checkpoints.awaitArrival("a");

    caller.interrupt();
    caller.join();

    assertThat(stillInterrupted).isTrue();
    assertThat(remote.loadRecentTurns(1).getFirst().error()).hasValue("CANCELLED");
  }

  @Test
  void storesTurnThatShutdownCancels() {
    var turn = startHeldTurn("call status:a", "a");

    first.close();

    assertThat(turn.join().error()).hasValue("CANCELLED");
    assertThat(remote.loadRecentTurns(1).getFirst().error()).hasValue("CANCELLED");
  }

  @Test
  void leavesNoQueryTimeoutOnPooledConnection() throws SQLException {
    first.stopLeaseMonitor();
    local.sendMessage("Hello");

    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < first.pool.getMaximumPoolSize(); i++) {
      connections.add(first.pool.getConnection());
    }
    for (Connection connection : connections) {
      try (connection;
          var statement = connection.createStatement()) {
        assertThat(statement.getQueryTimeout()).isZero();
      }
    }
  }

  @Test
  void comparesIdentifiersExactly() {
    List<String> variants =
        List.of("e", "E", "e ", "é", "e\u0301", "🔧", "🔩", "%", "' or ''='", "泵".repeat(200));
    for (String variant : variants) {
      first.assistant.getConversation(owner + variant, "c1").sendMessage(variant);
      first.assistant.getConversation(owner, variant).sendMessage(variant);
      local.sendMessage(variant, variant);
    }

    for (String variant : variants) {
      assertThat(describe(second.assistant.getConversation(owner, variant).loadRecentMessages(9)))
          .containsExactly(variant, "Done.");
      assertThat(second.assistant.listConversations(owner + variant, 0, 9))
          .extracting(ConversationSummary::firstMessageText)
          .containsExactly(variant);
    }
    assertThat(second.assistant.listConversations(owner, 0, 99))
        .extracting(ConversationSummary::conversationId)
        .containsAll(variants);
    assertThat(remote.loadRecentTurns(99))
        .extracting(turn -> turn.idempotencyKey().orElseThrow())
        .isEqualTo(variants);
    String longest = "泵".repeat(255);
    assertThat(first.assistant.getConversation(longest, longest).sendMessage("Hi", longest).error())
        .isEmpty();
  }

  @Test
  void callersRollbackLosesNoHistory() {
    new TransactionTemplate(new DataSourceTransactionManager(first.dataSource))
        .executeWithoutResult(transaction -> {
          local.sendMessage("call status:a");
          transaction.setRollbackOnly();
        });

    assertThat(describeHistory()).containsExactly("call status:a", "calls=1", "OK", "Done.");
  }

  @Test
  void holdsNoConnectionWhileModelOrToolRuns() {
    first.stopLeaseMonitor();
    checkpoints.hold("a");
    var turn = startHeldTurn("call status:a", "model 1 call status:a");

    for (String checkpoint : List.of("model 1 call status:a", "a")) {
      checkpoints.awaitArrival(checkpoint);
      assertThat(first.pool.getHikariPoolMXBean().getActiveConnections()).isZero();
      checkpoints.release(checkpoint);
    }
    assertThat(turn.join().error()).isEmpty();
  }

  @Test
  void listsPagesAndSumsUsage() {
    Model small = new Model("acme", "LARGE");
    local.sendMessage("call status:a");
    local.sendMessage("fail");
    first.assistant.mutate().model(small).build().getConversation(owner, "c2").sendMessage("Hi");
    Usage twice = CommandModel.USAGE.plus(CommandModel.USAGE);

    assertThat(second.assistant.listConversations(owner, 0, 9))
        .extracting(ConversationSummary::conversationId)
        .containsExactly("c2", "c1");
    assertThat(second.assistant.listConversations(owner, 1, 1))
        .extracting(ConversationSummary::firstMessageText)
        .containsExactly("call status:a");
    TurnResult newest = remote.loadRecentTurns(1).getFirst();
    assertThat(newest.error()).hasValue("TRANSPORT_FAILED");
    assertThat(newest.text()).isEmpty();
    assertThat(remote.loadTurnsBefore(newest.turnNumber(), 9))
        .extracting(TurnResult::usage)
        .containsExactly(twice);
    assertThat(remote.loadTurnsBefore(1, 9)).isEmpty();
    assertThat(second.assistant.sumUsageByModel(owner))
        .containsOnly(entry(HostInstance.MODEL, twice), entry(small, CommandModel.USAGE));
  }

  @Test
  void deleteRemovesEveryRowAndStopsRunningTurn() {
    first.assistant.getConversation(owner + "2", "c1").sendMessage("Keep");
    List<Integer> rowCounts = countRows();
    local.sendMessage("Hello");
    var turn = startHeldTurn("call status:a", "a");

    remote.delete();

    assertThat(turn.join().error()).hasValue(TurnResult.LEASE_LOST);
    assertThat(countRows()).isEqualTo(rowCounts);
    assertThat(describeHistory()).isEmpty();
    assertThat(remote.sendMessage("Other", "key").turnNumber()).isEqualTo(1);
  }

  @Test
  void oneOfManyFirstMessagesRuns() {
    for (int round = 0; round < 10; round++) {
      String id = "race" + round;
      List<Supplier<?>> requests = new ArrayList<>();
      for (HostInstance instance : List.of(first, second, first, second, first, second)) {
        Conversation conversation = instance.assistant.getConversation(owner, id);
        requests.add(() -> conversation.sendMessage("call status:" + id, "key"));
      }
      race(requests);
    }

    assertThat(machines.calls).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void racingRequestsLeaveTrueHistory() {
    for (int round = 0; round < 25; round++) {
      String call = "stop:m" + round;
      String approvalId = local.sendMessage("call " + call).approvalId().orElseThrow();
      int pausedTurn = local.loadRecentTurns(1).getFirst().turnNumber();
      List<Supplier<?>> requests = new ArrayList<>();
      for (Conversation conversation : List.of(local, remote)) {
        requests.add(() -> conversation.approveCalls(approvalId));
        requests.add(() -> conversation.approveCalls(approvalId));
        requests.add(() -> conversation.denyCalls(approvalId));
        requests.add(() -> conversation.sendMessage("Hello"));
        requests.add(() -> {
          conversation.cancelTurn();
          return true;
        });
      }
      race(requests);

      TurnResult decision = remote.loadTurnsBefore(pausedTurn + 2, 1).getFirst();
      int runCount = Collections.frequency(machines.calls, call);
      switch (describe(decision.messages()).getFirst()) {
        case "OK" -> assertThat(runCount).isEqualTo(1);
        case "OUTCOME_UNKNOWN" -> assertThat(runCount).isLessThanOrEqualTo(1);
        default -> assertThat(runCount).isZero();
      }
    }
    Context history = Context.builder().messages(remote.loadRecentMessages(9999)).build();
    assertThat(history.paired()).isEqualTo(history);
    assertThat(remote.loadRecentTurns(9999)).noneMatch(turn -> turn.status() == TurnStatus.RUNNING);
  }

  /** Starts the requests together. Each must succeed or be refused as a conflict. */
  private static void race(List<Supplier<?>> requests) {
    CountDownLatch start = new CountDownLatch(1);
    List<CompletableFuture<?>> results = new ArrayList<>();
    for (Supplier<?> request : requests) {
      results.add(
          runAsync(() -> {
            Uninterruptibles.awaitUninterruptibly(start);
            try {
              return request.get();
            } catch (ConversationException e) {
              return assertThat(e.code())
                  .as(e.getMessage())
                  .isIn(Code.CONVERSATION_BUSY, Code.NOT_PENDING);
            }
          }));
    }
    start.countDown();
    results.forEach(CompletableFuture::join);
  }

  private void failOnFirstInstance(String statementPrefix) {
    first.dataSource.interceptor =
        event -> {
          if (event.startsWith(statementPrefix)) {
            throw new SQLException("A driver's message with a secret parameter", "08006");
          }
        };
  }

  private void expireLease() {
    jdbc.update("update factcode_conversation set lease_expires_at = 0 where owner = ?", owner);
  }

  private List<Integer> countRows() {
    return Stream.of("conversation", "turn", "message")
        .map(table -> jdbc.queryForObject("select count(*) from factcode_" + table, Integer.class))
        .toList();
  }
}
