package com.datamesh.factcode.adk.assistant;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.assistant.ConversationException.Code;
import com.datamesh.factcode.adk.assistant.CrashingHost.Step;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Kills a real process, which has a turn with two tool calls at each step, on PostgreSQL. */
class CrashRecoveryIT extends AssistantTestBase {

  private static final String UNKNOWN = ToolResultMessage.OUTCOME_UNKNOWN;

  @AutoClose private static DatabaseServer server;

  @BeforeAll
  static void startServer() throws IOException {
    server = DatabaseServer.startPostgres();
  }

  @Override
  String getJdbcUrl() {
    return server.getJdbcUrl();
  }

  @Test
  void historyIsTrueAfterKillAtEachStep() throws IOException {
    String approvalId = startAndKillHost();

    assertThat(getConversation(Step.MESSAGE_UNCOMMITTED).loadRecentMessages(9)).isEmpty();
    List<Step> storedSteps = Stream.of(Step.values()).skip(1).toList();
    storedSteps.forEach(this::assertHistory);
    Conversation approved = getConversation(Step.APPROVED_TOOLS_RUNNING);
    assertRefused(Code.CONVERSATION_BUSY, () -> approved.sendMessage("Hello"));

    // This is the one test in which leases expire in real time.
    await()
        .atMost(Duration.ofSeconds(20))
        .until(() -> storedSteps.stream().allMatch(this::isInterrupted));
    assertRefused(Code.NOT_PENDING, () -> approved.approveCalls(approvalId));
    for (Step step : storedSteps) {
      Conversation conversation = getConversation(step);
      if (step != Step.APPROVED_TOOLS_RUNNING) {
        assertThat(conversation.sendMessage(step.getText(), "key").error())
            .hasValue(TurnResult.INTERRUPTED);
      }
      List<Message> history = conversation.loadRecentMessages(9);
      assertHistory(step);
      assertThat(conversation.sendMessage("Hello").text()).isEqualTo("Done.");
      assertThat(List.copyOf(model.requests).getLast().messages())
          .startsWith(history.toArray(Message[]::new));
    }
    assertThat(machines.calls).isEmpty();
  }

  private void assertHistory(Step step) {
    List<String> expected =
        switch (step) {
          case MESSAGE_UNCOMMITTED, FIRST_MODEL_CALL, CALLS_UNCOMMITTED -> List.of();
          case BOTH_TOOLS_RUNNING, RESULTS_UNCOMMITTED, APPROVED_TOOLS_RUNNING ->
              List.of("calls=2", UNKNOWN, UNKNOWN);
          case FIRST_TOOL_ENDED -> List.of("calls=2", "OK", UNKNOWN);
          case SECOND_TOOL_ENDED -> List.of("calls=2", UNKNOWN, "OK");
          case SECOND_MODEL_CALL, END_UNCOMMITTED -> List.of("calls=2", "OK", "OK");
        };
    List<String> history = describe(getConversation(step).loadRecentMessages(9));
    assertThat(history.getFirst()).isEqualTo(step.getText());
    assertThat(history.subList(1, history.size())).as(step.name()).isEqualTo(expected);
  }

  private boolean isInterrupted(Step step) {
    Optional<String> error = getConversation(step).loadRecentTurns(1).getFirst().error();
    return error.equals(Optional.of(TurnResult.INTERRUPTED));
  }

  private Conversation getConversation(Step step) {
    return first.assistant.getConversation(CrashingHost.OWNER, step.name());
  }

  /** Returns the approval id that the process has used. */
  private String startAndKillHost() throws IOException {
    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                CrashingHost.class.getName(),
                getJdbcUrl())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try {
      BufferedReader output = host.inputReader(UTF_8);
      String approvalId = output.readLine();
      assertThat(output.readLine()).isEqualTo(CrashingHost.READY);
      return approvalId;
    } finally {
      host.toHandle().destroyForcibly();
      host.onExit().join();
    }
  }
}
