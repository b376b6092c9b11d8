package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.script;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.google.adk.agents.CallbackContext;
import com.google.adk.agents.LlmAgent;
import com.google.adk.agents.SequentialAgent;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.GlobalInstructionPlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.runner.Runner;
import com.google.genai.types.GenerateContentConfig;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a team that comes from plain ADK is told about the parts of ADK that have no effect here.
 */
class IgnoredSettingsTest {

  private final FactCodeLlm llm =
      adapter(script().thenCalls(call("a")).thenCalls(call("b")).thenText("ok")).build();

  private static Plugin editing(Consumer<LlmRequest.Builder> edit) {
    return new BasePlugin("editing") {
      @Override
      public Maybe<LlmResponse> beforeModelCallback(
          CallbackContext context, LlmRequest.Builder request) {
        edit.accept(request);
        return Maybe.empty();
      }
    };
  }

  private List<String> logLinesWith(Plugin plugin) {
    try (Leaks leaks = new Leaks()) {
      assertThat(new FactCodeRunner(ECHO, List.of(plugin)).run(llm).text()).isEqualTo("ok");
      assertThat(leaks.everything()).doesNotContain(SECRET);
      return leaks.logLines;
    }
  }

  @Test
  void agentsGenerationSettingsAreLoggedOnceByName() {
    HostRunner host = new HostRunner(llm, ECHO);
    host.agent.generateContentConfig(
        GenerateContentConfig.builder().temperature(0.2f).stopSequences(SECRET).build());
    try (Leaks leaks = new Leaks()) {
      host.run();

      assertThat(leaks.logLines)
          .singleElement()
          .asString()
          .contains("[temperature, stopSequences]", "transport")
          .doesNotContain(SECRET);
    }
  }

  @Test
  void pluginsGenerationSettingIsLoggedOnce() {
    GenerateContentConfig config = GenerateContentConfig.builder().maxOutputTokens(9).build();

    assertThat(logLinesWith(editing(request -> request.config(config))))
        .singleElement()
        .asString()
        .contains("maxOutputTokens");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void instructionThatAPluginAppendsIsLoggedOnce(int fromContents) {
    Plugin appending =
        editing(request -> {
          if (request.build().contents().size() >= fromContents) {
            request.appendInstructions(List.of(SECRET));
          }
        });

    assertThat(logLinesWith(appending)).singleElement().asString().contains("systemPrompt");
  }

  @Test
  void globalInstructionIsLoggedOnce() {
    assertThat(logLinesWith(new GlobalInstructionPlugin(SECRET)))
        .singleElement()
        .asString()
        .contains("systemPrompt");
  }

  @Test
  void instructionThatTheSystemPromptHoldsIsNotLogged() {
    assertThat(logLinesWith(editing(request -> request.appendInstructions(List.of("Be {brief}.")))))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sequentialAgentIsToldToRunOneInvocationForEachStep(boolean sharesOneAdapter) {
    llm.dispose();
    try (FactCodeLlm first = adapter(script().thenText("draft")).build();
        FactCodeLlm own = adapter(script().thenText("review")).build()) {
      FactCodeLlm second = sharesOneAdapter ? first : own;
      SequentialAgent steps =
          SequentialAgent.builder()
              .name("steps")
              .subAgents(step("write", first), step("review", second))
              .build();
      Runner runner = Runner.builder().appName("app").agent(steps).plugins(first.guard()).build();
      String session = runner.sessionService().createSession("app", "user").blockingGet().id();

      Outcome outcome =
          get(first.supervise(runner.runAsync("user", session, first.getInitialContents().get(0))));

      assertThat(outcome.failure().orElseThrow())
          .hasMessageContaining("SequentialAgent")
          .hasMessageContaining("one invocation for each step");
    }
  }

  private static LlmAgent step(String name, FactCodeLlm llm) {
    return LlmAgent.builder()
        .name(name)
        .model(llm)
        .tools(llm.forwardingTools(ECHO::execute))
        .build();
  }
}
