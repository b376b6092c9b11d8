package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.Dialect.billed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.gateway.MockGateway.Request;
import com.datamesh.factcode.adk.gateway.MockGateway.Response;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A reply that cannot be used, and a model that has to answer because its budget is spent. */
@ParameterizedClass
@EnumSource(Dialect.class)
class SecondTryTest {

  private static final String BAD_CALL = "{'error':{'code':'tool_use_failed'}}";

  @AutoClose private final MockGateway gateway = new MockGateway();
  private final Dialect api;
  private final HttpTransport transport;

  SecondTryTest(Dialect api) {
    this.api = api;
    transport = gateway.transport(api);
  }

  private Response slip(String kind) {
    return kind.equals("refused by the server")
        ? new Response(400, BAD_CALL)
        : new Response(
            200,
            billed(
                10,
                switch (kind) {
                  case "too many" -> api.calls("alarms", "alarms", "alarms", "alarms");
                  case "prefixed" -> api.calls("alarms", "functions.alarms");
                  case "malformed" -> api.calls(List.of("alarms"), "'{area:'");
                  case "empty" -> api.answer(" ");
                  default -> api.answer("<tool_call>{\"name\":\"alarms\"}</tool_call>");
                }));
  }

  @ParameterizedTest
  @CsvSource({
    "too many,too many,TOOL_CALL_LIMIT",
    "prefixed,does not exist,UNKNOWN_TOOL",
    "malformed,could not be read,INVALID_RESPONSE",
    "empty,empty,EMPTY_RESPONSE",
    "markup,as text,INVALID_RESPONSE",
    "refused by the server,could not be read,TRANSPORT_FAILED"
  })
  void modelIsToldAndAskedExactlyOnceMore(String kind, String told, ErrorCode code) {
    int slipsBilled = slip(kind).status() == 200 ? 1 : 0;

    InvocationResult corrected = gateway.play(slip(kind)).play(api.calls("alarms")).run(transport);

    assertThat(corrected.text()).isEqualTo("Done.");
    assertThat(corrected.messages()).hasSize(3);
    assertThat(corrected.modelCalls()).isEqualTo(2 + slipsBilled);
    assertThat(corrected.usage().total()).isEqualTo(10L * slipsBilled);
    assertThat(gateway.ran).hasSize(1);
    assertThat(gateway.requests.get(1).text()).contains(told);
    assertThat(gateway.last().text()).as("the signature, with its note").contains("\"sig", told);

    gateway.requests.clear();
    InvocationResult failed = gateway.play(slip(kind)).play(slip(kind)).run(transport);

    assertThat(failed.error()).hasValue(code);
    assertThat(failed.usage().total()).isEqualTo(20L * slipsBilled);
    assertThat(gateway.requests).hasSize(2);

    assertThat(gateway.play(slip(kind)).run(transport.withRetries(0)).error()).hasValue(code);
    assertThat(gateway.requests).hasSize(3);
    assertThat(gateway.ran).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"1,1000", "6,10"})
  void noSecondTryStartsWhenCallsOrTokensAreSpent(int calls, int tokens) {
    Limits limits = Limits.defaults().withMaxModelCalls(calls).withMaxTotalTokens(tokens);

    InvocationResult result = gateway.play(slip("empty")).run(transport, limits);

    assertThat(result.error()).hasValue(ErrorCode.EMPTY_RESPONSE);
    assertThat(List.of(gateway.requests.size(), result.modelCalls())).containsOnly(1);
    assertThat(result.usage().total()).isEqualTo(10);
  }

  @Test
  void modelThatSlipsOnEveryCallStaysWithinSixRequests() {
    gateway.policy =
        request -> request.endsWithNote() ? new Response(200, api.calls("alarms")) : slip("empty");

    assertThat(gateway.run(transport).modelCalls()).isEqualTo(6);
    assertThat(gateway.requests).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<tool_call>\n<function=alarms>\n</function>\n</tool_call>",
        "Let me look. <function=alarms>{}</function>",
        "<tool_call>{\"name\": \"alarms\"}</tool_call>\nI will tell you soon.",
        "<tool_call>{\"name\": \"other\"}",
        "[TOOL_CALLS]alarms{}",
        "<|python_tag|>{\"name\": \"alarms\"}",
        "I will look.\n<function_calls>\n<invoke name=\"alarms\">\n</invoke>\n</function_calls>",
        "{\"name\": \"alarms\", \"arguments\": {}}"
      })
  void callWrittenAsTextIsNeverTheAnswer(String text) {
    assertThat(gateway.play(api.answer(text)).run(transport).text()).isEqualTo("Done.");
    assertThat(gateway.ran).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Qwen writes <tool_call>{\"name\": \"alarms\"}</tool_call> to call a tool.",
        "It looks like this:\n```xml\n<tool_call>{\"name\": \"alarms\"}</tool_call>\n```",
        "`<function=alarms>{}</function>`",
        "The log says:\n> <function=alarms>{}</function>",
        "<tool_call> is the tag that starts a call to alarms.",
        "An example is <tool_call>{\"name\": \"weather\"}</tool_call>",
        "{\"name\": \"P-101\", \"parameters\": {}}"
      })
  void answerThatOnlyQuotesMarkupIsDelivered(String text) {
    assertThat(gateway.play(api.answer(text)).run(transport).text()).isEqualTo(text);
    assertThat(gateway.requests).hasSize(1);
  }

  /** Each server's model wants one more tool for as long as it is able to. */
  private Response greedy(String server, Request request) {
    boolean told = request.endsWithNote();
    Response call = new Response(200, api.calls("alarms"));
    if (!request.json().has("tools") || (told && server.equals("obedient"))) {
      return null;
    } else if (!request.forbidsCalls()) {
      return call;
    }
    return switch (server) {
      case "Claude" -> told ? null : slip("empty");
      case "Ollama" -> call;
      case "Groq" -> new Response(400, BAD_CALL);
      case "vLLM" -> slip("empty");
      default -> null;
    };
  }

  @ParameterizedTest
  @ValueSource(strings = {"obedient", "OpenAI", "Claude", "Ollama", "Groq", "vLLM"})
  void spentBudgetEndsInAnAnswer(String server) {
    // On Anthropic's API the first try uses words alone, so the second try must be obeyed.
    assumeTrue(
        api != Dialect.ANTHROPIC || List.of("obedient", "OpenAI", "Claude").contains(server));
    gateway.policy = request -> greedy(server, request);
    Conversation conversation = new Conversation(transport);
    conversation.model = new Model("acme", "bedrock");

    for (int i = 0; i < 2; i++) {
      gateway.requests.clear();
      InvocationResult result = conversation.ask("Alarms?");

      assertThat(result.text()).isEqualTo("Done.");
      assertThat(result.toolCalls()).isEqualTo(3);
      assertThat(gateway.requests.subList(0, 3)).noneMatch(Request::endsWithNote);
      assertThat(gateway.requests.get(3).endsWithNote()).isTrue();
      assertThat(gateway.requests.get(3).forbidsCalls()).isEqualTo(api != Dialect.ANTHROPIC);
      assertThat(gateway.last().text()).contains("WO-1");
    }
  }

  @Test
  void withNoSecondTryOrAForcedCallTheToolsAreForbiddenAtOnce() {
    gateway.policy = request -> greedy("Claude", request);
    Object forced = api == Dialect.ANTHROPIC ? Map.of("type", "any") : "required";
    Limits noTools = Limits.defaults().withMaxToolCalls(0);

    assertThat(
            List.of(
                gateway.run(transport, Limits.defaults().withMaxModelCalls(1)),
                gateway.run(transport.withRetries(0), noTools),
                gateway.run(transport.withOption("tool_choice", forced), noTools)))
        .allMatch(result -> result.text().equals("Done."));
    assertThat(gateway.requests)
        .hasSize(3)
        .allMatch(Request::forbidsCalls)
        .allMatch(Request::endsWithNote);
  }

  @Test
  void retryAfterABilledErrorIsCountedAndKnowsThatItIsTheLastCall() {
    gateway.play(new Response(500, billed(10, "{'error':{}}"), Map.of("x-should-retry", "true")));

    InvocationResult result = gateway.run(transport, Limits.defaults().withMaxModelCalls(2));

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(result.modelCalls()).isEqualTo(2);
    assertThat(result.usage().total()).isEqualTo(10);
    assertThat(gateway.last().forbidsCalls()).isTrue();
    assertThat(gateway.last().endsWithNote()).isTrue();
  }

  @Test
  void invocationWithoutToolsGetsNoNote() {
    Context plain = Context.builder().message(UserMessage.of("Q")).build();

    gateway.run(
        FactCodeLlm.builder(MockGateway.MODEL, plain, transport)
            .limits(Limits.defaults().withMaxModelCalls(1)));

    assertThat(gateway.last().endsWithNote()).isFalse();
  }
}
