package com.datamesh.factcode.adk.message;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts an untidy conversation in order. This is the one place that pairs calls with results. */
final class History {

  private static final Message NO_ANSWER = AssistantMessage.of("(No answer was given.)");
  private static final Message GO_ON = UserMessage.of("(Go on.)");
  private static final String NO_OUTPUT = "(No output.)";

  private History() {}

  /** See {@link Context#paired()}. */
  static List<Message> pair(List<Message> messages) {
    Map<Integer, @Nullable ToolResultMessage[]> results = resultsByReply(messages);
    List<Message> paired = new ArrayList<>(messages.size());
    for (int i = 0; i < messages.size(); i++) {
      Message message = messages.get(i);
      if (message instanceof AssistantMessage reply && !reply.toolCalls().isEmpty()) {
        addRound(paired, reply, requireNonNull(results.get(i)));
      } else if (!(message instanceof ToolResultMessage)) {
        paired.add(message);
      }
    }
    return paired;
  }

  /** See {@link Context#mended()}. */
  static List<Message> mend(List<Message> messages) {
    List<Message> mended = new ArrayList<>(messages.size());
    Message last = NO_ANSWER;
    for (Message message : pair(messages)) {
      if (message instanceof ToolResultMessage result) {
        message = result.text().isBlank() ? result.withText(NO_OUTPUT) : result;
      } else if (saysNothing(message)) {
        continue;
      } else if (message instanceof UserMessage && !(last instanceof AssistantMessage)) {
        mended.add(NO_ANSWER); // Joining two questions would revive one that was cancelled.
      } else if (message instanceof AssistantMessage && last instanceof AssistantMessage) {
        mended.add(GO_ON);
      }
      mended.add(message);
      last = message;
    }
    return mended;
  }

  private static boolean saysNothing(Message message) {
    if (message instanceof AssistantMessage reply) {
      return reply.toolCalls().isEmpty()
          && (reply.stopReason().isFailure() || reply.text().isBlank());
    }
    return message.text().isBlank();
  }

  /** For the index of each reply with calls, their results in call order. */
  private static Map<Integer, @Nullable ToolResultMessage[]> resultsByReply(
      List<Message> messages) {
    Map<Integer, @Nullable ToolResultMessage[]> results = new HashMap<>();
    Map<String, Integer> latestUse = new HashMap<>();
    for (int i = 0; i < messages.size(); i++) {
      if (messages.get(i) instanceof AssistantMessage reply && !reply.toolCalls().isEmpty()) {
        results.put(i, new ToolResultMessage[reply.toolCalls().size()]);
        for (ToolCall call : reply.toolCalls()) {
          latestUse.put(call.id(), i);
        }
      } else if (messages.get(i) instanceof ToolResultMessage result) {
        Integer at = latestUse.get(result.toolCallId());
        if (at != null) {
          fill(requireNonNull(results.get(at)), (AssistantMessage) messages.get(at), result);
        }
      }
    }
    return results;
  }

  private static void fill(
      @Nullable ToolResultMessage[] results, AssistantMessage reply, ToolResultMessage result) {
    for (int i = 0; i < results.length; i++) {
      if (results[i] == null && reply.toolCalls().get(i).id().equals(result.toolCallId())) {
        results[i] = result;
        return;
      }
    }
  }

  private static void addRound(
      List<Message> paired, AssistantMessage reply, @Nullable ToolResultMessage[] results) {
    int at = paired.size();
    List<Block> kept = new ArrayList<>();
    int index = 0;
    for (Block block : reply.content()) {
      if (block instanceof ToolCall call) {
        ToolResultMessage result = results[index++];
        if (call.name().isBlank() || (result == null && reply.stopReason().isFailure())) {
          continue; // Nothing can have run it.
        }
        paired.add(
            result != null
                ? result
                : reply
                    .refusal(call)
                    .orElseGet(
                        () -> ToolResultMessage.error(call, ToolResultMessage.OUTCOME_UNKNOWN)));
      }
      kept.add(block);
    }
    paired.add(
        at,
        kept.size() == reply.content().size()
            ? reply
            : reply.with("content", JsonView.jsonOfAll(kept)));
  }
}
