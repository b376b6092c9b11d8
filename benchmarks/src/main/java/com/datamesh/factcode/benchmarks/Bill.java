package com.datamesh.factcode.benchmarks;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/**
 * Prints the simulated bill for the input of a long conversation, on the README's wiring with
 * default limits.
 */
public final class Bill {

  private static final int QUESTIONS = 120;
  private static final int CONVERSATIONS = 5;
  private static final Duration THINKING_TIME = Duration.ofMinutes(1);
  private static final Duration LONG_PAUSE = Duration.ofHours(1);

  private enum Scenario {
    TYPICAL(300, 6000, 0, false),
    LARGE_RESULTS(5000, 30_000, 0, false),
    /** Every reply has 3 KB of signed or encrypted reasoning. */
    THINKING(300, 6000, 3000, false),
    /** Before every tenth question, the user pauses for longer than any cache lives. */
    PAUSES(300, 6000, 0, true);

    final int minResultBytes;
    final int maxResultBytes;
    final int thinkingBytes;
    final boolean pauses;

    Scenario(int minResultBytes, int maxResultBytes, int thinkingBytes, boolean pauses) {
      this.minResultBytes = minResultBytes;
      this.maxResultBytes = maxResultBytes;
      this.thinkingBytes = thinkingBytes;
      this.pauses = pauses;
    }
  }

  private record Provider(
      String name, Function<URI, HttpTransport> transport, PromptCache.Rules rules) {}

  private static final List<Provider> PROVIDERS =
      List.of(
          new Provider("Anthropic", HttpTransport::anthropic, PromptCache.Rules.ANTHROPIC),
          new Provider(
              "Chat Completions", HttpTransport::openAi, PromptCache.Rules.OPENAI_FREE_WRITES),
          new Provider(
              "Responses", HttpTransport::openAiResponses, PromptCache.Rules.OPENAI_FREE_WRITES),
          new Provider(
              "Responses, paid writes",
              HttpTransport::openAiResponses,
              PromptCache.Rules.OPENAI_PAID_WRITES));

  /**
   * One conversation's figures.
   *
   * @param fill the mean size of a request after the first cut, as a share of the size allowed
   * @param questions the mean number of earlier questions in such a request
   */
  private record Result(double billedShare, double fill, double questions) {}

  private Bill() {}

  public static void main(String[] args) throws IOException {
    printBills(/* loadsAll= */ true);
    printBills(/* loadsAll= */ false);
  }

  private static void printBills(boolean loadsAll) throws IOException {
    System.out.println(
        loadsAll ? "The host loads every message" : "The host loads only the newest messages");
    for (Scenario scenario : Scenario.values()) {
      for (Provider provider : PROVIDERS) {
        List<Result> results = new ArrayList<>();
        for (int seed = 0; seed < CONVERSATIONS; seed++) {
          results.add(converse(scenario, provider, loadsAll, new Random(seed)));
        }
        var billed = results.stream().mapToDouble(Result::billedShare).summaryStatistics();
        var fill = results.stream().mapToDouble(Result::fill).summaryStatistics();
        System.out.printf(
            "%-14s %-23s billed %.3f (%.3f to %.3f), requests %.0f%% full (at least %.0f%%), %.1f earlier questions%n",
            scenario,
            provider.name(),
            billed.getAverage(),
            billed.getMin(),
            billed.getMax(),
            100 * fill.getAverage(),
            100 * fill.getMin(),
            results.stream().mapToDouble(Result::questions).average().orElseThrow());
      }
    }
  }

  private static Result converse(
      Scenario scenario, Provider provider, boolean loadsAll, Random random) throws IOException {
    PromptCache cache = new PromptCache(provider.rules());
    try (PricingGateway gateway = new PricingGateway(cache, scenario.thinkingBytes)) {
      FactCodeLlmFactory factory = Wiring.starter(provider.transport().apply(gateway.url()));
      int maxBytes = factory.limits().maxJsonBytes() / 2;
      FactCodeRunner runner =
          new FactCodeRunner((_, _) -> {
            int bytes = random.nextInt(scenario.minResultBytes, scenario.maxResultBytes);
            return completedFuture(Map.of("data", "x".repeat(bytes)));
          });
      Context all = Workload.S.inputs().get(0).context().withMessages(List.of());
      int requestsUntilFull = 0;
      IntSummaryStatistics earlierQuestions = new IntSummaryStatistics();

      for (int i = 1; i <= QUESTIONS; i++) {
        cache.advance(scenario.pauses && i % 10 == 0 ? LONG_PAUSE : THINKING_TIME);
        gateway.planRounds(random.nextInt(4));
        all =
            all.plus(
                List.of(UserMessage.of("How is pump " + i + " doing, and what should I check?")));
        Context trimmed = (loadsAll ? all : loadNewest(all, maxBytes)).trimmedTo(maxBytes);
        try (FactCodeLlm llm = factory.create(Workload.MODEL, trimmed)) {
          InvocationResult result = runner.run(llm);
          if (result.failure().isPresent()) {
            throw result.failure().get();
          }
          if (trimmed.messages().size() == all.messages().size()) {
            requestsUntilFull = gateway.requestBytes().size();
          } else {
            earlierQuestions.accept(
                (int) trimmed.messages().stream().filter(UserMessage.class::isInstance).count()
                    - 1);
          }
          all = all.plus(result.messages());
        }
      }
      double meanBytes =
          gateway.requestBytes().stream()
              .skip(requestsUntilFull)
              .mapToInt(n -> n)
              .average()
              .orElseThrow();
      return new Result(cache.billedShare(), meanBytes / maxBytes, earlierQuestions.getAverage());
    }
  }

  /** Takes the newest messages until they are longer than {@code maxBytes}. */
  private static Context loadNewest(Context all, int maxBytes) {
    List<Message> messages = all.messages();
    int start = messages.size();
    for (long size = 0; start > 0 && size <= maxBytes; ) {
      Message message = messages.get(--start);
      size +=
          MessageJson.size(
              message instanceof AssistantMessage reply
                  ? reply.withoutTurnOnlyReasoning()
                  : message,
              maxBytes);
    }
    return all.withMessages(messages.subList(start, messages.size()));
  }
}
