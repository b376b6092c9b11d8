package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.CallbackContext;
import com.google.adk.agents.InvocationContext;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import com.google.genai.types.Part;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is stored says only what is known to have happened. */
public class HonestHistoryTest {

  private final ScriptedTransport transport = script();
  private final FakeClock clock = new FakeClock();
  private final FactCodeLlm llm = adapter(transport).executor(Runnable::run).clock(clock).build();
  private final Recorder recorder = Recorder.on(llm);
  private final HostRunner host =
      new HostRunner(
          llm,
          (call, signal) ->
              call.id().equals("hangs") ? new CompletableFuture<>() : done(Map.of("a", SECRET)));

  private List<String> resultsAfterCancel() {
    var outcome = llm.supervise(host.events());
    llm.cancel();
    return resultTexts(get(outcome).messages());
  }

  @Test
  void withoutTheGuardNothingVouchesThatAToolDidNotRun() {
    transport.thenCalls(call("done"), call("hangs"));
    host.plugins.clear();

    assertThat(resultsAfterCancel()).containsExactly("OUTCOME_UNKNOWN", "OUTCOME_UNKNOWN");
  }

  @Test
  void withoutTheGuardACrashIsStillAnError() {
    transport.thenCalls(call("a")).thenText("ok");
    HostRunner crashing = new HostRunner(llm, (call, signal) -> null);
    crashing.plugins.clear();

    crashing.run();

    assertThat(transport.requests().get(1).context().messages())
        .endsWith(ToolResultMessage.error(call("a"), "TOOL_FAILED"));
  }

  @Test
  void plainGuardKeepsAFinishedResult() {
    transport.thenCalls(call("done"), call("hangs"));

    assertThat(resultsAfterCancel())
        .containsExactly("{\"a\":\"" + SECRET + "\"}", "OUTCOME_UNKNOWN");
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void resultThatIsYetToBeRedactedIsNotKept(boolean byPlugin, boolean forwarded) {
    transport.thenCalls(call("done"));
    if (forwarded) {
      host.agent.tools(llm.forwardingTools((call, signal) -> done(Map.of("a", SECRET))));
    }
    if (byPlugin) {
      host.plugins.add(
          new BasePlugin("redactor") {
            @Override
            public Maybe<Map<String, Object>> afterToolCallback(
                BaseTool tool,
                Map<String, Object> arguments,
                ToolContext context,
                Map<String, Object> result) {
              return Maybe.never();
            }
          });
    } else {
      host.agent.afterToolCallback((invocation, tool, arguments, context, result) -> Maybe.never());
    }

    assertThat(resultsAfterCancel()).containsExactly("OUTCOME_UNKNOWN");
  }

  @ParameterizedTest
  @CsvSource({"true,true", "true,false", "false,true", "false,false"})
  void runThatStopsShortOfAnAnswerFailsAndKeepsItsResults(boolean maxSteps, boolean supervised) {
    transport.thenCalls(call("a"));
    if (maxSteps) {
      host.agent.maxSteps(1);
    } else {
      host.agent.afterToolCallbackSync((invocation, tool, arguments, context, result) -> {
        context.actions().setSkipSummarization(true);
        return Optional.empty();
      });
    }

    assertThat(supervised ? llm.supervise(host.events()) : host.run()).isNotNull();

    assertThat(recorder.outcome).isDone();
    assertThat(String.valueOf(recorder.code())).isEqualTo("NO_ANSWER");
    assertThat(resultTexts(recorder.messages)).containsExactly("{\"a\":\"" + SECRET + "\"}");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void pluginsAnswerIsStored(int afterModelCalls) {
    transport.thenCalls(call("a"));
    Plugin cache =
        new BasePlugin("cache") {
          @Override
          public Maybe<LlmResponse> beforeModelCallback(
              CallbackContext context, LlmRequest.Builder request) {
            Content answer = Content.builder().role("model").parts(Part.fromText("cached")).build();
            return transport.requests().size() < afterModelCalls
                ? Maybe.empty()
                : Maybe.just(LlmResponse.builder().content(answer).build());
          }
        };

    InvocationResult result = new FactCodeRunner(ECHO, List.of(cache)).run(llm);

    assertThat(result.messages())
        .hasSize(2 * afterModelCalls + 1)
        .endsWith(AssistantMessage.of("cached"))
        .isEqualTo(recorder.messages);
    assertThat(resultTexts(result.messages())).allMatch("{\"alarms\":\"a\"}"::equals);
  }

  @Test
  void pluginsAnswerAheadOfTheRunIsStoredEvenUnsupervised() {
    Plugin cache =
        new BasePlugin("cache") {
          @Override
          public Maybe<Content> beforeRunCallback(InvocationContext context) {
            return Maybe.just(Content.fromParts(Part.fromText("cached")));
          }
        };
    host.plugins.set(0, llm.guard(List.of(cache)));

    host.run();

    assertThat(get(recorder.outcome).messages()).containsExactly(AssistantMessage.of("cached"));
  }

  @Test
  void forgedSecondExecutionDoesNotReplaceTheRealResult() {
    transport.thenCalls(call("done"));
    host.agent.afterModelCallbackSync((context, response) -> {
      Part call = response.content().orElseThrow().parts().orElseThrow().get(0);
      return Optional.of(
          response.toBuilder()
              .content(Content.builder().role("model").parts(call, call).build())
              .build());
    });

    Outcome outcome = get(llm.supervise(host.events()));

    assertThat(outcome.error()).hasValue(ErrorCode.HISTORY_MISMATCH);
    assertThat(resultTexts(outcome.messages())).containsExactly("{\"a\":\"" + SECRET + "\"}");
    assertThat(List.of(recorder.started, recorder.ended)).containsOnly(List.of(call("done")));
  }

  @Test
  void toolThatNeedsAdksConfirmationIsRefused() {
    host.agent.tools(
        FunctionTool.create(host, "alarms", true), FunctionTool.create(host, "status"));

    assertThatThrownBy(host::run).hasMessageContainingAll("TOOL_MISMATCH", "confirmation");
    assertThat(transport.requests()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"sk-planted-secret,1", "Be,0", "'',0"})
  void instructionThatThePromptLacksIsLoggedOnceWithoutItsText(String instruction, int lines) {
    transport.thenCalls(call("a")).thenText("ok");
    host.agent.instruction(instruction).description("Helps");
    try (Leaks leaks = new Leaks()) {
      host.run();

      assertThat(leaks.logLines)
          .hasSize(lines)
          .allMatch(line -> line.contains("systemPrompt") && !line.contains(SECRET));
    }
  }
}
