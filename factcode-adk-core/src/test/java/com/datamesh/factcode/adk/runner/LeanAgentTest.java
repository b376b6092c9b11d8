package com.datamesh.factcode.adk.runner;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyBoolean;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.spy;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Generators;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.models.LlmRequest;
import com.google.adk.plugins.Plugin;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The agent that skips ADK's request processors, against the stock one. */
class LeanAgentTest {

  @Provide
  Arbitrary<Context> histories() {
    return Generators.histories();
  }

  @Property(seed = "7", tries = 100)
  void bothAgentsGiveTheAdapterTheSameRequests(@ForAll("histories") Context history) {
    assertThat(requests(history, List.of()))
        .hasSize(9)
        .isEqualTo(requests(history, List.of(() -> "idle")));
  }

  /** Of each request, all that the adapter reads. */
  private static List<Object> requests(Context history, List<Plugin> plugins) {
    ToolCall call = ToolCall.of("call_0", "alarms", Map.of("x", 1));
    ScriptedTransport transport =
        new ScriptedTransport()
            .thenCalls(call, ToolCall.of("a", "status", Map.of()))
            .thenCalls(call)
            .thenText("ok");
    FactCodeLlm llm =
        spy(
            FactCodeLlm.builder(new Model("p", "m"), history, transport)
                .executor(Runnable::run)
                .build());
    List<Object> requests = new ArrayList<>();
    doAnswer(
            invocation -> {
              LlmRequest request = invocation.getArgument(0);
              requests.addAll(
                  List.of(
                      request.contents(),
                      request.tools().keySet(),
                      invocation.getArgument(1, Boolean.class)));
              return invocation.callRealMethod();
            })
        .when(llm)
        .generateContent(any(), anyBoolean());

    assertThat(
            new FactCodeRunner(
                    (asked, signal) -> completedFuture(Map.of("id", asked.id())), plugins)
                .run(llm)
                .text())
        .isEqualTo("ok");
    return requests;
  }
}
