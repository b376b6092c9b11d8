package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.question;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static com.datamesh.factcode.adk.Fixtures.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import io.reactivex.rxjava3.core.Flowable;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

/** The runner's own promises. Those that it shares with a host's Runner are tested by wiring. */
class FactCodeRunnerTest {

  private static InvocationResult withResult(Map<String, Object> result) {
    return new FactCodeRunner((call, signal) -> done(result))
        .run(adapter(script().thenCalls(call("a")).thenText("ok")).build());
  }

  @Test
  void resultReportsWhatWasUsed() {
    FakeClock clock = new FakeClock();
    Usage usage = new Usage(1, 2, 3, 4);
    ScriptedTransport transport =
        script()
            .thenReply(calls(call("a")).withUsage(usage))
            .thenReply(reply(StopReason.LENGTH, text("cut "), text("off")).withUsage(usage));
    ToolExecutor slow =
        (call, signal) -> {
          clock.advance(Duration.ofSeconds(2));
          return done(Map.of());
        };

    InvocationResult result = new FactCodeRunner(slow).run(adapter(transport).clock(clock).build());

    assertThat(result.text()).isEqualTo("cut off");
    assertThat(result.stopReason()).isEqualTo(StopReason.LENGTH);
    assertThat(result.usage()).isEqualTo(new Usage(2, 4, 6, 8));
    assertThat(List.of(result.modelCalls(), result.toolCalls())).containsExactly(2, 1);
    assertThat(result.elapsed()).isEqualTo(Duration.ofSeconds(2));
    assertThat(result).hasToString("InvocationResult[OK, 3 messages]");
    assertThat(clock.waitingTasks()).isZero();
  }

  @Test
  void callsOfOneBatchRunConcurrentlyEvenIfTheyBlock() {
    CountDownLatch all = new CountDownLatch(3);
    ToolExecutor meeting =
        (call, signal) -> {
          all.countDown();
          waitFor(all);
          return done(Map.of("id", call.id()));
        };

    InvocationResult result =
        new FactCodeRunner(meeting)
            .run(
                adapter(script().thenCalls(call("a"), call("b"), call("c")).thenText("ok"))
                    .build());

    assertThat(resultTexts(result.messages()))
        .containsExactly("{\"id\":\"a\"}", "{\"id\":\"b\"}", "{\"id\":\"c\"}");
  }

  @Test
  void cancelKeepsFinishedResultsAndMarksTheRest() {
    Queue<Runnable> tasks = new ArrayDeque<>();
    CompletableFuture<Map<String, Object>> hanging = new CompletableFuture<>();
    List<String> started = new ArrayList<>();
    FactCodeLlm llm =
        adapter(script().thenCalls(call("done"), call("hangs"), call("queued")))
            .executor(tasks::add)
            .build();
    var future =
        new FactCodeRunner(
                (call, signal) -> {
                  started.add(call.id());
                  return call.id().equals("done") ? done(Map.of("ok", true)) : hanging;
                })
            .start(llm);
    while (started.size() < 2) {
      tasks.remove().run();
    }

    llm.cancel();
    InvocationResult result = get(future);
    while (!tasks.isEmpty()) {
      tasks.remove().run();
    }

    assertThat(resultTexts(result.messages()))
        .containsExactly("{\"ok\":true}", "OUTCOME_UNKNOWN", "NOT_RUN");
    assertThat(result.stopReason()).isEqualTo(StopReason.ABORTED);
    assertFails(ErrorCode.CANCELLED, result::text);
    assertThat(started).containsExactly("done", "hangs");
    assertThat(hanging).isCancelled();
    FactCodeLlm next =
        FactCodeLlm.builder(MODEL, question().plus(result.messages()), script().thenText("on"))
            .build();
    assertThat(new FactCodeRunner(ECHO).run(next).text()).isEqualTo("on");
  }

  @Test
  void cancellingTheFutureCancelsTheInvocation() {
    FactCodeLlm llm = adapter(script().thenHang()).build();
    new FactCodeRunner(ECHO).start(llm).cancel(true);
    assertFails(ErrorCode.CANCELLED, llm::getInitialContents);

    FactCodeLlm supervised = adapter(script()).build();
    supervised.supervise(Flowable.never()).cancel(true);
    assertFails(ErrorCode.CANCELLED, supervised::getInitialContents);
  }

  @Test
  void interruptingRunCancelsAndLeavesTheThreadInterrupted() {
    Thread caller = Thread.currentThread();
    ToolExecutor interrupting =
        (call, signal) -> {
          caller.interrupt();
          return new CompletableFuture<>();
        };

    InvocationResult result =
        new FactCodeRunner(interrupting).run(adapter(script().thenCalls(call("a"))).build());
    ScriptedTransport untouched = script().thenText("ok");
    InvocationResult next =
        new FactCodeRunner(ECHO).run(adapter(untouched).executor(Runnable::run).build());

    assertThat(Thread.interrupted()).isTrue();
    assertThat(List.of(result, next))
        .allMatch(each -> each.error().orElseThrow() == ErrorCode.CANCELLED);
    assertThat(resultTexts(result.messages())).containsExactly("OUTCOME_UNKNOWN");
    assertThat(untouched.requests()).isEmpty();
  }

  @Test
  void endingTheStreamEarlyStopsWhatIsUnderWay() {
    CompletableFuture<Map<String, Object>> hanging = new CompletableFuture<>();
    var stop = io.reactivex.rxjava3.processors.PublishProcessor.create();
    FactCodeLlm llm = adapter(script().thenCalls(call("a"))).executor(Runnable::run).build();
    HostRunner host = new HostRunner(llm, ECHO);
    host.agent.tools(llm.forwardingTools((call, signal) -> hanging));
    var outcome = llm.supervise(host.events().takeUntil(stop));

    stop.onComplete();

    assertThat(resultTexts(get(outcome).messages())).containsExactly("OUTCOME_UNKNOWN");
    assertThat(hanging).isCancelled();
  }

  @Test
  void adapterRunsOnlyOnce() {
    FactCodeRunner runner = new FactCodeRunner(ECHO);
    FactCodeLlm finished = adapter(script().thenText("ok")).build();
    assertThat(runner.run(finished).stopReason()).isEqualTo(StopReason.STOP);
    assertThat(runner.run(finished).error()).hasValue(ErrorCode.CLOSED);

    FactCodeLlm busy = adapter(script().thenHang()).build();
    var first = runner.start(busy);
    assertThat(runner.run(busy).error()).hasValue(ErrorCode.CONCURRENT_CALL);
    assertThat(get(first).error()).hasValue(ErrorCode.CONCURRENT_CALL);
  }

  record Reading(java.time.DayOfWeek day, Optional<String> note, Object values) {}

  @Test
  void resultsAreWrittenAsPlainJson() {
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("text", "泵站 🔧");
    result.put("half", "\ud83d");
    result.put("at", Instant.parse("2026-01-02T03:04:05Z"));
    result.put(
        "reading",
        new Reading(java.time.DayOfWeek.MONDAY, Optional.of("n"), new double[] {1.5, 2}));
    result.put("float", 0.5f);

    assertThat(resultTexts(withResult(result).messages()))
        .containsExactly(
            "{\"text\":\"泵站 🔧\",\"half\":\"\\ud83d\",\"at\":\"2026-01-02T03:04:05Z\",\"reading\":{\"day\":\"MONDAY\",\"note\":\"n\",\"values\":[1.5,2.0]},\"float\":0.5}");
  }

  @Test
  void valuesThatAreNotJsonAreRefusedBeforeAdkSerialisesThem() {
    Map<String, Object> cyclic = new HashMap<>();
    cyclic.put("self", cyclic);
    List<Map<String, Object>> results =
        Arrays.asList(
            null,
            cyclic,
            Map.of("a", Double.NaN),
            Map.of("a", Float.POSITIVE_INFINITY),
            Map.of("a", new double[] {1, Double.NaN}),
            Map.of("a", new CompletableFuture<>()),
            Map.of("a", new Object()),
            Map.of("a", Flowable.just(1).publish()),
            Map.of("a", Map.of(1, "same", "1", "key")));
    for (Map<String, Object> value : results) {
      try (Leaks leaks = new Leaks()) {
        InvocationResult result = withResult(value);

        assertThat(result.error()).hasValue(ErrorCode.INVALID_TOOL_RESULT);
        assertThat(result.stopReason()).isEqualTo(StopReason.ERROR);
        assertThat(resultTexts(result.messages())).containsExactly("INVALID_TOOL_RESULT");
        assertThat(leaks.logLines).hasSize(1);
      }
    }
  }

  record Broken(String value) {
    @Override
    public String value() {
      throw new NoClassDefFoundError();
    }
  }

  @Test
  void errorWhileWritingAResultFailsTheRun() {
    assertThat(withResult(Map.of("a", new Broken(""))).error()).hasValue(ErrorCode.RUN_FAILED);
  }

  @Test
  void measuringAnEndlessResultStopsAtTheLimit() {
    assertThat(
            withResult(Map.of("rows", Collections.nCopies(Integer.MAX_VALUE, "x".repeat(1000))))
                .error())
        .hasValue(ErrorCode.TOOL_RESULT_TOO_LARGE);
  }

  @Test
  void resultIsCopiedTheMomentItArrives() {
    Queue<Runnable> tasks = new ArrayDeque<>();
    CompletableFuture<Map<String, Object>> stage = new CompletableFuture<>();
    var result =
        new FactCodeRunner((call, signal) -> stage)
            .start(
                adapter(script().thenCalls(call("a")).thenText("ok")).executor(tasks::add).build());
    tasks.remove().run();
    List<String> rows = new ArrayList<>(List.of("first"));

    stage.complete(Map.of("rows", rows));
    rows.clear();
    tasks.remove().run();

    assertThat(resultTexts(get(result).messages())).containsExactly("{\"rows\":[\"first\"]}");
  }

  @Test
  void toolFailureLogsItsClassAndFramesButNoMessage() {
    try (Leaks leaks = new Leaks()) {
      new FactCodeRunner((call, signal) -> CompletableFuture.failedFuture(new IOException(SECRET)))
          .run(adapter(script().thenCalls(call("a")).thenText("ok")).build());

      assertThat(leaks.logLines)
          .singleElement()
          .asString()
          .startsWith("Tool alarms failed: TOOL_FAILED\njava.io.IOException\n\tat ")
          .doesNotContain(SECRET);
    }
  }

  @Test
  void adkRecordsNoSpanWhileTheHostsCodeStaysInTheHostsTrace() {
    ExecutorService worker = Executors.newSingleThreadExecutor();
    try (Leaks leaks = new Leaks()) {
      Span request = leaks.tracer.spanBuilder("request").startSpan();
      List<Span> seen = new CopyOnWriteArrayList<>();
      ScriptedTransport script =
          script().thenCalls(call("a"), call("b")).thenCalls(call("c")).thenText(SECRET);
      CompletionTransport transport =
          (model, context, signal) -> {
            seen.add(Span.current());
            return script.complete(model, context, signal).thenApplyAsync(reply -> reply);
          };
      FactCodeLlm llm;
      try (Scope _ = request.makeCurrent()) {
        llm = adapter(transport).executor(worker).build();
      }

      InvocationResult result =
          new FactCodeRunner((call, signal) -> done(Map.of(SECRET, seen.add(Span.current()))))
              .run(llm);

      assertThat(result.text()).isEqualTo(SECRET);
      assertThat(seen).hasSize(6).containsOnly(request);
      assertThat(get(worker.submit(io.opentelemetry.context.Context::current)))
          .isSameAs(io.opentelemetry.context.Context.root());
      assertThat(leaks.spans.getFinishedSpanItems()).isEmpty();
      assertThat(leaks.logLines).singleElement().asString().startsWith("The tool budget was spent");
    } finally {
      worker.shutdown();
    }
  }

  @Test
  void adkRecordsItsOwnSpansIfTheHostSubscribesByItself() {
    try (Leaks leaks = new Leaks()) {
      Wiring.HOST_DEFAULT.run(adapter(script().thenText(SECRET)).executor(Runnable::run));

      assertThat(leaks.spans.getFinishedSpanItems())
          .anyMatch(span -> span.getName().equals("call_llm"));
    }
  }

  @Test
  void linkageErrorInAdksLoopFailsTheRunInsteadOfHangingIt() {
    FactCodeLlm llm = adapter(script().thenText("ok")).build();
    HostRunner host = new HostRunner(llm, ECHO);
    host.agent.afterModelCallbackSync((context, response) -> {
      throw new NoSuchMethodError(SECRET);
    });

    assertThat(get(llm.supervise(host.events())).failure().orElseThrow().code())
        .isEqualTo(ErrorCode.RUN_FAILED);
  }
}
