package com.datamesh.factcode.adk.internal.validation;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Decides whether ADK may see a reply. No error quotes the reply, not even a tool's name. */
public final class ReplyValidator {

  private ReplyValidator() {}

  /** Checks the reply by itself, and returns its size. */
  public static long check(AssistantMessage reply, Set<String> toolNames, Limits limits) {
    long size = MessageJson.size(reply, limits.maxJsonBytes());
    if (size > limits.maxJsonBytes()) {
      throw new FactCodeException(
          ErrorCode.RESPONSE_TOO_LARGE,
          "the reply is larger than maxJsonBytes ("
              + limits.maxJsonBytes()
              + "). Lower the model's output limit.");
    }
    if (ContextValidator.hasMedia(reply)) {
      throw new FactCodeException(
          ErrorCode.UNSUPPORTED_MEDIA, "the reply holds a block that is not text.");
    }
    List<ToolCall> calls = reply.toolCalls();
    boolean answer = calls.isEmpty() && !reply.text().isBlank();
    if (reply.stopReason() == StopReason.LENGTH && !answer) {
      throw new FactCodeException(
          ErrorCode.OUTPUT_TRUNCATED,
          "the model ran out of output tokens before it could answer. Raise its output limit.");
    }
    if (calls.isEmpty() && reply.stopReason() == StopReason.TOOL_USE) {
      throw new FactCodeException(
          ErrorCode.INVALID_RESPONSE, "the reply asks for tools but holds no usable call.");
    }
    if (calls.isEmpty() && !answer) {
      throw new FactCodeException(ErrorCode.EMPTY_RESPONSE, "the reply has no text and no calls.");
    }
    checkCalls(calls, toolNames);
    return size;
  }

  /** Checks that the approved calls of a paused reply name tools that are still on offer. */
  public static void checkApproved(List<ToolCall> calls, Set<String> toolNames) {
    if (!calls.stream().allMatch(call -> toolNames.contains(call.name()))) {
      throw new FactCodeException(
          ErrorCode.UNKNOWN_TOOL,
          "an approved call names none of " + toolNames + ". Offer its tool, or deny the call.");
    }
  }

  private static void checkCalls(List<ToolCall> calls, Set<String> toolNames) {
    Set<String> ids = new HashSet<>();
    for (int i = 0; i < calls.size(); i++) {
      ToolCall call = calls.get(i);
      if (call.id().isBlank() || !ids.add(call.id())) {
        throw new FactCodeException(
            ErrorCode.INVALID_RESPONSE, "call " + i + " of the reply has a blank or repeated id.");
      }
      if (!toolNames.contains(call.name())) {
        throw new FactCodeException(
            ErrorCode.UNKNOWN_TOOL, "call " + i + " of the reply names none of " + toolNames + ".");
      }
    }
  }
}
