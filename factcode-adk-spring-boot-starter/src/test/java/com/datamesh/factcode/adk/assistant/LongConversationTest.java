package com.datamesh.factcode.adk.assistant;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** The assistant loads only the newest part of a conversation. */
class LongConversationTest {

  private static final String URL = "jdbc:h2:mem:assistant-long";

  private final Machines machines = new Machines(new Checkpoints());

  /**
   * The simulated bills are for a host that passes its whole history to {@code trimmedTo}. Equal
   * requests have equal bills.
   */
  @ParameterizedTest
  @CsvSource({"0,6000", "3000,6000", "0,60000"})
  void sendsSameRequestsAsHostWithWholeHistory(int reasoningBytes, int maxResultBytes) {
    CommandModel model = new CommandModel(new Checkpoints());
    Random random = new Random(1);
    CompletionTransport transport =
        (pinnedModel, context, signal) ->
            model
                .complete(pinnedModel, context, signal)
                .thenApply(reply -> addReasoning(reply, reasoningBytes));
    try (HostInstance host = new HostInstance(URL, transport, machines)) {
      AtomicInteger resultBytes = new AtomicInteger();
      ToolExecutor tools = (_, _) -> completedFuture(Map.of("data", "x".repeat(resultBytes.get())));
      Conversation conversation =
          host.assistant.mutate().toolExecutor(_ -> tools).build().getConversation("ann", "c1");
      List<Message> history = new ArrayList<>();
      Set<Message> firstMessages = new HashSet<>();
      TurnResult turn = null;
      for (int i = 0; i < 200; i++) {
        model.requests.clear();
        resultBytes.set(random.nextInt(100, maxResultBytes));
        turn =
            turn != null && turn.approvalId().isPresent()
                ? conversation.approveCalls(turn.approvalId().get())
                : conversation.sendMessage("call " + (i % 3 == 0 ? "stop:" : "status:") + i);

        Context sent = model.requests.element();
        history.add(turn.messages().getFirst());
        // An approval trims before its result exists.
        boolean isApproval = turn.messages().getFirst() instanceof ToolResultMessage;
        int contextEnd = history.size() - (isApproval ? 1 : 0);
        Context expected =
            sent.withMessages(history.subList(0, contextEnd))
                .trimmedTo(Context.MAX_BYTES / 2)
                .plus(history.subList(contextEnd, history.size()));
        assertThat(sent.messages()).isEqualTo(expected.messages());
        history.addAll(turn.messages().subList(1, turn.messages().size()));
        firstMessages.add(sent.messages().getFirst());
      }
      assertThat(firstMessages).hasSizeGreaterThan(3);
      assertThat(turn.historyTrimmed()).isTrue();
    }
  }

  @Test
  void readsSameRowsFromLongerConversation() {
    try (HostInstance host = new HostInstance(URL, new CommandModel(new Checkpoints()), machines)) {
      assertThat(countRowsRead(host, 10_000)).isEqualTo(countRowsRead(host, 1000)).isLessThan(300);
    }
  }

  private static int countRowsRead(HostInstance host, int messageCount) {
    String id = "c" + messageCount;
    Conversation conversation = host.assistant.getConversation("ann", id);
    conversation.sendMessage("x".repeat(2000));
    JdbcTemplate jdbc = new JdbcTemplate(host.pool);
    String source =
        " t, system_range(2, ?) n where conversation_key ="
            + " (select conversation_key from factcode_conversation where conversation_id = ?)";
    jdbc.update(
        "insert into factcode_turn"
            + " (conversation_key, turn_number, started_at, model_provider, model_id, outcome)"
            + " select conversation_key, n.x, 0, 'acme', 'large', '{}' from factcode_turn"
            + source,
        messageCount / 2,
        id);
    jdbc.update(
        "insert into factcode_message select conversation_key, n.x, message_index, body"
            + " from factcode_message"
            + source,
        messageCount / 2,
        id);
    jdbc.update(
        "update factcode_conversation set turn_count = ? where conversation_id = ?",
        messageCount / 2,
        id);
    host.dataSource.messageRowsRead.set(0);

    assertThat(conversation.sendMessage("Hello").error()).isEmpty();
    return host.dataSource.messageRowsRead.get();
  }

  private static AssistantMessage addReasoning(AssistantMessage reply, int bytes) {
    return bytes == 0
        ? reply
        : reply
            .with("extraFields", Map.of("signature", "s".repeat(bytes)))
            .with("turnOnly", List.of("signature"));
  }
}
