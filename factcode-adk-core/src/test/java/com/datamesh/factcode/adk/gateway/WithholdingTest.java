package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.Dialect.billed;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.gateway.MockGateway.Response;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A conversation in the README's wiring, on a model with a filter and a small window. */
@ParameterizedClass
@EnumSource(Dialect.class)
class WithholdingTest {

  private static final int WINDOW = 6000;

  @AutoClose private final MockGateway gateway = new MockGateway();
  private final Dialect api;
  private final Conversation chat;

  WithholdingTest(Dialect api) {
    this.api = api;
    chat = new Conversation(Withholding.around(gateway.transport(api).withRetries(0)));
    gateway.policy =
        request -> {
          if (!request.json().get("model").asText().equals("m")) {
            return null;
          } else if (request.text().length() > WINDOW) {
            return new Response(400, "{'error':{'code':'context_length_exceeded'}}");
          }
          return request.text().contains("forbidden")
              ? new Response(200, billed(100, api.filtered()))
              : null;
        };
    chat.ask("First question");
  }

  /** Returns what the model was sent, and checks that no attempt is repeated. */
  private String goesOn(int withheld) {
    InvocationResult next = chat.ask("Next");
    int requests = gateway.requests.size();
    InvocationResult later = chat.ask("And next");

    assertThat(List.of(next.text(), later.text())).containsOnly("Done.");
    assertThat(List.of(next.withheldMessages(), later.withheldMessages())).containsOnly(withheld);
    assertThat(gateway.requests).hasSize(requests + 1);
    return gateway.last().text();
  }

  @Test
  void afterAnOutageNothingIsWithheld() {
    gateway.play(api.calls("alarms")).play(new Response(503, "")).play(new Response(503, ""));
    assertThat(chat.ask("Order").transportFailure()).hasValue(TransportFailure.UNAVAILABLE);
    chat.ask("Lost");

    assertThat(goesOn(0)).contains("First question", "WO-1", "Lost");
  }

  @Test
  void afterALimitTheModelKnowsWhatToolsDid() {
    IntStream.range(0, 4).forEach(i -> gateway.play(api.calls("alarms")));
    assertThat(chat.ask("Order").error()).hasValue(ErrorCode.TOOL_CALL_LIMIT);

    assertThat(goesOn(0)).contains("First question", "WO-1");
  }

  @ParameterizedTest
  @CsvSource({
    "forbidden,1,1,CONTENT_FILTERED",
    "forbidden,1,4,CONTENT_FILTERED",
    "long,2000,1,CONTEXT_OVERFLOW",
    "long,2000,3,CONTEXT_OVERFLOW"
  })
  void refusedQuestionsAreWithheld(String word, int length, int times, TransportFailure kind) {
    for (int i = 0; i < times; i++) {
      assertThat(chat.ask(word.repeat(length)).transportFailure()).hasValue(kind);
    }

    assertThat(goesOn(times)).contains("First question").doesNotContain(word);
  }

  @ParameterizedTest
  @CsvSource({"forbidden,1,CONTENT_FILTERED", "long,2000,CONTEXT_OVERFLOW"})
  void refusedResultIsWithheldButStaysInTheStore(String word, int times, TransportFailure kind) {
    chat.tools = (call, signal) -> completedFuture(Map.of("note", word.repeat(times)));
    gateway.play(api.calls("alarms"));
    assertThat(chat.ask("Order").transportFailure()).hasValue(kind);

    assertThat(goesOn(1)).contains("First question", "Order", "withheld").doesNotContain(word);
    assertThat(chat.store.toString()).contains(word.repeat(times));
  }

  @Test
  void outsizedCallIsWithheldAndItsResultStays() {
    ToolCall call = ToolCall.of("a", "alarms", Map.of("text", "long".repeat(2000)));
    chat.add(
        UserMessage.of("Order"),
        AssistantMessage.of(StopReason.TOOL_USE, List.of(call)),
        ToolResultMessage.success(call, "WO-1"));

    assertThat(goesOn(1)).contains("First question", "WO-1").doesNotContain("long");
  }

  @Test
  void answeredTurnIsNeverWithheldAfterAFilter() {
    IntStream.range(0, 16).forEach(i -> chat.ask("Innocent " + i + "."));
    gateway.requests.clear();

    for (int i = 0; i < 5; i++) { // The answer is borderline, and passes on the ninth request.
      gateway.play(api.filtered());
      gateway.play(i == 0 || i == 4 ? new String[0] : new String[] {api.filtered()});
      assertThat(chat.ask("Borderline").error().isPresent()).isEqualTo(i < 4);
    }
    goesOn(4);

    assertThat(gateway.requests)
        .hasSize(11)
        .allMatch(request -> request.text().split("Innocent", -1).length == 17);
  }

  @Test
  void filterOnAnAnsweredTurnFailsAfterOneMoreTry() {
    chat.add(UserMessage.of("Order"), AssistantMessage.of("forbidden"), UserMessage.of("Lost"));
    gateway.requests.clear();

    InvocationResult result = chat.ask("Innocent");

    assertThat(result.transportFailure()).hasValue(TransportFailure.CONTENT_FILTERED);
    assertThat(List.of(gateway.requests.size(), result.modelCalls())).containsOnly(2);
    assertThat(result.usage().total()).isEqualTo(200);
    assertThat(result.withheldMessages()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"1,1000", "6,100"})
  void noAttemptStartsWhenCallsOrTokensAreSpent(int calls, int tokens) {
    chat.ask("forbidden");
    chat.limits = Limits.defaults().withMaxModelCalls(calls).withMaxTotalTokens(tokens);
    gateway.requests.clear();

    InvocationResult result = chat.ask("Next");

    assertThat(result.transportFailure()).hasValue(TransportFailure.CONTENT_FILTERED);
    assertThat(List.of(gateway.requests.size(), result.modelCalls())).containsOnly(1);
    assertThat(result.usage().total()).isEqualTo(100);
    assertThat(result.withheldMessages()).isZero();
  }

  @Test
  void anotherModelGetsEverything() {
    chat.ask("forbidden");
    goesOn(1);
    chat.model = new Model("acme", "other");

    assertThat(goesOn(0)).contains("forbidden");
  }

  @Test
  void answeredTurnsThatAnEarlierReleaseWithheldComeBack() {
    chat.add(
        UserMessage.of("forbidden"),
        UserMessage.of("Then"),
        AssistantMessage.of("Fine")
            .with("withheld", Map.of("model", "m", "messages", List.of(4, 3, 2))));

    assertThat(goesOn(1)).contains("First question").doesNotContain("forbidden");
  }

  @Test
  void strayOverflowCutsTheOlderHalfForTenQuestions() {
    IntStream.range(0, 7).forEach(i -> chat.ask("Later question"));
    gateway.play(new Response(413, ""));

    List<Integer> withheld =
        IntStream.range(0, 12).mapToObj(i -> chat.ask("Next").withheldMessages()).toList();

    assertThat(withheld).containsExactly(8, 8, 8, 8, 8, 8, 8, 8, 8, 8, 0, 0);
    assertThat(gateway.last().text()).contains("First question");
  }

  @Test
  void slowGrowthNeverFailsAndKeepsMuchOfTheWindow() {
    for (int i = 0; i < 60; i++) {
      assertThat(chat.ask("Question " + i + " " + "x".repeat(400)).text()).isEqualTo("Done.");
      assertThat(gateway.last().text().length()).isGreaterThan(i < 15 ? 0 : WINDOW * 4 / 10);
    }
    assertThat(gateway.requests).hasSizeLessThan(80);
  }

  @Test
  void historyFarBeyondTheWindowTakesAFewAttemptsAndGetsAnAnswer() {
    for (int i = 0; i < 200; i++) {
      chat.add(UserMessage.of("x".repeat(500)), AssistantMessage.of("Yes"));
    }
    gateway.requests.clear();

    assertThat(chat.ask("Next").modelCalls()).isOne();
    assertThat(gateway.requests).hasSize(5);
    for (int i = 0; i < 12; i++) {
      assertThat(chat.ask("Next").text()).isEqualTo("Done.");
    }
    assertThat(gateway.requests).as("one try of the whole history").hasSize(5 + 12 + 1);
  }

  @Test
  void anyTransportThatReportsTheKindIsAskedAgainInTheInvocationsContext() {
    ThreadLocal<String> user = new ThreadLocal<>();
    CompletionTransport own =
        (pinned, context, signal) -> {
          String caller = String.valueOf(user.get());
          return CompletableFuture.supplyAsync(() -> {
            if (MessageJson.write(context).contains("bad")) {
              throw new IllegalStateException(
                  new TransportException(TransportFailure.CONTENT_FILTERED, ""));
            }
            return AssistantMessage.of(caller);
          });
        };
    FactCodeLlm llm =
        FactCodeLlm.builder(
                MockGateway.MODEL,
                MockGateway.ask(List.of(UserMessage.of("bad"))),
                Withholding.around(own))
            .taskDecorator(task ->
                () -> {
                  String outer = user.get();
                  user.set("engineer");
                  task.run();
                  user.set(outer);
                })
            .build();

    assertThat(gateway.runner().run(llm).text()).isEqualTo("engineer");
  }
}
