package com.datamesh.factcode.adk.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A conversation as the README wires it. Messages are stored as JSON, so nothing else survives. */
final class Conversation {

  final List<String> store = new ArrayList<>();
  CompletionTransport transport;
  Model model = MockGateway.MODEL;
  Limits limits = Limits.defaults();
  int maxBytes = Context.MAX_BYTES / 2;

  /** The host loads the newest messages until they are longer than this. */
  int loadedBytes = Integer.MAX_VALUE;

  ToolExecutor tools = (call, signal) -> completedFuture(Map.of("order", "WO-1"));

  Conversation(CompletionTransport transport) {
    this.transport = transport;
  }

  void add(Message... messages) {
    Stream.of(messages).map(MessageJson::write).forEach(store::add);
  }

  InvocationResult ask(String text) {
    add(UserMessage.of(text));
    return run(new FactCodeRunner(tools));
  }

  Context load() {
    int from = store.size();
    for (long loaded = 0; from > 0 && loaded <= loadedBytes; ) {
      loaded += store.get(--from).length();
    }
    return Context.builder()
        .systemPrompt("Be brief.")
        .tools(MockGateway.TOOLS)
        .messages(store.stream().skip(from).map(MessageJson::readMessage).toList())
        .build();
  }

  InvocationResult run(FactCodeRunner runner) {
    try (FactCodeLlm llm =
        FactCodeLlm.builder(model, load().trimmedTo(maxBytes), transport).limits(limits).build()) {
      InvocationResult result = runner.run(llm);
      result.messages().forEach(this::add);
      return result;
    }
  }
}
