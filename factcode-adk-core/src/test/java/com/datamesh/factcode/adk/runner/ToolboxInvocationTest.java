package com.datamesh.factcode.adk.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.ToolContext;
import io.reactivex.rxjava3.core.Maybe;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** A toolbox within a whole invocation: batches, approval, wrappers and combined toolboxes. */
class ToolboxInvocationTest {
  public static final class Shop {
    final List<Object> refunds = new CopyOnWriteArrayList<>();

    public String read(int bytes) {
      return "x".repeat(bytes);
    }

    public Map<String, Object> refuse(int bytes) {
      return ToolResultMessage.errorValue("NO", "x".repeat(bytes));
    }

    public Map<String, Object> customer() {
      return Map.of("card", Map.of("number", "secret"));
    }

    public void refund(int amount) {
      refunds.add(amount);
    }
  }

  private final Shop shop = new Shop();
  private final Toolbox tools =
      Toolbox.of(
          Stream.of("read", "refuse", "customer", "refund")
              .map(name -> FunctionTool.create(shop, name))
              .toList());
  private final ScriptedTransport model = new ScriptedTransport();

  private InvocationResult run(FactCodeRunner runner, int questionBytes, Limits limits) {
    Context context =
        Context.builder()
            .tools(tools.definitions())
            .message(UserMessage.of("Q".repeat(questionBytes)))
            .build();
    return runner.run(
        FactCodeLlm.builder(new Model("acme", "m"), context, model.thenText("Done."))
            .limits(limits)
            .build());
  }

  private static ToolCall read(String id, int bytes) {
    return ToolCall.of(id, "read", Map.of("bytes", bytes));
  }

  private static List<String> outcomes(InvocationResult result) {
    assertThat(result.text()).isEqualTo("Done.");
    return result.messages().stream()
        .filter(ToolResultMessage.class::isInstance)
        .map(message -> ((ToolResultMessage) message).errorCode().orElse("OK"))
        .toList();
  }

  @Test
  void resultsThatDoNotFitAfterALongHistoryLeaveRoomToAskForLess() {
    model
        .thenCalls(read("a", 55_000), read("b", 55_000), read("c", 55_000))
        .thenCalls(read("d", 100));

    InvocationResult result =
        run(new FactCodeRunner(tools), 128_000, Limits.defaults().withMaxToolCalls(5));

    assertThat(outcomes(result))
        .containsExactlyInAnyOrder("OK", "OK", "TOOL_RESULT_TOO_LARGE", "OK");
  }

  @Property(seed = "21", tries = 150)
  void invocationReachesAnAnswerWhateverTheSizes(@ForAll Random random) {
    model.reset();
    int bytes = 16_000;
    model
        .thenCalls(
            read("a", random.nextInt(9000)),
            ToolCall.of("b", "refuse", Map.of("bytes", random.nextInt(9000))))
        .thenCalls(read("c", random.nextInt(9000)));

    InvocationResult result =
        run(
            new FactCodeRunner(tools),
            1 + random.nextInt(bytes / 2),
            Limits.defaults().withMaxJsonBytes(bytes).withMaxToolResultBytes(6000));

    assertThat(outcomes(result)).hasSize(3).element(1).isEqualTo("NO");
  }

  @Test
  void resultOfExactlyTheLimitPasses() {
    int frame = "{'result':''}".length();
    model.thenCalls(read("a", 1000 - frame), read("b", 1001 - frame));

    assertThat(
            outcomes(
                run(new FactCodeRunner(tools), 1, Limits.defaults().withMaxToolResultBytes(1000))))
        .containsExactly("OK", "TOOL_RESULT_TOO_LARGE");
  }

  @Test
  void wrapperCanStillChangeAResultInPlace() {
    model.thenCalls(ToolCall.of("a", "customer", Map.of()));
    ToolExecutor redacting =
        (call, signal) ->
            tools
                .execute(call, signal)
                .thenApply(value -> {
                  ((Map<?, ?>) value.get("card")).remove("number");
                  return value;
                });

    assertThat(run(new FactCodeRunner(redacting), 1, Limits.defaults()).messages().get(1).text())
        .isEqualTo("{\"card\":{}}");
  }

  @Test
  void refusedCallIsNotShownForApprovalAndNeverRunsEvenIfAPluginMendsIt() {
    model.thenCalls(ToolCall.of("a", "refund", Map.of("amount", "lots")));
    Plugin mending =
        new BasePlugin("mending") {
          @Override
          public Maybe<Map<String, Object>> beforeToolCallback(
              BaseTool tool, Map<String, Object> arguments, ToolContext context) {
            arguments.put("amount", 5000);
            return Maybe.empty();
          }
        };
    FactCodeRunner runner =
        new FactCodeRunner(tools, List.of(mending))
            .pausingBefore(call -> (int) call.arguments().get("amount") > 100);

    assertThat(outcomes(run(runner, 1, Limits.defaults()))).containsExactly("INVALID_ARGUMENTS");
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void correctedCallWithTheSameIdIsShownForApproval() {
    model
        .thenCalls(ToolCall.of("a", "refund", Map.of("amount", "lots")))
        .thenCalls(ToolCall.of("a", "refund", Map.of("amount", 5)));

    InvocationResult result =
        run(new FactCodeRunner(tools).pausingBefore(call -> true), 1, Limits.defaults());

    assertThat(result.pendingCalls())
        .extracting(ToolCall::arguments)
        .containsExactly(Map.of("amount", 5));
    assertThat(shop.refunds).isEmpty();
  }

  @Test
  void toolboxesAreMergedNarrowedAndPrefixed() {
    Toolbox both = tools.only("read").plus(tools.only("refund", "read").withPrefix("erp_"));

    assertThat(both.definitions())
        .extracting(ToolDefinition::name)
        .containsExactly("read", "erp_read", "erp_refund");
    assertThat(ToolboxRuns.resultOf(both, "erp_refund", "{'amount':1}")).isEqualTo("{}");
    assertThat(both.execute(ToolCall.of("c", "refund", Map.of("amount", 2)), null))
        .isCompletedWithValue(Map.of("error", "UNKNOWN_TOOL"));
    assertThat(shop.refunds).containsExactly(1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tools.plus(both))
        .withMessageContaining("read");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> tools.only("raed"))
        .withMessageContaining("raed");
  }

  /** A host's own Runner and its session service write ADK's events with Jackson. */
  @Test
  void resultIsOrdinaryJsonToAMapperAlsoAfterAChange() throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    Map<String, Object> value = tools.execute(read("a", 1), null).toCompletableFuture().join();

    assertThat(mapper.writeValueAsString(List.of(value))).isEqualTo("[{\"result\":\"x\"}]");
    assertThat(mapper.convertValue(value, Object.class)).isEqualTo(Map.of("result", "x"));
    value.clear();
    assertThat(value).isEmpty();
    assertThat(mapper.writeValueAsString(value)).isEqualTo("{}");
  }

  @Test
  void callThatWasRefusedAtThePauseNeverRuns() {
    ToolCall valid = ToolCall.of("a", "refund", Map.of("amount", 1));
    ToolCall refused = ToolCall.of("b", "refund", Map.of("amount", 2));
    ToolExecutor refusing =
        new ToolExecutor() {
          @Override
          public CompletionStage<Map<String, Object>> execute(
              ToolCall call, CancellationSignal signal) {
            return tools.execute(call, signal);
          }

          @Override
          public Optional<Map<String, Object>> refusal(ToolCall call, CancellationSignal signal) {
            return Optional.of(ToolResultMessage.errorValue("LOCKED", "Try later"))
                .filter(_ -> call.equals(refused));
          }
        };
    model.thenCalls(valid, refused);
    InvocationResult paused =
        run(new FactCodeRunner(refusing).pausingBefore(_ -> true), 1, Limits.defaults());
    Context stored =
        Context.builder()
            .tools(tools.definitions())
            .message(UserMessage.of("Q"))
            .message(MessageJson.readMessage(MessageJson.write(paused.messages().getFirst())))
            .build();

    InvocationResult resumed =
        new FactCodeRunner(tools)
            .resuming(_ -> true)
            .run(FactCodeLlm.builder(new Model("acme", "m"), stored, model).build());

    assertThat(shop.refunds).containsExactly(1);
    assertThat(outcomes(resumed)).containsExactly("OK", "LOCKED");
    assertThat(paused.pendingCalls()).containsExactly(valid);
    assertThat(stored.paired().messages().getLast().text()).isEqualTo("LOCKED: Try later");
  }
}
