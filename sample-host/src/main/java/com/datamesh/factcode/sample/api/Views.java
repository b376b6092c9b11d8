package com.datamesh.factcode.sample.api;

import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.assistant.ConversationSummary;
import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.adk.assistant.TurnStatus;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the API shows. Thinking, signatures and other provider data are left out. */
final class Views {

  private static final int TITLE_LENGTH = 80;

  record Setup(
      String user, String model, int maxModelCalls, int maxToolCalls, long timeoutMillis) {}

  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Answer(
      String text,
      String stopReason,
      List<Call> toolCalls,
      InvocationStatus.@Nullable UsageSummary usage,
      @Nullable Long approvalId,
      @Nullable Integer withheldMessages) {}

  record Title(String id, String title, @Nullable Instant updatedAt) {}

  record History(
      String id,
      List<Entry> messages,
      boolean running,
      @Nullable Long approvalId,
      @Nullable Integer before) {}

  /** A user message, which may have a {@code requestKey}, or a reply, which has {@code html}. */
  record Entry(
      String role,
      String text,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String html,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String requestKey,
      @Nullable String stopReason,
      List<Call> toolCalls,
      @Nullable InvocationStatus ending) {
    Entry withEnding(InvocationStatus status) {
      return new Entry(role, text, html, requestKey, stopReason, toolCalls, status);
    }
  }

  /** The outcome is {@code OK}, {@code PENDING} or an error's code. */
  record Call(String name, Map<String, Object> arguments, String outcome, String result) {}

  private Views() {}

  /** Throws a problem if {@code turn} failed. */
  static Answer toAnswer(TurnResult turn) {
    InvocationStatus status = InvocationStatus.fromTurn(turn);
    List<Call> calls = new ArrayList<>(getDecidedCalls(turn));
    calls.addAll(getCalls(turn.messages()));
    Problems.throwIfFailed(status, calls);
    StopReason stopReason =
        switch (turn.status()) {
          case PAUSED -> StopReason.TOOL_USE;
          case TRUNCATED -> StopReason.LENGTH;
          default -> StopReason.STOP;
        };
    return new Answer(
        turn.text(),
        stopReason.jsonName(),
        calls,
        status.usage(),
        getApprovalId(turn),
        status.withheldMessages());
  }

  /** Throws a problem if {@code outcome} is a failure. */
  static Answer toAnswer(Outcome outcome) {
    InvocationStatus status = InvocationStatus.fromOutcome(outcome);
    List<Call> calls = getCalls(outcome.messages());
    Problems.throwIfFailed(status, calls);
    return new Answer(
        outcome.text(),
        outcome.stopReason().jsonName(),
        calls,
        status.usage(),
        null,
        status.withheldMessages());
  }

  static Title toTitle(ConversationSummary summary) {
    int[] start = summary.firstMessageText().strip().codePoints().limit(TITLE_LENGTH).toArray();
    // A turn that was migrated from a release without timestamps starts at the epoch.
    Instant updatedAt = summary.updatedAt().equals(Instant.EPOCH) ? null : summary.updatedAt();
    return new Title(summary.conversationId(), new String(start, 0, start.length), updatedAt);
  }

  /** A reply and its results make one entry, also if the results are in the next turn. */
  static History toHistory(String id, HistoryPage page, TurnResult newestTurn) {
    List<Message> messages = new ArrayList<>();
    page.turns().forEach(turn -> messages.addAll(turn.messages()));
    messages.addAll(page.nextResults());
    List<Entry> entries = new ArrayList<>();
    int nextIndex = 0;
    for (TurnResult turn : page.turns()) {
      for (Message message : turn.messages()) {
        nextIndex++;
        if (message instanceof UserMessage) {
          String key = turn.idempotencyKey().orElse(null);
          entries.add(new Entry("user", message.text(), null, key, null, List.of(), null));
        } else if (message instanceof AssistantMessage reply) {
          entries.add(toEntry(reply, messages.subList(nextIndex, messages.size())));
        }
      }
      entries.add(entries.removeLast().withEnding(InvocationStatus.fromTurn(turn)));
    }
    int firstTurnNumber = page.turns().isEmpty() ? 1 : page.turns().getFirst().turnNumber();
    return new History(
        id,
        entries,
        newestTurn.status() == TurnStatus.RUNNING,
        page.turns().contains(newestTurn) ? getApprovalId(newestTurn) : null,
        firstTurnNumber == 1 ? null : firstTurnNumber);
  }

  private static Entry toEntry(AssistantMessage reply, List<Message> laterMessages) {
    return new Entry(
        "assistant",
        reply.text(),
        Markdown.toHtml(reply.text()),
        null,
        reply.stopReason().jsonName(),
        pairWithResults(reply, laterMessages),
        null);
  }

  /** Returns the calls of the previous turn, if {@code turn} is an approval or a denial. */
  private static List<Call> getDecidedCalls(TurnResult turn) {
    if (turn.messages().stream().anyMatch(UserMessage.class::isInstance)) {
      return List.of();
    }
    return turn.completedCalls().stream()
        .limit(turn.messages().stream().takeWhile(ToolResultMessage.class::isInstance).count())
        .map(completed -> toCall(completed.call(), completed.result()))
        .toList();
  }

  private static List<Call> getCalls(List<Message> messages) {
    List<Call> calls = new ArrayList<>();
    for (int index = 0; index < messages.size(); index++) {
      if (messages.get(index) instanceof AssistantMessage reply) {
        calls.addAll(pairWithResults(reply, messages.subList(index + 1, messages.size())));
      }
    }
    return calls;
  }

  /** A reply's results follow it in the order of its calls, unless the calls wait for approval. */
  private static List<Call> pairWithResults(AssistantMessage reply, List<Message> laterMessages) {
    List<Call> calls = new ArrayList<>();
    for (ToolCall call : reply.toolCalls()) {
      int index = calls.size();
      calls.add(
          index < laterMessages.size()
                  && laterMessages.get(index) instanceof ToolResultMessage result
              ? toCall(call, result)
              : toWaitingCall(reply, call));
    }
    return calls;
  }

  private static Call toWaitingCall(AssistantMessage reply, ToolCall call) {
    return reply
        .refusal(call)
        .map(refusal -> toCall(call, refusal))
        .orElseGet(() -> new Call(call.name(), call.arguments(), "PENDING", ""));
  }

  private static Call toCall(ToolCall call, ToolResultMessage result) {
    return new Call(call.name(), call.arguments(), result.errorCode().orElse("OK"), result.text());
  }

  private static @Nullable Long getApprovalId(TurnResult turn) {
    return turn.approvalId().map(Long::valueOf).orElse(null);
  }
}
