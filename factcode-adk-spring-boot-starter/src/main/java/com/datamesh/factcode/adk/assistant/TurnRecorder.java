package com.datamesh.factcode.adk.assistant;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a running turn writes, and when: a reply before any of its tools starts, each result
 * as it arrives, and the remaining messages with the outcome.
 *
 * <p>The invocation calls a listener one event at a time, and has delivered a reply before it
 * starts that reply's tools. So the indexes below need no lock.
 */
final class TurnRecorder implements InvocationListener {

  private static final SecureRandom RANDOM = new SecureRandom();

  /** Approval ids are below this, so that JavaScript can hold one in a number. */
  private static final long APPROVAL_ID_BOUND = 1L << 53;

  private final TurnStart.Started turn;
  private final TurnWriter writer;

  private volatile Runnable cancelInvocation = () -> {};
  private volatile boolean writeAheadFailed;
  private int nextIndex;
  private List<ToolCall> batchCalls;
  private int batchStartIndex;

  TurnRecorder(TurnStart.Started turn, TurnWriter writer) {
    this.turn = turn;
    this.writer = writer;
    nextIndex = turn.openingMessages().size();
    batchCalls = ToolResults.getTrailingCalls(turn.history());
  }

  void attachTo(FactCodeLlm llm) {
    cancelInvocation = llm::cancel;
    llm.addListener(this);
  }

  /** Returns an executor that starts a tool only after its call has been committed. */
  ToolExecutor guardTools(ToolExecutor tools) {
    return new ToolExecutor() {
      @Override
      public CompletionStage<Map<String, Object>> execute(
          ToolCall call, CancellationSignal signal) {
        return writeAhead() && !signal.isCancelled()
            ? tools.execute(call, signal)
            : completedFuture(ToolResultMessage.errorValue(ToolResultMessage.NOT_RUN));
      }

      @Override
      public Optional<Map<String, Object>> refusal(ToolCall call, CancellationSignal signal) {
        return tools.refusal(call, signal);
      }
    };
  }

  @Override
  public void onMessage(Message message) {
    writer.putMessage(nextIndex++, message);
    if (message instanceof AssistantMessage reply) {
      batchCalls = reply.toolCalls();
      batchStartIndex = nextIndex;
    } else {
      // Every tool of the batch has ended, so this cancel makes no outcome unknown.
      cancelIfStopped();
    }
  }

  @Override
  public void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {
    int callIndex = batchCalls.stream().map(ToolCall::id).toList().indexOf(call.id());
    writer.putMessage(batchStartIndex + callIndex, result);
    var _ = writer.scheduleWrite();
  }

  @Override
  public void onModelCall() {
    writer.awaitScheduledWrites();
    cancelIfStopped();
  }

  /** Ends a turn whose invocation could not be started. */
  TurnResult finishWithoutInvocation(ErrorCode code, @Nullable String detail) {
    List<Message> results =
        turn.openingMessages().isEmpty()
            ? ToolResults.createForTrailingCalls(turn.history(), ToolResultMessage.NOT_RUN)
            : List.of();
    return finish(results, TurnOutcome.EMPTY.withError(code.name(), detail));
  }

  /** Stores the end. The result has all the messages, also if they could not be stored. */
  TurnResult finish(List<Message> invocationMessages, TurnOutcome invocationOutcome) {
    List<Message> messages = new ArrayList<>(turn.openingMessages());
    messages.addAll(invocationMessages);
    TurnOutcome outcome =
        writeAheadFailed
            ? invocationOutcome.withError(
                TurnResult.STORE_FAILED, "A tool call could not be stored, so it did not run.")
            : invocationOutcome;
    String approvalId =
        ToolResults.getTrailingCalls(messages).isEmpty()
            ? null
            : Long.toString(RANDOM.nextLong(1, APPROVAL_ID_BOUND));
    TurnRow row =
        switch (writer.writeEnd(messages, outcome, approvalId)) {
          case STORED -> turn.row().withOutcome(outcome, approvalId);
          case LEASE_LOST ->
              createFailedRow(
                  outcome, TurnResult.LEASE_LOST, "The conversation was deleted or taken over.");
          case FAILED ->
              createFailedRow(
                  outcome, TurnResult.STORE_FAILED, "The end of the turn is not stored yet.");
        };
    return new TurnResult(row, ToolResults.getTrailingCalls(turn.history()), messages);
  }

  private TurnRow createFailedRow(TurnOutcome outcome, String code, String detail) {
    return turn.row().withOutcome(outcome.withError(code, detail), null);
  }

  /** Returns true if the calls are committed, and the turn holds its lease and is not cancelled. */
  private boolean writeAhead() {
    try {
      writer.scheduleWrite().get();
    } catch (ExecutionException e) {
      writeAheadFailed = true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    return !mustStop();
  }

  private void cancelIfStopped() {
    if (mustStop()) {
      cancelInvocation.run();
    }
  }

  private boolean mustStop() {
    return writeAheadFailed || writer.isCancelledOrFenced();
  }
}
