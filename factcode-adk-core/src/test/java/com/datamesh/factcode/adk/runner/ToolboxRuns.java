package com.datamesh.factcode.adk.runner;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.testing.ScriptedTransport;

/** Runs one call to a toolbox through ADK, with a scripted model. */
final class ToolboxRuns {

  private ToolboxRuns() {}

  /** The arguments are JSON, with single quotes for double ones. */
  static FactCodeLlm llmThatCalls(Toolbox tools, String name, String arguments) {
    ToolCall call = ToolCall.of("c", name, MessageJson.readObject(arguments.replace('\'', '"')));
    Context context =
        Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build();
    ScriptedTransport model = new ScriptedTransport().thenCalls(call).thenText("Done.");
    return FactCodeLlm.builder(new Model("acme", "m"), context, model).build();
  }

  /** Returns the result's text with single quotes, after "error " if the result is an error. */
  static String resultOf(Toolbox tools, String name, String arguments) {
    try (FactCodeLlm llm = llmThatCalls(tools, name, arguments)) {
      var result = (ToolResultMessage) new FactCodeRunner(tools).run(llm).messages().get(1);
      return (result.isError() ? "error " : "") + result.text().replace('"', '\'');
    }
  }

  static String schemaOf(Toolbox tools) {
    return MessageJson.writeObject(tools.definitions().get(0).parameters()).replace('"', '\'');
  }
}
