package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.script;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A hand-written transport that sends several requests for one of ADK's model calls. */
class AttemptsTest {

  private static final Usage HUNDRED = new Usage(90, 10, 0, 0);
  private static final AssistantMessage ANSWER = AssistantMessage.of("ok").withUsage(HUNDRED);

  private final FakeClock clock = new FakeClock();
  private final List<String> heard = new ArrayList<>();
  private final List<Integer> seen = new ArrayList<>();

  private CompletableFuture<InvocationResult> start(Limits limits, CompletionTransport transport) {
    FactCodeLlm llm =
        adapter(transport).limits(limits).executor(Runnable::run).clock(clock).build();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onModelCall() {
            heard.add("call");
          }

          @Override
          public void onUsage(Usage usage) {
            heard.add(usage.total() + " tokens");
          }
        });
    return new FactCodeRunner(ECHO).start(llm);
  }

  private InvocationResult run(CompletionTransport transport) {
    return get(start(Limits.defaults(), transport));
  }

  @Test
  void billedAttemptCountsAsAModelCallAndListenersHearOfItAtOnce() {
    InvocationResult result =
        run((model, context, signal) -> {
          heard.add("allowed " + signal.tryAgain(new Usage(7, 0, 0, 0)));
          return completedFuture(ANSWER);
        });

    assertThat(heard).containsExactly("call", "7 tokens", "call", "allowed true", "100 tokens");
    assertThat(result.modelCalls()).isEqualTo(2);
    assertThat(result.usage()).isEqualTo(new Usage(97, 10, 0, 0));
    assertThat(result.messages()).containsExactly(ANSWER);
  }

  @ParameterizedTest
  @CsvSource({"1,9999,1", "6,9999,6", "6,100,1", "6,101,2", "6,300,3"})
  void noBilledAttemptStartsOnceTheCallsOrTheTokensAreSpent(
      int maxModelCalls, int maxTokens, int requests) {
    Limits limits =
        Limits.defaults().withMaxModelCalls(maxModelCalls).withMaxTotalTokens(maxTokens);
    CompletionTransport insistent =
        (model, context, signal) -> {
          do {
            seen.add(seen.size());
          } while (signal.tryAgain(HUNDRED));
          return failedFuture(
              new TransportException(TransportFailure.CONTENT_FILTERED, "").withUsage(HUNDRED));
        };

    InvocationResult result = get(start(limits, insistent));

    assertThat(seen).hasSize(requests);
    assertThat(result.modelCalls()).isEqualTo(requests);
    assertThat(result.usage().total()).isEqualTo(100L * requests);
    assertThat(heard).filteredOn("100 tokens"::equals).hasSize(requests);
  }

  @Test
  void eachCallToTheTransportMayRepeatEightUnbilledAttempts() {
    InvocationResult result =
        run((model, context, signal) -> {
          int retries = 0;
          while (signal.tryAgain(null)) {
            retries++;
          }
          seen.add(retries);
          return completedFuture(seen.size() == 1 ? calls(call("a")) : ANSWER);
        });

    assertThat(seen).containsExactly(8, 8);
    assertThat(result.modelCalls()).isEqualTo(2);
    assertThat(heard).containsExactly("call", "call", "100 tokens");
  }

  @Test
  void tokensOfEarlierAttemptsAreKeptWhenTheDeadlineComesInTheMiddle() {
    List<CancellationSignal> signals = new ArrayList<>();
    var result =
        start(
            Limits.defaults(),
            (model, context, signal) -> {
              signals.add(signal);
              signal.tryAgain(HUNDRED);
              return new CompletableFuture<>();
            });

    clock.advance(Duration.ofSeconds(60));

    assertThat(get(result).error()).hasValue(ErrorCode.DEADLINE_EXCEEDED);
    assertThat(get(result).usage()).isEqualTo(HUNDRED);
    assertThat(get(result).modelCalls()).isEqualTo(2);
    assertThat(signals.get(0).tryAgain(HUNDRED)).isFalse();
    assertThat(signals.get(0).tryAgain(null)).isFalse();
    assertThat(signals.get(0).remainingModelCalls()).isZero();
    assertThat(heard).containsExactly("call", "100 tokens", "call");
  }

  @Test
  void failureThatOvertakesALateTimerIsTheDeadlineAndKeepsItsTokens() {
    InvocationResult result =
        run((model, context, signal) -> {
          clock.advanceWithLateTimer(Duration.ofSeconds(60));
          throw new TransportException(TransportFailure.UNAVAILABLE, "").withUsage(HUNDRED);
        });

    assertThat(result.error()).hasValue(ErrorCode.DEADLINE_EXCEEDED);
    assertThat(result.usage()).isEqualTo(HUNDRED);
  }

  @Test
  void remainingCallsFallWithEachBilledAttempt() {
    CompletionTransport insistent =
        (model, context, signal) -> {
          do {
            heard.add(signal.remainingModelCalls() + " and " + signal.remainingToolCalls());
          } while (signal.tryAgain(Usage.ZERO));
          return completedFuture(AssistantMessage.of("ok"));
        };

    get(start(Limits.defaults().withMaxModelCalls(3), insistent));

    assertThat(heard).containsExactly("call", "2 and 3", "call", "1 and 3", "call", "0 and 0");
  }

  @Test
  void toolCannotSpendAModelCall() {
    InvocationResult result =
        new FactCodeRunner((call, signal) -> done(Map.of("allowed", signal.tryAgain(HUNDRED))))
            .run(adapter(script().thenCalls(call("a")).thenText("ok")).build());

    assertThat(result.messages().get(1).text()).isEqualTo("{\"allowed\":false}");
    assertThat(result.modelCalls()).isEqualTo(2);
    assertThat(result.usage()).isEqualTo(Usage.ZERO);
  }

  @Test
  void lastReportOfWithheldMessagesReachesTheOutcomeAndOneLogLine() {
    try (Leaks leaks = new Leaks()) {
      InvocationResult result =
          run((model, context, signal) -> {
            boolean first = context.messages().size() == 1;
            signal.reportWithheld(first ? 9 : 4);
            return completedFuture(first ? calls(call("a")) : ANSWER);
          });

      assertThat(result.withheldMessages()).isEqualTo(4);
      assertThat(leaks.logLines).singleElement().asString().contains("withheld").endsWith(": 4");
    }
  }

  @Test
  void logLineHasTheHttpStatusAndNoProviderText() {
    try (Leaks leaks = new Leaks()) {
      InvocationResult result =
          run(
              script()
                  .thenFail(
                      new TransportException(TransportFailure.REJECTED, SECRET)
                          .withHttpStatus(404)));

      assertThat(leaks.logLines).singleElement().asString().contains("REJECTED (HTTP 404)");
      assertThat(leaks.everything()).doesNotContain(SECRET);
      assertThat(result.failure().orElseThrow()).hasNoCause().hasMessageNotContaining(SECRET);
    }
  }

  @Test
  void transportThatIgnoresAllThisIsCountedOnceForEachCall() {
    try (Leaks leaks = new Leaks()) {
      InvocationResult result =
          run(script().thenReply(calls(call("a")).withUsage(HUNDRED)).thenReply(ANSWER));

      assertThat(heard).containsExactly("call", "100 tokens", "call", "100 tokens");
      assertThat(List.of(result.modelCalls(), result.withheldMessages())).containsExactly(2, 0);
      assertThat(result.usage().total()).isEqualTo(200);
      assertThat(leaks.logLines).isEmpty();
    }
  }
}
