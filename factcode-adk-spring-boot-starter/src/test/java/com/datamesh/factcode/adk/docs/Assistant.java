package com.datamesh.factcode.adk.docs;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.plugins.Plugin;
import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.util.Assert;

/** The approval recipe's service. */
@Service
record Assistant(FactCodeLlmFactory factory, Toolbox tools, List<Plugin> plugins) {

  InvocationResult ask(Chat chat, String text) {
    chat.takePending().forEach(call -> chat.add(ToolResultMessage.error(call, "DENIED")));
    chat.add(UserMessage.of(text));
    return run(chat, false);
  }

  InvocationResult decide(Chat chat, String callId, boolean approved) {
    Assert.state(chat.claim(callId), "This call does not wait for approval");
    return run(chat, approved);
  }

  private InvocationResult run(Chat chat, boolean approved) {
    Context all = Context.builder().tools(tools.definitions()).messages(chat.messages()).build();
    Context context = all.trimmedTo(factory.limits().maxJsonBytes() / 2);
    FactCodeRunner runner = new FactCodeRunner(tools, plugins).pausingBefore(Plant::needsApproval);
    try (FactCodeLlm llm = factory.create(new Model("acme", "large"), context)) {
      return chat.store(runner.resuming(call -> approved).run(llm));
    }
  }
}
