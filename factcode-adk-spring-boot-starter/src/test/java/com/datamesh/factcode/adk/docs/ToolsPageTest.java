package com.datamesh.factcode.adk.docs;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.docs.readme.Pumps;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.tools.FunctionTool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The examples of docs/tools.md. */
class ToolsPageTest {

  @Test
  void typedMethodWithAScriptedModel() {
    Toolbox tools = Toolbox.of(List.of(FunctionTool.create(new Pumps(), "status")));
    Context context =
        Context.builder()
            .systemPrompt("You assist the staff of a plant.")
            .tools(tools.definitions())
            .message(UserMessage.of("How is P-101?"))
            .build();
    FactCodeRunner runner = new FactCodeRunner(tools);

    ScriptedTransport transport =
        new ScriptedTransport()
            .thenCalls(ToolCall.of("call_1", "get_status", Map.of("id", "P-101")))
            .thenText("It is running.");
    try (FactCodeLlm llm =
        FactCodeLlm.builder(new Model("acme", "m"), context, transport).build()) {
      InvocationResult result = runner.run(llm);
      assertThat(result.messages().get(1).text()).isEqualTo("{\"id\":\"P-101\",\"running\":true}");
    }
    transport.assertUsedUp();
  }

  @Test
  void permissionCheckAroundAToolbox() {
    Toolbox tools = Toolbox.of(List.of(FunctionTool.create(new Pumps(), "status")));
    Set<String> allowedTools = Set.of("list_alarms");

    ToolExecutor guarded =
        (call, signal) ->
            allowedTools.contains(call.name())
                ? tools.execute(call, signal)
                : completedFuture(ToolResultMessage.errorValue("FORBIDDEN"));

    assertThat(resultOf(guarded, tools.definitions(), "P-101")).isEqualTo("FORBIDDEN");
  }

  @Test
  void ownExecutor() {
    Map<String, Object> schema =
        Map.of("type", "object", "properties", Map.of("id", Map.of("type", "string")));
    ToolDefinition status = ToolDefinition.of("get_status", "Reads the state of one pump", schema);
    ToolExecutor tools =
        (call, signal) ->
            completedFuture(
                "P-101".equals(call.arguments().get("id"))
                    ? Map.of("state", "running")
                    : ToolResultMessage.errorValue("NOT_FOUND", "The only pump is P-101"));

    assertThat(resultOf(tools, List.of(status), "P-101")).isEqualTo("{\"state\":\"running\"}");
    assertThat(resultOf(tools, List.of(status), "P-7"))
        .isEqualTo("NOT_FOUND: The only pump is P-101");
  }

  private static String resultOf(ToolExecutor tools, List<ToolDefinition> definitions, String id) {
    Context context = Context.builder().tools(definitions).message(UserMessage.of("Q")).build();
    ScriptedTransport transport =
        new ScriptedTransport()
            .thenCalls(ToolCall.of("c", "get_status", Map.of("id", id)))
            .thenText("ok");
    try (FactCodeLlm llm =
        FactCodeLlm.builder(new Model("acme", "m"), context, transport).build()) {
      return new FactCodeRunner(tools).run(llm).messages().get(1).text();
    }
  }

  @Test
  void rowsOfAStore() {
    List<String> rows = new ArrayList<>();
    List<Message> added = List.of(UserMessage.of("Q"), AssistantMessage.of("A"));

    added.forEach(message -> rows.add(MessageJson.write(message)));
    List<Message> history = rows.stream().map(MessageJson::readMessage).toList();

    assertThat(history).isEqualTo(added);
  }
}
