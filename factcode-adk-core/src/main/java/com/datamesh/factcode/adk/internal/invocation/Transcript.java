package com.datamesh.factcode.adk.internal.invocation;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.concurrent.Deadline;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.validation.ContextValidator;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.adk.tools.BaseTool;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.genai.types.Content;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An invocation's conversation in its two forms: the messages for the transport, and the contents
 * for ADK. Each message is measured once, when it arrives. The invocation's lock guards it.
 */
final class Transcript {
  /** The room that is kept for a call's result while its size is unknown. An error fits in it. */
  private static final long ERROR_BYTES = 500;

  /** The share of the limit that is kept for a reply with more calls, and for their errors. */
  private static final double NEXT_ROUND_SHARE = 1.0 / 32;

  private final Context context;
  private final int maxBytes;
  private final Deadline deadline;
  private final ListenerQueue listeners;
  private final Set<String> toolNames;
  private final Projection projection = new Projection();
  private final List<Content> initialContents;

  /** What ADK's next request must start with. */
  private final List<Content> contents;

  /** The messages that the invocation has added after the context. */
  private final List<Message> added = new ArrayList<>();

  /** The calls of the last reply, in order, until their results are added. */
  private List<PendingCall> pending = List.of();

  /** The sizes of the pending calls' results that have been promised room, by the calls' ids. */
  private final Map<String, Long> reserved = new HashMap<>();

  private long bytes;

  Transcript(Context context, int maxBytes, Deadline deadline, ListenerQueue listeners) {
    this.context = context;
    this.maxBytes = maxBytes;
    this.deadline = deadline;
    this.listeners = listeners;
    bytes = MessageJson.size(context, maxBytes);
    requireRoom(0, ErrorCode.CONTEXT_TOO_LARGE, "the context");
    toolNames = ContextValidator.check(context);
    initialContents =
        projection.ofHistory(ContextValidator.withoutPausedReply(context).paired().messages());
    contents = new ArrayList<>(initialContents);
  }

  List<ToolDefinition> tools() {
    return context.tools();
  }

  int countTrimmedMessages() {
    return context.trimMetadata().droppedMessages() + context.trimMetadata().shortenedMessages();
  }

  Set<String> toolNames() {
    return toolNames;
  }

  List<ToolCall> pausedCalls() {
    return ContextValidator.pausedCalls(context);
  }

  List<Content> initialContents() {
    return initialContents;
  }

  List<Content> contents() {
    return contents;
  }

  List<Message> added() {
    return added;
  }

  List<PendingCall> pending() {
    return pending;
  }

  /** Returns what the transport gets: the host's context and the added messages. */
  Context nextContext() {
    requireRoom(0, ErrorCode.REQUEST_TOO_LARGE, "the request with its tool results");
    return added.isEmpty() ? context : context.plus(added);
  }

  void requireRoomForReply(long size) {
    requireRoom(size + 1, ErrorCode.CONTEXT_TOO_LARGE, "the context with the model's reply");
  }

  /**
   * Reserves {@code size} bytes for {@code call}. Returns false if the next request would exceed
   * {@code maxBytes}.
   */
  boolean tryReserveBytes(ToolCall call, long size, boolean moreCalls) {
    long needed = bytes + size + 1 + (moreCalls ? (long) (maxBytes * NEXT_ROUND_SHARE) : 0);
    for (PendingCall other : pending) {
      String id = other.call().id();
      needed += id.equals(call.id()) ? 0 : reserved.getOrDefault(id, ERROR_BYTES) + 1;
    }
    if (size > ERROR_BYTES && needed > maxBytes) {
      return false;
    }
    reserved.put(call.id(), size);
    return true;
  }

  /** Adds a reply. Its calls become pending, but ADK has not been shown them yet. */
  void addReply(AssistantMessage reply, long size) {
    bytes += size + 1;
    setPending(reply.toolCalls());
    add(reply);
  }

  /**
   * Makes the calls of the context's paused reply pending. A refused call gets its result at once.
   */
  void restorePausedCalls() {
    AssistantMessage reply = (AssistantMessage) context.messages().getLast();
    setPending(reply.toolCalls());
    for (PendingCall call : pending) {
      reply.refusal(call.call()).ifPresent(result -> call.finish(result, null));
    }
  }

  private void setPending(List<ToolCall> calls) {
    pending = new ArrayList<>(calls.size());
    for (ToolCall call : calls) {
      pending.add(new PendingCall(call, projection.uniqueId(call), deadline, listeners));
    }
  }

  /** Returns what ADK sees of these blocks, which hold exactly the given calls. */
  Content expose(
      List<? extends Block> blocks, List<PendingCall> calls, Map<String, BaseTool> tools) {
    List<String> adkIds = new ArrayList<>(calls.size());
    for (PendingCall call : calls) {
      call.expose(requireNonNull(tools.get(call.call().name())), calls.size() == 1);
      adkIds.add(call.adkId());
    }
    Content content = Projection.ofReply(blocks, adkIds);
    contents.add(content);
    return content;
  }

  /** Takes over what a checked request has beyond the known contents: ADK's form of the results. */
  void followRequest(List<Content> request) {
    contents.addAll(request.subList(contents.size(), request.size()));
  }

  /**
   * Adds one result for each pending call, in call order, and returns the results. This is the only
   * place where a result joins the conversation.
   *
   * @param guarded whether the guard would have seen each tool start
   */
  @CanIgnoreReturnValue
  List<Message> addResults(boolean guarded) {
    List<Message> results = new ArrayList<>(pending.size());
    for (PendingCall call : pending) {
      results.add(call.finalResult(guarded));
    }
    pending = List.of();
    reserved.clear();
    for (Message result : results) {
      bytes += MessageJson.size(result, maxBytes) + 1;
      add(result);
    }
    return results;
  }

  private void add(Message message) {
    added.add(message);
    listeners.publish(listener -> listener.onMessage(message));
  }

  private void requireRoom(long more, ErrorCode code, String what) {
    if (bytes + more > maxBytes) {
      throw new FactCodeException(
          code,
          what
              + " is larger than maxJsonBytes ("
              + maxBytes
              + "). Leave more room with Context.trimmedTo.");
    }
  }
}
