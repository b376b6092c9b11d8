package com.datamesh.factcode.adk.assistant;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.stream.Stream;

/** A process that holds one conversation at each step of a turn, until it is killed. */
final class CrashingHost {

  static final String OWNER = "ann";
  static final String READY = "All turns are held.";

  /** Each step is the id of a conversation, whose turn has the calls "STEP-a" and "STEP-b". */
  enum Step {
    MESSAGE_UNCOMMITTED,
    FIRST_MODEL_CALL,
    CALLS_UNCOMMITTED,
    BOTH_TOOLS_RUNNING,
    FIRST_TOOL_ENDED,
    SECOND_TOOL_ENDED,
    RESULTS_UNCOMMITTED,
    SECOND_MODEL_CALL,
    END_UNCOMMITTED,
    APPROVED_TOOLS_RUNNING;

    String getText() {
      String tool = this == APPROVED_TOOLS_RUNNING ? "stop" : "status";
      return "call %s:%s-a %s:%s-b".formatted(tool, this, tool, this);
    }
  }

  private final Checkpoints checkpoints = new Checkpoints();
  private final HostInstance instance;

  private CrashingHost(String jdbcUrl) {
    instance = new HostInstance(jdbcUrl, new CommandModel(checkpoints), new Machines(checkpoints));
  }

  public static void main(String[] args) throws IOException {
    CrashingHost host = new CrashingHost(args[0]);
    for (Step step : Step.values()) {
      host.advanceTo(step);
    }
    System.out.println(READY);
    System.in.readAllBytes(); // This returns only if the test's process has ended.
    Runtime.getRuntime().halt(1);
  }

  private void advanceTo(Step step) {
    Conversation conversation = instance.assistant.getConversation(OWNER, step.name());
    Runnable send = () -> conversation.sendMessage(step.getText(), "key");
    String firstModelCall = "model 1 " + step.getText();
    String secondModelCall = "model 2 " + step.getText();
    String firstTool = step + "-a";
    String secondTool = step + "-b";
    switch (step) {
      case MESSAGE_UNCOMMITTED -> holdNextCommit(step, () -> Thread.startVirtualThread(send));
      case FIRST_MODEL_CALL -> runUntil(send, firstModelCall);
      case CALLS_UNCOMMITTED -> {
        runUntil(send, firstModelCall);
        holdNextCommit(step, () -> checkpoints.release(firstModelCall));
      }
      case BOTH_TOOLS_RUNNING -> runUntil(send, firstTool, secondTool);
      case FIRST_TOOL_ENDED, SECOND_TOOL_ENDED -> {
        runUntil(send, firstTool, secondTool);
        checkpoints.release(step == Step.FIRST_TOOL_ENDED ? firstTool : secondTool);
        await()
            .until(() ->
                AssistantTestBase.describe(conversation.loadRecentMessages(2)).contains("OK"));
      }
      case RESULTS_UNCOMMITTED -> {
        runUntil(send, firstTool, secondTool);
        holdNextCommit(step, () -> checkpoints.release(firstTool));
      }
      case SECOND_MODEL_CALL -> runUntil(send, secondModelCall);
      case END_UNCOMMITTED -> {
        runUntil(send, secondModelCall);
        holdNextCommit(step, () -> checkpoints.release(secondModelCall));
      }
      case APPROVED_TOOLS_RUNNING -> {
        String approvalId = conversation.sendMessage(step.getText()).approvalId().orElseThrow();
        System.out.println(approvalId);
        runUntil(() -> conversation.approveCalls(approvalId), firstTool, secondTool);
      }
    }
  }

  private void runUntil(Runnable request, String... names) {
    checkpoints.hold(names);
    Thread.startVirtualThread(request);
    Stream.of(names).forEach(checkpoints::awaitArrival);
  }

  private void holdNextCommit(Step step, Runnable trigger) {
    String name = "commit " + step;
    checkpoints.hold(name);
    instance.dataSource.interceptor =
        event -> {
          if (event.equals("commit")) {
            instance.dataSource.interceptor = _ -> {};
            checkpoints.pass(name);
          }
        };
    trigger.run();
    checkpoints.awaitArrival(name);
  }
}
