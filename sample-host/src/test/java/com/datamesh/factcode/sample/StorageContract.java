package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What must hold on every database, for two instances that share it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class StorageContract {

  static final String ORDER = "Create a work order for P-101: check the bearing";

  Host one;
  Host two;
  String id;

  abstract String[] database() throws Exception;

  @BeforeAll
  void start() throws Exception {
    one = new Host(database());
    two = new Host(database());
  }

  @AfterAll
  void stop() throws Exception {
    one.close();
    two.close();
  }

  @BeforeEach
  void newConversation() {
    id = UUID.randomUUID().toString();
    one.useDemoModel();
    two.useDemoModel();
  }

  @Test
  void conversationAndApprovalSurviveARestartWhateverTheirText() throws Exception {
    String approvalId = one.engineer.ask(id + "stop", "Stop CH-2").at("/approvalId");
    String question = "Alarms? '); drop table message; -- 泵 🔧 \0 \ud83d end";
    one.viewer.ask(id, question);
    one.close();
    two.close();
    start();

    Client.Reply stored = one.viewer.read(id);
    assertThat(stored.at("/messages/0/text")).isEqualTo(question);
    assertThat(stored.at("/messages/1/toolCalls/0/outcome")).isEqualTo("OK");
    assertThat(one.audit(id)).containsExactly("viewer OK");
    assertThat(one.engineer.read(id + "stop").at("/approvalId")).isEqualTo(approvalId);
    assertThat(two.engineer.decide(id + "stop", approvalId, "approve").join().outcomes())
        .containsExactly("OK");
    assertThat(one.viewer.ask(id + "status", "CH-2").at("/text")).contains("CH-2 is stopped");
    ScriptedTransport model = one.script().thenText("ok");
    one.viewer.ask(id, "more");
    assertThat(model.requests().get(0).context().messages()).hasSize(5);
  }

  @Test
  void secondMessageGets409AndAnyInstanceCanCancelKeepingWhatToolsDid() {
    ScriptedTransport model =
        one.script()
            .thenCalls(
                ToolCall.of(
                    "a",
                    "create_work_order",
                    Map.of("equipmentId", "P-101", "summary", "Fix", "priority", 1)))
            .thenHang();
    var first = one.engineer.startAsking(id, "first");
    await().until(() -> model.requests().size() == 2);

    assertThat(one.engineer.ask(id, "alarms").statusAndCode()).isEqualTo("409 CONVERSATION_BUSY");
    assertThat(two.engineer.ask(id, "alarms").statusAndCode()).isEqualTo("409 CONVERSATION_BUSY");
    assertThat(one.viewer.cancel(id).status()).isEqualTo(404);
    assertThat(model.requests().get(1).signal().isCancelled()).isFalse();
    assertThat(two.engineer.cancel(id).status()).isEqualTo(204);

    assertThat(first.join().statusAndCode()).isEqualTo("409 CANCELLED");
    assertThat(first.join().at("/toolCalls/0/result")).contains("WO-");
    assertThat(two.engineer.read(id).at("/messages/1/toolCalls/0/result")).contains("WO-");
    assertThat(one.audit(id)).containsExactly("engineer OK");
    assertThat(two.engineer.ask(id, "alarms").status()).isEqualTo(200);
  }

  @Test
  void messagesSentAtOnceNeitherInterleaveNorGetLost() {
    List<String> accepted = new ArrayList<>();
    for (int round = 0; round < 10; round++) {
      Map<String, CompletableFuture<Client.Reply>> replies = new HashMap<>();
      for (int i = 0; i < 6; i++) {
        String question = "alarms " + round + "." + i;
        replies.put(question, (i % 2 == 0 ? one : two).viewer.startAsking(id, question));
      }
      assertThat(replies.values())
          .extracting(reply -> reply.join().status())
          .contains(200)
          .isSubsetOf(200, 409);
      replies.keySet().stream()
          .filter(question -> replies.get(question).join().status() == 200)
          .forEach(accepted::add);
    }

    JsonNode messages = one.viewer.read(id).json().get("messages");
    assertThat(messages).hasSize(3 * accepted.size());
    assertThat(
            IntStream.range(0, accepted.size())
                .mapToObj(i -> messages.get(3 * i).get("text").asString()))
        .containsExactlyInAnyOrderElementsOf(accepted);
    assertThat(one.audit(id)).hasSameSizeAs(accepted);
  }

  @Test
  void longConversationIsTrimmedForTheModelAndWholeInTheStore() {
    ScriptedTransport model = one.script();
    for (int i = 0; i < 8; i++) {
      model.thenText("ok");
      one.viewer.ask(id, i + "x".repeat(50_000));
    }

    assertThat(model.requests().get(7).context().messages())
        .extracting(message -> message.text().charAt(0))
        .containsExactly('6', 'o', '7');
    assertThat(one.viewer.read(id).json().get("messages")).hasSize(16);
  }

  @Test
  void usersWithSameConversationIdShareNothing() {
    one.engineer.ask(id, "private", "k");

    assertThat(two.viewer.ask(id, "alarms", "k").outcomes()).containsExactly("OK");
    assertThat(one.viewer.read(id).body()).contains("alarms").doesNotContain("private");
    assertThat(one.engineer.read(id).json().get("messages")).hasSize(2);
  }

  @Test
  void earlierPageShowsDenialThatIsStoredWithNextMessage() {
    one.engineer.ask(id, "Stop AHU-3");
    for (int i = 0; i < 11; i++) {
      one.engineer.ask(id, "x".repeat(100_000));
    }

    Client.Reply newest = two.engineer.read(id);
    Client.Reply earlier = two.engineer.read(id + "?before=" + newest.at("/before"));

    assertThat(newest.outcomes()).isEmpty();
    assertThat(earlier.json().get("messages")).hasSize(2);
    assertThat(earlier.outcomes()).containsExactly("DENIED");
    assertThat(two.engineer.read(id + "?before=-1").json().get("messages")).isEmpty();
  }

  @Test
  void pagesHoldEveryTurnOnceAndWhole() {
    List<String> asked =
        IntStream.range(0, 45)
            .mapToObj(i -> "alarms " + i + " " + "x".repeat(i < 25 ? 100_000 : 1))
            .toList();
    asked.forEach(question -> one.viewer.ask(id, question));

    List<String> read = new ArrayList<>();
    for (String query = ""; query != null; ) {
      Client.Reply page = two.viewer.read(id + query);
      List<String> questions =
          page.json().findParents("role").stream()
              .filter(message -> message.get("role").asString().equals("user"))
              .map(message -> message.get("text").asString())
              .toList();
      assertThat(page.body().length()).isLessThan(1_400_000);
      assertThat(page.outcomes()).hasSameSizeAs(questions).containsOnly("OK");
      read.addAll(0, questions);
      query = page.json().get("before").isNull() ? null : "?before=" + page.at("/before");
    }
    assertThat(read.equals(asked)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void noActionStartsAfterACancel(boolean onTheSameInstance) {
    Host.Gate audit = one.gateBefore("auditTrail", "started");
    one.script().thenCalls(ToolCall.of("a", "list_alarms", Map.of())).thenText("ok");
    var reply = one.viewer.startAsking(id, "go");
    audit.awaitReached();

    (onTheSameInstance ? one : two).viewer.cancel(id);
    assertThat(reply.join().statusAndCode()).isEqualTo("409 CANCELLED");
    audit.open();

    await().untilAsserted(() -> assertThat(one.audit(id)).containsExactly("viewer NOT_RUN"));
  }

  @Test
  void repeatedKeyGetsTheFirstReplyAndANewKeyANewOrder() {
    Client.Reply first = one.engineer.ask(id, ORDER, "k");
    Client.Reply another = one.engineer.ask(id, ORDER, "other");

    assertThat(two.engineer.ask(id, ORDER, "k")).isEqualTo(first);
    assertThat(another.at("/text")).contains("Created").isNotEqualTo(first.at("/text"));
    assertThat(one.audit(id)).hasSize(2);
  }

  @Test
  void askingAgainAfterAFailureGivesTheSameOrder() {
    long before = one.count("work_order");
    Host.Gate gate = one.gate();
    var reply = one.engineer.startAsking(id, ORDER, "Idempotency-Key", "k");
    gate.awaitReached();
    one.engineer.cancel(id);
    Client.Reply failed = reply.join();

    assertThat(two.engineer.ask(id, ORDER, "k")).isEqualTo(failed);
    assertThat(two.engineer.ask(id, ORDER).at("/toolCalls/0/result"))
        .isEqualTo(failed.at("/toolCalls/0/result"));
    assertThat(one.count("work_order")).isEqualTo(before + 1);
  }

  @Test
  void replayOfEarlierAnswerDoesNotDuplicateFailedOrder() {
    long before = one.count("work_order");
    one.engineer.ask(id, "hello", "k");
    // A migrated answer has no row with its turn number.
    one.jdbc().sql("delete from successful_turn where conversation_id = ?").param(id).update();
    Host.Gate gate = one.gate();
    var failed = one.engineer.startAsking(id, ORDER);
    gate.awaitReached();
    one.engineer.cancel(id);
    assertThat(failed.join().statusAndCode()).isEqualTo("409 CANCELLED");

    two.engineer.ask(id, "hello", "k");
    two.engineer.ask(id, ORDER);

    assertThat(one.count("work_order")).isEqualTo(before + 1);
  }

  @Test
  void refusedCallOfPausedBatchIsNotPending() {
    one.script()
        .thenCalls(
            ToolCall.of("a", "stop_equipment", Map.of("equipmentId", "AHU-3")),
            ToolCall.of("b", "stop_equipment", Map.of("equipmentId", "X-999")));

    assertThat(one.engineer.ask(id, "go").outcomes()).containsExactly("PENDING", "NOT_FOUND");
    assertThat(two.engineer.read(id).outcomes()).containsExactly("PENDING", "NOT_FOUND");
  }

  @Test
  void turnThatCannotBeStoredIsReportedStoredLaterAndNotRepeated() throws Throwable {
    storeFailsAfterAnOrder(
        () -> one.jdbc().sql("alter table factcode_turn rename to away").update(),
        () -> one.jdbc().sql("alter table away rename to factcode_turn").update());
  }

  void storeFailsAfterAnOrder(Executable breakStore, Executable mendStore) throws Throwable {
    long before = one.count("work_order");
    Host.Gate gate = one.gate();
    var reply = one.engineer.startAsking(id, ORDER, "Idempotency-Key", "k");
    gate.awaitReached();
    breakStore.execute();
    try {
      gate.open();
      assertThat(reply.join().statusAndCode()).isEqualTo("503 STORE_FAILED");
      assertThat(two.engineer.read(id).statusAndCode()).isEqualTo("503 STORE_FAILED");
    } finally {
      mendStore.execute();
    }

    String order = reply.join().at("/toolCalls/0/result");
    assertThat(order).contains("WO-");
    await()
        .atMost(Duration.ofSeconds(30))
        .ignoreExceptions()
        .until(() -> one.engineer.read(id).at("/messages/2/text").contains("Created"));
    assertThat(two.engineer.ask(id, ORDER).at("/toolCalls/0/result")).isEqualTo(order);
    assertThat(two.engineer.ask(id, ORDER, "k").status()).isEqualTo(200);
    assertThat(one.count("work_order")).isEqualTo(before + 1);
  }

  @Test
  void instanceThatLostItsLeaseIsCancelledAndOverwritesNothing() {
    Host.Gate gate = one.gate();
    var first = one.viewer.startAsking(id, "alarms");
    gate.awaitReached();
    await().until(() -> two.viewer.read(id).outcomes().contains("OK"));
    two.script().thenText("ok");
    takeOverConversation(two.viewer, "newer");

    assertThat(first.join().statusAndCode()).isEqualTo("503 STORE_FAILED");
    assertThat(first.join().outcomes()).containsExactly("OK");
    assertThat(two.viewer.read(id).json().findValuesAsString("text"))
        .containsExactly("alarms", "", "newer", "ok");
  }

  /** The running instance may renew the expired lease first, so this repeats until it succeeds. */
  private void takeOverConversation(Client user, String text) {
    String sql = "update factcode_conversation set lease_expires_at = 0 where conversation_id = ?";
    await()
        .until(() -> {
          two.jdbc().sql(sql).param(id).update();
          return user.ask(id, text).status() == 200;
        });
  }

  @Test
  void approvedCallRunsOnceHoweverOftenAndWhereverItIsApproved() {
    long before = one.count("equipment_stop");
    Client.Reply paused = one.engineer.ask(id, "Stop AHU-3");
    String approvalId = paused.at("/approvalId");
    assertThat(paused.at("/stopReason")).isEqualTo("toolUse");
    assertThat(paused.outcomes()).containsExactly("PENDING");
    assertThat(one.viewer.decide(id, approvalId, "approve").join().status()).isEqualTo(404);
    assertThat(one.audit(id)).isEmpty();

    var replies =
        IntStream.range(0, 8)
            .mapToObj(i -> (i % 2 == 0 ? one : two).engineer.decide(id, approvalId, "approve"))
            .toList();

    assertThat(replies)
        .extracting(reply -> reply.join().status())
        .containsOnlyOnce(200)
        .containsOnly(200, 409);
    one.engineer.ask(id, "Stop AHU-3"); // An old approval must not reach a new call.
    assertThat(two.engineer.decide(id, approvalId, "approve").join().statusAndCode())
        .isEqualTo("409 NOT_PENDING");
    assertThat(one.count("equipment_stop")).isEqualTo(before + 1);
    assertThat(two.engineer.read(id).outcomes()).containsExactly("OK", "PENDING");
  }

  @Test
  void decisionWhileAnApprovalRunsIsToldThatTheCallWasDecided() {
    String approvalId = one.engineer.ask(id, "Stop AHU-3").at("/approvalId");
    Host.Gate gate = one.gate();
    var first = one.engineer.decide(id, approvalId, "approve");
    gate.awaitReached();

    Client.Reply second = two.engineer.decide(id, approvalId, "deny").join();
    gate.open();

    assertThat(second.statusAndCode()).isEqualTo("409 NOT_PENDING");
    assertThat(first.join().outcomes()).containsExactly("OK");
  }

  @Test
  void approvalIsUsedUpBeforeItsToolRunsSoACrashCannotRepeatIt() {
    Host.Gate guardedAction = one.gateBefore("plantService", "stop");
    String approvalId = one.engineer.ask(id, "Stop AHU-3").at("/approvalId");
    var first = one.engineer.decide(id, approvalId, "approve");
    guardedAction.awaitReached();

    try {
      // To other instances, an instance that crashed in the tool is one whose lease has ended.
      takeOverConversation(two.engineer, "hello");
      assertThat(two.engineer.decide(id, approvalId, "approve").join().statusAndCode())
          .isEqualTo("409 NOT_PENDING");
      assertThat(two.engineer.read(id).outcomes()).containsExactly("OUTCOME_UNKNOWN");
    } finally {
      guardedAction.open();
    }

    first.join();
    await().untilAsserted(() -> assertThat(one.audit(id)).containsExactly("engineer OK"));
  }

  @Test
  void approvedCallsResultIsStoredBeforeTheModelAnswers() {
    String approvalId = one.engineer.ask(id, "Stop AHU-3").at("/approvalId");
    Host.Gate gate = one.gate();
    var reply = one.engineer.decide(id, approvalId, "approve");
    gate.awaitReached();

    await().untilAsserted(() -> assertThat(two.engineer.read(id).outcomes()).containsExactly("OK"));
    one.engineer.cancel(id);

    assertThat(reply.join().statusAndCode()).isEqualTo("409 CANCELLED");
    assertThat(reply.join().outcomes()).containsExactly("OK");
  }

  @Test
  void approvalWhoseInvocationCannotStartRunsNothingAndTheConversationGoesOn() throws Exception {
    String approvalId = one.engineer.ask(id, "Stop AHU-3").at("/approvalId");
    String[] settings =
        Stream.concat(Stream.of(database()), Stream.of("factcode.adk.max-json-size=500"))
            .toArray(String[]::new);
    try (Host limited = new Host(settings)) {
      Client.Reply reply = limited.engineer.decide(id, approvalId, "approve").join();

      assertThat(reply.statusAndCode()).isEqualTo("413 CONTEXT_TOO_LARGE");
      assertThat(reply.outcomes()).containsExactly("NOT_RUN");
    }
    assertThat(one.audit(id)).isEmpty();
    assertThat(one.engineer.ask(id, "hello").status()).isEqualTo(200);
  }

  @Test
  void whatAToolDidIsStoredBeforeTheModelAnswers() {
    Host.Gate gate = one.gate();
    var reply = one.engineer.startAsking(id, ORDER);
    gate.awaitReached();

    await().untilAsserted(() -> assertThat(two.engineer.read(id).outcomes()).containsExactly("OK"));
    assertThat(two.engineer.read(id).at("/messages/1/ending/code")).isEqualTo("INTERRUPTED");
    gate.open();

    assertThat(reply.join().status()).isEqualTo(200);
    assertThat(two.engineer.read(id).body()).doesNotContain("INTERRUPTED");
    assertThat(two.engineer.read(id).json().get("messages")).hasSize(3);
  }

  @Test
  void interruptedCallShowsItsArgumentsAndUnknownOutcome() {
    Host.Gate tool = one.gateBefore("plantService", "createWorkOrder");
    var reply = one.engineer.startAsking(id, ORDER);
    tool.awaitReached();
    takeOverConversation(two.engineer, "hello");
    tool.open();
    reply.join();

    Client.Reply history = two.engineer.read(id);
    assertThat(history.at("/messages/1/ending/code")).isEqualTo("INTERRUPTED");
    assertThat(history.outcomes()).containsExactly("OUTCOME_UNKNOWN");
    assertThat(history.at("/messages/1/toolCalls/0/arguments/equipmentId")).isEqualTo("P-101");
    await().untilAsserted(() -> assertThat(one.audit(id)).containsExactly("engineer OK"));
  }

  @ParameterizedTest
  @CsvSource({"approve,OK", "deny,DENIED", "ask,DENIED"})
  void wholeBatchWaitsAndResumesOnTheHistoryItHad(String action, String outcome) {
    ScriptedTransport model = one.script();
    for (int i = 0; i < 14; i++) {
      model.thenText("ok");
      one.engineer.ask(id, i + "x".repeat(10_000));
    }
    model
        .thenReply(
            AssistantMessage.of(
                    StopReason.TOOL_USE,
                    List.of(
                        Block.Text.of("y".repeat(40_000)),
                        ToolCall.of("a", "list_alarms", Map.of()),
                        ToolCall.of("b", "stop_equipment", Map.of("equipmentId", "AHU-3"))))
                .with("boundTo", "the history before it"))
        .thenText("done");
    String approvalId = one.engineer.ask(id, "go").at("/approvalId");
    assertThat(one.audit(id)).isEmpty();

    Client.Reply reply =
        action.equals("ask")
            ? one.engineer.ask(id, "next")
            : one.engineer.decide(id, approvalId, action).join();

    assertThat(reply.at("/text")).isEqualTo("done");
    assertThat(two.engineer.decide(id, approvalId, "approve").join().status()).isEqualTo(409);
    assertThat(two.engineer.read(id).outcomes()).containsExactly(outcome, outcome);
    assertThat(one.audit(id)).hasSize(action.equals("approve") ? 2 : 0);
    if (!action.equals("ask")) {
      assertThat(reply.outcomes()).containsExactly(outcome, outcome);
      assertThat(reply.at("/usage/toolCalls")).isEqualTo(action.equals("approve") ? "2" : "0");
      assertThat(model.requests().get(15).context().messages())
          .startsWith(model.requests().get(14).context().messages().toArray(Message[]::new));
    }
  }

  @Test
  void shutdownLetsAnOpenQuestionRunItsToolAndBeStored() throws Exception {
    Host closing = new Host(database());
    CompletableFuture<AssistantMessage> calls = new CompletableFuture<>();
    closing.use((model, context, signal) ->
        context.messages().size() == 1
            ? calls
            : CompletableFuture.completedFuture(AssistantMessage.of("done")));
    var reply = closing.viewer.startAsking(id, "go");
    await().until(() -> one.viewer.read(id).body().contains("\"go\""));

    var closed = CompletableFuture.runAsync(closing::close);
    await()
        .until(() ->
            catchThrowable(() -> new Socket("localhost", closing.viewer.port()).close()) != null);
    var leaseEnd =
        one.jdbc()
            .sql("select lease_expires_at from factcode_conversation where conversation_id = ?")
            .param(id)
            .query(Long.class);
    long atShutdown = leaseEnd.single();
    await().until(() -> leaseEnd.single() > atShutdown);
    calls.complete(
        AssistantMessage.of(
            StopReason.TOOL_USE, List.of(ToolCall.of("a", "list_alarms", Map.of()))));
    closed.join();

    assertThat(reply.join().at("/text")).isEqualTo("done");
    assertThat(one.viewer.read(id).outcomes()).containsExactly("OK");
    assertThat(one.viewer.ask(id, "hello").status()).isEqualTo(200);
  }
}
