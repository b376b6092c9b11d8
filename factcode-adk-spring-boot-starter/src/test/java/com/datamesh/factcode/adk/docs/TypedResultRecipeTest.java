package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.tools.Annotations.Schema;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.NotBlank;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import tools.jackson.databind.json.JsonMapper;

/** The recipe that gets a typed result through a tool call. */
@SpringBootTest
class TypedResultRecipeTest {

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @Import(ScriptedTransport.class)
  static class Application {}

  private final Model model = new Model("acme", "m");

  @Autowired private ScriptedTransport transport;
  @Autowired private FactCodeLlmFactory factory;
  @Autowired private JsonMapper mapper;
  private Toolbox tools;

  record Triage(@NotBlank String equipmentId, @Min(1) @Max(3) int priority) {}

  static class TriageTool {
    @Schema(name = "submit_triage", description = "Submits the classification of a report")
    public void submitTriage(Triage triage) {}
  }

  Optional<Triage> classifyReport(String report) {
    Context context =
        Context.builder()
            .systemPrompt("Classify the report, and call submit_triage.")
            .tools(tools.definitions())
            .message(UserMessage.of(report))
            .build();
    try (FactCodeLlm llm = factory.create(model, context)) {
      InvocationResult result = new FactCodeRunner(tools).pausingBefore(_ -> true).run(llm);
      if (result.failure().isPresent()) {
        throw result.failure().get();
      }
      return result.pendingCalls().stream()
          .map(call -> mapper.convertValue(call.arguments().get("triage"), Triage.class))
          .findFirst();
    }
  }

  @BeforeEach
  void createToolbox(@Autowired ToolboxFactory toolboxes) {
    transport.reset();
    tools = toolboxes.create(new TriageTool());
  }

  @Test
  void returnsFirstValidCallWithoutAnotherModelCall() {
    transport.thenCalls(createCall("call_1", 9)).thenCalls(createCall("call_2", 2));

    assertThat(classifyReport("P-101 leaks")).contains(new Triage("P-101", 2));
    assertThat(transport.requests().getLast().context().messages().getLast().text())
        .startsWith("INVALID_ARGUMENTS");
    transport.assertUsedUp();
  }

  @Test
  void returnsEmptyForTextAnswer() {
    transport.thenText("That is no report.");

    assertThat(classifyReport("Hello")).isEmpty();
  }

  @Test
  void throwsAfterFailure() {
    transport.thenText("");

    assertThatThrownBy(() -> classifyReport("Hello")).hasMessageContaining("EMPTY_RESPONSE");
  }

  private static ToolCall createCall(String id, int priority) {
    return ToolCall.of(
        id,
        "submit_triage",
        Map.of("triage", Map.of("equipmentId", "P-101", "priority", priority)));
  }
}
