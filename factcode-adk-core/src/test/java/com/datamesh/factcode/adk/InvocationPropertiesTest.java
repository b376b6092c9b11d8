package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.bytes;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.google.adk.agents.InvocationContext;
import com.google.adk.events.Event;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import io.reactivex.rxjava3.core.Maybe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.statistics.Statistics;

/** What holds for any history, script, limits and cancellation point. */
class InvocationPropertiesTest {

  enum ToolOutcome {
    VALUE,
    ERROR,
    THROWS,
    FAILS,
    HANGS,
    TOO_LARGE,
    NOT_JSON
  }

  @Provide
  Arbitrary<Context> histories() {
    return Generators.histories();
  }

  /** Null stands for a transport that throws. */
  @Provide
  Arbitrary<List<AssistantMessage>> scripts() {
    return Arbitraries.frequencyOf(
            Tuple.of(
                6, Generators.replies(Arbitraries.of(StopReason.TOOL_USE, StopReason.STOP), 1)),
            Tuple.of(2, Arbitraries.just(AssistantMessage.of("answer"))),
            Tuple.of(1, Generators.replies(Arbitraries.of(StopReason.class), 0)))
        .injectNull(0.05)
        .list()
        .ofSize(6);
  }

  @Provide
  Arbitrary<Limits> limits() {
    return Combinators.combine(
            Arbitraries.of(1, 2, 3, 6, 6),
            Arbitraries.of(0, 2, 3, 5, 5),
            Arbitraries.of(500, 900, 100_000, 100_000),
            Arbitraries.of(15L, Long.MAX_VALUE))
        .as((models, tools, room, tokens) ->
            Limits.defaults()
                .withMaxModelCalls(models)
                .withMaxToolCalls(tools)
                .withTimeout(Duration.ofSeconds(9))
                .withMaxJsonBytes(room)
                .withMaxToolResultBytes(200)
                .withMaxTotalTokens(tokens));
  }

  @Property(seed = "1", tries = 1000)
  void contractHolds(
      @ForAll("histories") Context history,
      @ForAll("scripts") List<AssistantMessage> script,
      @ForAll @Size(5) List<ToolOutcome> outcomes,
      @ForAll("limits") Limits room,
      @ForAll @IntRange(max = 60) int cancelAt,
      @ForAll boolean hostRunner,
      @ForAll boolean plugin) {
    Limits limits = room.withMaxJsonBytes(bytes(MessageJson.write(history)) + room.maxJsonBytes());
    FakeClock clock = new FakeClock();
    List<Context> sent = new ArrayList<>();
    List<ToolCall> executed = new ArrayList<>();
    List<Object> startedAfterTheEnd = new ArrayList<>(); // What a transport throws then is dropped.
    List<Event> events = new ArrayList<>();
    AtomicReference<FactCodeLlm> self = new AtomicReference<>();
    AtomicInteger steps = new AtomicInteger();
    Runnable step =
        () -> {
          if (steps.getAndIncrement() == cancelAt) {
            self.get().cancel();
          }
        };
    CompletionTransport transport =
        (model, context, signal) -> {
          if (signal.isCancelled()) {
            startedAfterTheEnd.add(context);
          }
          sent.add(context);
          step.run();
          return CompletableFuture.completedFuture(
              requireNonNull(script.get(sent.size() - 1), SECRET));
        };
    ToolExecutor tools =
        (call, signal) -> {
          executed.add(signal.isCancelled() ? call("started after the end") : call);
          step.run();
          return outcome(outcomes.get(executed.size() - 1));
        };
    Plugin watching =
        new BasePlugin("watching") {
          @Override
          public Maybe<Event> onEventCallback(InvocationContext context, Event event) {
            events.add(event);
            step.run();
            return Maybe.empty();
          }
        };
    Executor stepping =
        task -> {
          step.run();
          task.run();
        };

    try (Leaks leaks = new Leaks()) {
      FactCodeLlm llm =
          FactCodeLlm.builder(MODEL, history, transport)
              .limits(limits)
              .executor(stepping)
              .clock(clock)
              .build();
      self.set(llm);
      Recorder recorder = Recorder.on(llm);
      List<Plugin> plugins = plugin ? List.of(watching) : List.of();
      Future<?> end;
      if (hostRunner) {
        HostRunner host = new HostRunner(llm, tools);
        host.plugins.addAll(plugins);
        host.agent.tools(llm.forwardingTools(tools::execute));
        end = llm.supervise(host.events());
      } else {
        end = new FactCodeRunner(tools, plugins).start(llm);
      }
      clock.advance(limits.timeout());

      assertThat(end.isDone()).isTrue();
      Outcome outcome = get(recorder.outcome);
      Statistics.collect(recorder.code());
      assertThat(recorder.code())
          .isNotIn(
              ErrorCode.HISTORY_MISMATCH, ErrorCode.TOOL_RESULT_MISMATCH, ErrorCode.RUN_FAILED);
      assertThat(startedAfterTheEnd).isEmpty();
      assertThat(recorder.started)
          .containsAll(executed)
          .containsExactlyInAnyOrderElementsOf(recorder.ended);
      assertThat(recorder.heard).containsOnlyOnce("end").endsWith("end");
      assertThat(recorder.messages).isEqualTo(outcome.messages());
      assertWithinLimits(limits, history, sent, outcome.messages());
      assertThat(callsIn(outcome.messages()))
          .containsAll(executed)
          .hasSizeGreaterThanOrEqualTo(executed.size());
      assertThat(leaks.everything() + outcome + events).doesNotContain(SECRET);
      assertThat(leaks.undeliverable).isEmpty();
      assertContinues(history.plus(outcome.messages()));
    }
    Statistics.coverage(coverage ->
        Stream.of(
                null,
                ErrorCode.CANCELLED,
                ErrorCode.DEADLINE_EXCEEDED,
                ErrorCode.TOOL_CALL_LIMIT,
                ErrorCode.MODEL_CALL_LIMIT,
                ErrorCode.TOKEN_LIMIT,
                ErrorCode.REQUEST_TOO_LARGE)
            .forEach(code -> coverage.check(new Object[] {code}).count(count -> count > 0)));
  }

  private static CompletionStage<Map<String, Object>> outcome(ToolOutcome outcome) {
    return switch (outcome) {
      case VALUE -> done(Map.of("value", "x".repeat(150)));
      case ERROR -> done(Map.of("error", "FORBIDDEN"));
      case THROWS -> throw new IllegalStateException(SECRET);
      case FAILS -> CompletableFuture.failedFuture(new LinkageError(SECRET));
      case HANGS -> new CompletableFuture<>();
      case TOO_LARGE -> done(Map.of("value", SECRET.repeat(20)));
      case NOT_JSON -> done(Map.of(SECRET, Double.NaN));
    };
  }

  private static List<ToolCall> callsIn(List<Message> messages) {
    return messages.stream()
        .filter(AssistantMessage.class::isInstance)
        .flatMap(reply -> ((AssistantMessage) reply).toolCalls().stream())
        .toList();
  }

  private static void assertWithinLimits(
      Limits limits, Context history, List<Context> sent, List<Message> added) {
    assertThat(sent).hasSizeLessThanOrEqualTo(limits.maxModelCalls());
    for (Context request : sent) {
      List<Message> own = added.subList(0, request.messages().size() - history.messages().size());
      assertThat(request).isEqualTo(history.plus(own));
      assertThat(bytes(MessageJson.write(request))).isLessThanOrEqualTo(limits.maxJsonBytes());
      assertThat(
              own.stream()
                  .mapToLong(m ->
                      m instanceof AssistantMessage reply ? reply.usage().orElseThrow().total() : 0)
                  .sum())
          .isLessThan(limits.maxTotalTokens());
    }
    assertThat(callsIn(added))
        .hasSizeLessThanOrEqualTo(limits.maxToolCalls())
        .allMatch(call -> call.name().equals("alarms"));
    assertThat(resultTexts(added)).allMatch(text -> bytes(text) <= limits.maxToolResultBytes());
    assertThat(
            added.stream()
                .filter(ToolResultMessage.class::isInstance)
                .map(result -> ((ToolResultMessage) result).toolCallId()))
        .containsExactlyElementsOf(callsIn(added).stream().map(ToolCall::id).toList());
  }

  private static void assertContinues(Context stored) {
    Context next = MessageJson.readContext(MessageJson.write(stored));
    if (next.messages().get(next.messages().size() - 1) instanceof AssistantMessage) {
      next = next.plus(List.of(UserMessage.of("and then?")));
    }
    assertThat(
            Wiring.HOST_SUPERVISED
                .run(
                    FactCodeLlm.builder(MODEL, next, script().thenText("on"))
                        .executor(Runnable::run))
                .text())
        .isEqualTo("on");
  }
}
