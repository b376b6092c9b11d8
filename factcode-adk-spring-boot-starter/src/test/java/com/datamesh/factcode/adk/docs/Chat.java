package com.datamesh.factcode.adk.docs;

import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.ArrayList;
import java.util.List;

/** Stands for a host's store of one conversation. */
final class Chat {

  private final List<String> stored = new ArrayList<>();
  private List<ToolCall> pending = List.of();

  synchronized List<Message> messages() {
    return stored.stream().map(MessageJson::readMessage).toList();
  }

  synchronized void add(Message message) {
    stored.add(MessageJson.write(message));
  }

  synchronized InvocationResult store(InvocationResult result) {
    result.messages().forEach(this::add);
    pending = result.pendingCalls();
    return result;
  }

  synchronized List<ToolCall> takePending() {
    List<ToolCall> calls = pending;
    pending = List.of();
    return calls;
  }

  synchronized boolean claim(String callId) {
    boolean waits = pending.stream().anyMatch(call -> call.id().equals(callId));
    if (waits) {
      pending = List.of();
    }
    return waits;
  }
}
