package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.assistant.ConversationException.Code;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.JdbcTemplate;

/** Two instances on one database. Each test has a new owner, a new model and new tools. */
@Timeout(100)
abstract class AssistantTestBase {

  final Checkpoints checkpoints = new Checkpoints();
  final CommandModel model = new CommandModel(checkpoints);
  final Machines machines = new Machines(checkpoints);
  final String owner = "owner-" + UUID.randomUUID();

  HostInstance first;
  HostInstance second;
  JdbcTemplate jdbc;

  /** The same conversation, on the first and on the second instance. */
  Conversation local;

  Conversation remote;

  abstract String getJdbcUrl();

  @BeforeEach
  void startInstances() {
    // In the first test, the two instances race to create the tables.
    var starting = runAsync(() -> new HostInstance(getJdbcUrl(), model, machines));
    first = new HostInstance(getJdbcUrl(), model, machines);
    second = starting.join();
    jdbc = new JdbcTemplate(second.pool);
    local = first.assistant.getConversation(owner, "c1");
    remote = second.assistant.getConversation(owner, "c1");
  }

  @AfterEach
  void stopInstances() {
    first.close();
    second.close();
  }

  static <T> CompletableFuture<T> runAsync(Supplier<T> task) {
    return CompletableFuture.supplyAsync(task, Thread::startVirtualThread);
  }

  /** Sends {@code text} on the first instance, and returns once it is held at the checkpoint. */
  CompletableFuture<TurnResult> startHeldTurn(String text, String checkpoint) {
    checkpoints.hold(checkpoint);
    CompletableFuture<TurnResult> turn = runAsync(() -> local.sendMessage(text, "key"));
    checkpoints.awaitArrival(checkpoint);
    return turn;
  }

  static void assertRefused(Code expected, ThrowingCallable request) {
    assertThatThrownBy(request)
        .isInstanceOfSatisfying(
            ConversationException.class, e -> assertThat(e.code()).isEqualTo(expected))
        .hasNoCause();
  }

  /** Returns each message as its text, its error code, or the number of its calls. */
  static List<String> describe(List<Message> messages) {
    return messages.stream()
        .map(message ->
            switch (message) {
              case AssistantMessage reply when !reply.toolCalls().isEmpty() ->
                  "calls=" + reply.toolCalls().size();
              case ToolResultMessage result -> result.errorCode().orElse("OK");
              default -> message.text();
            })
        .toList();
  }

  List<String> describeHistory() {
    return describe(remote.loadRecentMessages(100));
  }
}
