package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** What one message, approval or denial added to a conversation, and how it ended. Immutable. */
public final class TurnResult {

  /** The error of a turn whose instance stopped before it stored an outcome. */
  public static final String INTERRUPTED = "INTERRUPTED";

  /** The error of a turn in which a write to the database failed. */
  public static final String STORE_FAILED = "STORE_FAILED";

  /** The error of a turn whose conversation was deleted, or was taken over after a stall. */
  public static final String LEASE_LOST = "LEASE_LOST";

  private final TurnRow row;
  private final TurnOutcome outcome;
  private final List<ToolCall> previousCalls;
  private final List<Message> messages;

  /**
   * Creates a result.
   *
   * @param row has an approval id only while the calls wait
   * @param previousCalls the calls before which the previous turn paused
   */
  TurnResult(TurnRow row, List<ToolCall> previousCalls, List<Message> messages) {
    this.row = row;
    this.outcome = requireNonNullElse(row.outcome(), TurnOutcome.EMPTY);
    this.previousCalls = previousCalls;
    this.messages = List.copyOf(messages);
  }

  /**
   * Returns the answer as the plugins left it, or after a pause the text beside the calls. It is
   * empty while the turn runs and after a failure, so check {@link #error()} first.
   */
  public String text() {
    if (row.outcome() == null || outcome.error() != null) {
      return "";
    }
    return requireNonNullElse(outcome.text(), findLastReply().map(Message::text).orElse(""));
  }

  /** Returns the text of the turn's user message. It is empty for an approval or a denial. */
  public Optional<String> userText() {
    return messages.stream().filter(UserMessage.class::isInstance).map(Message::text).findFirst();
  }

  /**
   * Returns why the turn failed: the name of an {@link ErrorCode}, {@link #INTERRUPTED}, {@link
   * #STORE_FAILED} or {@link #LEASE_LOST}. Tools may have run before the failure.
   */
  public Optional<String> error() {
    return Optional.ofNullable(outcome.error());
  }

  /** Returns an explanation of the error for developers. It holds no user's or provider's text. */
  public Optional<String> errorDetail() {
    return Optional.ofNullable(outcome.errorDetail());
  }

  /** Returns the kind of a {@code TRANSPORT_FAILED}, if the transport reported one. */
  public Optional<TransportFailure> transportFailure() {
    return Optional.ofNullable(outcome.transportFailure());
  }

  public TurnStatus status() {
    if (row.outcome() == null) {
      return TurnStatus.RUNNING;
    }
    if (outcome.error() != null) {
      return TurnStatus.FAILED;
    }
    if (!ToolResults.getTrailingCalls(messages).isEmpty()) {
      return TurnStatus.PAUSED;
    }
    return findLastReply().filter(reply -> reply.stopReason() == StopReason.LENGTH).isPresent()
        ? TurnStatus.TRUNCATED
        : TurnStatus.ANSWERED;
  }

  /** Returns the id with which to decide on {@link #pendingCalls()}, while those calls wait. */
  public Optional<String> approvalId() {
    return Optional.ofNullable(row.approvalId());
  }

  /** Returns the calls that an approval would run. It is empty once they have been decided. */
  public List<ToolCall> pendingCalls() {
    return row.approvalId() == null ? List.of() : ToolResults.getPendingCalls(messages);
  }

  /**
   * Returns each result among {@link #messages()} with its call, in order, also after a failure.
   */
  public List<CompletedCall> completedCalls() {
    List<CompletedCall> completed = new ArrayList<>();
    Deque<ToolCall> calls = new ArrayDeque<>(previousCalls);
    for (Message message : messages) {
      if (message instanceof AssistantMessage reply) {
        calls.addAll(reply.toolCalls());
      } else if (message instanceof ToolResultMessage result) {
        completed.add(new CompletedCall(calls.remove(), result));
      }
    }
    return List.copyOf(completed);
  }

  /**
   * Returns the messages that the turn added. After a paused turn, they start with one result for
   * each of its calls. A call that is still running shows {@code OUTCOME_UNKNOWN}. Replies are raw:
   * they hold thinking and signatures, and no plugin has redacted them.
   */
  public List<Message> messages() {
    return messages;
  }

  /** Returns the turn's position in its conversation, from 1 and without gaps. */
  public int turnNumber() {
    return row.turnNumber();
  }

  public Instant startedAt() {
    return row.startedAt();
  }

  public Optional<String> idempotencyKey() {
    return Optional.ofNullable(row.idempotencyKey());
  }

  public Model model() {
    return row.model();
  }

  /** Returns the billed tokens. For an interrupted turn, they are those of its stored replies. */
  public Usage usage() {
    return outcome.usage();
  }

  /** See {@link Outcome#modelCalls()}. */
  public int modelCalls() {
    return outcome.modelCalls();
  }

  /** See {@link Outcome#toolCalls()}. */
  public int toolCalls() {
    return outcome.toolCalls();
  }

  /** See {@link Outcome#withheldMessages()}. */
  public int withheldMessages() {
    return outcome.withheldMessages();
  }

  /** Returns whether earlier messages were left out or shortened to fit the size limit. */
  public boolean historyTrimmed() {
    return outcome.historyTrimmed();
  }

  /** See {@link Outcome#toolBudgetSpent()}. */
  public boolean toolBudgetSpent() {
    return outcome.toolBudgetSpent();
  }

  /** Returns the duration of the invocation, or zero if that is not known. */
  public Duration elapsed() {
    return outcome.elapsed();
  }

  @Override
  public String toString() {
    return "TurnResult[turn " + turnNumber() + ", " + error().orElse(status().name()) + "]";
  }

  private Optional<AssistantMessage> findLastReply() {
    return !messages.isEmpty() && messages.getLast() instanceof AssistantMessage reply
        ? Optional.of(reply)
        : Optional.empty();
  }
}
