package com.datamesh.factcode.adk.internal.validation;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.google.adk.flows.llmflows.Functions;
import com.google.adk.tools.SetModelResponseTool;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Refuses a context that no invocation can start from. */
public final class ContextValidator {

  /** ADK gives calls to these tools a meaning of its own. */
  private static final Set<String> RESERVED =
      Set.of(Functions.REQUEST_CONFIRMATION_FUNCTION_CALL_NAME, SetModelResponseTool.NAME);

  private ContextValidator() {}

  /** Returns the names of the tools on offer. */
  public static Set<String> check(Context context) {
    List<Message> messages = context.messages();
    for (int i = 0; i < messages.size(); i++) {
      if (hasMedia(messages.get(i))) {
        throw new FactCodeException(
            ErrorCode.UNSUPPORTED_MEDIA, "messages[" + i + "] holds a block that is not text.");
      }
    }
    checkEnding(context);
    Set<String> names = new HashSet<>();
    for (ToolDefinition tool : context.tools()) {
      if (tool.name().isBlank() || RESERVED.contains(tool.name()) || !names.add(tool.name())) {
        throw new FactCodeException(
            ErrorCode.INVALID_CONTEXT,
            "the name of tools[" + names.size() + "] is blank, repeated or reserved by ADK.");
      }
    }
    return names;
  }

  /** Returns the calls of the last message, if it is a reply that an invocation can pause on. */
  public static List<ToolCall> pausedCalls(Context context) {
    List<Message> messages = context.messages();
    if (!messages.isEmpty()
        && messages.getLast() instanceof AssistantMessage reply
        && !reply.stopReason().isFailure()
        && reply.stopReason() != StopReason.LENGTH) {
      return reply.toolCalls();
    }
    return List.of();
  }

  /** Returns the context as it was before the model gave its paused reply, if it ends with one. */
  public static Context withoutPausedReply(Context context) {
    List<Message> messages = context.messages();
    return pausedCalls(context).isEmpty()
        ? context
        : context.withMessages(messages.subList(0, messages.size() - 1));
  }

  private static void checkEnding(Context context) {
    Context asked = withoutPausedReply(context);
    if (!endsWithQuestion(asked.messages()) && !endsWithCompleteBatch(asked)) {
      throw new FactCodeException(
          ErrorCode.INVALID_CONTEXT,
          "the context must end with a non-empty user message or a complete batch of tool results,"
              + " or with a paused reply to one of those.");
    }
    Set<String> ids = new HashSet<>();
    for (ToolCall call : pausedCalls(context)) {
      if (call.id().isBlank() || !ids.add(call.id())) {
        throw new FactCodeException(
            ErrorCode.INVALID_CONTEXT, "a call of the paused reply has a blank or repeated id.");
      }
    }
  }

  static boolean hasMedia(Message message) {
    boolean fromModel = message instanceof AssistantMessage;
    for (Block block : message.content()) {
      if (fromModel ? block instanceof Block.Other : !(block instanceof Block.Text)) {
        return true;
      }
    }
    return false;
  }

  private static boolean endsWithQuestion(List<Message> messages) {
    return !messages.isEmpty()
        && messages.getLast() instanceof UserMessage question
        && !question.text().isBlank();
  }

  private static boolean endsWithCompleteBatch(Context context) {
    List<Message> messages = context.messages();
    int start = messages.size() - 1;
    while (start >= 0 && messages.get(start) instanceof ToolResultMessage) {
      start--;
    }
    if (start < 0
        || !(messages.get(start) instanceof AssistantMessage reply)
        || reply.toolCalls().stream().noneMatch(Projection::isVisible)) {
      return false;
    }
    // The batch is complete if pairing leaves no call out and makes up no result.
    List<Message> round = messages.subList(start, messages.size());
    return round.containsAll(context.withMessages(round).paired().messages());
  }
}
