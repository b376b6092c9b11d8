package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.context.ApplicationContext;

/** Runs one tool call through the starter's factory and ADK. */
final class Runs {
  /** The exceptions that a listener was given. */
  final List<Throwable> failures = new CopyOnWriteArrayList<>();

  private final FactCodeLlmFactory factory;

  Runs(ApplicationContext application) {
    factory = application.getBean(FactCodeLlmFactory.class);
  }

  /** The arguments are JSON, with single quotes for double ones. */
  InvocationResult run(
      FactCodeRunner runner, List<ToolDefinition> tools, String name, String arguments) {
    ToolCall call = ToolCall.of("c", name, MessageJson.readObject(arguments.replace('\'', '"')));
    Context context = Context.builder().tools(tools).message(UserMessage.of("Q")).build();
    ScriptedTransport model = new ScriptedTransport().thenCalls(call).thenText("Done.");
    try (FactCodeLlm llm =
        factory.create(new Model("acme", "m"), context, factory.limits(), model)) {
      llm.addListener(
          new InvocationListener() {
            @Override
            public void onToolFailure(ToolCall failed, Throwable cause) {
              failures.add(cause);
            }
          });
      return runner.run(llm);
    }
  }

  String resultOf(Toolbox tools, String name, String arguments) {
    return resultOf(run(new FactCodeRunner(tools), tools.definitions(), name, arguments));
  }

  /** Returns the result's text with single quotes, after "error " if the result is an error. */
  static String resultOf(InvocationResult invocation) {
    assertThat(invocation.text()).isEqualTo("Done.");
    assertThat(IgnoredFailures.lines())
        .noneMatch(line ->
            line.getThrowableProxy() != null || line.getFormattedMessage().contains("secret"));
    var result = (ToolResultMessage) invocation.messages().get(1);
    return (result.isError() ? "error " : "") + result.text().replace('"', '\'');
  }
}
