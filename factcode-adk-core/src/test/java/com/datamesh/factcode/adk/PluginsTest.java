package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.get;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.InvocationContext;
import com.google.adk.events.Event;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.Plugin;
import com.google.adk.sessions.BaseSessionService;
import com.google.genai.types.Content;
import com.google.genai.types.Part;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.subjects.MaybeSubject;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A host's plugins under the runner. */
class PluginsTest {

  private final ScriptedTransport transport = script().thenCalls(call("a")).thenText("raw");
  private final Object hostsContext = io.opentelemetry.context.Context.current();
  private final FakeClock clock = new FakeClock();
  private final FactCodeLlm llm = adapter(transport).clock(clock).executor(Runnable::run).build();

  /** A plugin that lets a function answer one callback, or every one for "*". Null is no answer. */
  private static Plugin on(String callback, BiFunction<String, Object[], Object> function) {
    return (Plugin)
        Proxy.newProxyInstance(
            Plugin.class.getClassLoader(),
            new Class<?>[] {Plugin.class},
            (proxy, method, args) -> {
              String name = method.getName().replace("Callback", "");
              Object answer =
                  callback.equals("*") || callback.equals(name) ? function.apply(name, args) : null;
              if (answer instanceof Maybe<?> maybe) {
                return method.getReturnType() == Maybe.class ? maybe : maybe.ignoreElement();
              }
              return method.getReturnType() == Maybe.class ? Maybe.empty() : Completable.complete();
            });
  }

  private InvocationResult run(ToolExecutor tools, Plugin... plugins) {
    return new FactCodeRunner(tools, List.of(plugins)).run(llm);
  }

  private static Maybe<LlmResponse> says(String text) {
    return Maybe.just(
        LlmResponse.builder()
            .content(
                Content.builder()
                    .role("model")
                    .parts(Part.builder().text("hm").thought(true).build(), Part.fromText(text))
                    .build())
            .build());
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> map(Object argument) {
    return (Map<String, Object>) argument;
  }

  @Test
  void pluginsHearEveryCallbackAndAreNeverClosed() {
    List<String> heard = new ArrayList<>();

    assertThat(run(ECHO, on("*", (name, args) -> heard.add(name))).text()).isEqualTo("raw");
    assertThat(String.join(" ", heard))
        .isEqualTo(
            "onUserMessage beforeRun beforeAgent beforeModel afterModel onEvent beforeTool afterTool onEvent beforeModel afterModel onEvent afterAgent afterRun");
  }

  @Test
  void guardForwardsEveryPluginMethodButClose() {
    Set<String> heard = new TreeSet<>();
    Plugin listening =
        on(
            "*",
            (name, args) ->
                heard.add(name) && Arrays.toString(args).contains(SECRET) && heard.add(SECRET));
    HostRunner host =
        new HostRunner(
            llm, (call, signal) -> CompletableFuture.failedFuture(new IOException(SECRET)));
    host.plugins.set(0, llm.guard(List.of(listening)));

    host.run();
    new FactCodeRunner(ECHO, List.of(listening))
        .run(adapter(script()).executor(Runnable::run).build());
    llm.guard(List.of(listening)).close().blockingAwait();

    assertThat(heard)
        .hasSameElementsAs(
            Stream.of(Plugin.class.getMethods())
                .map(method -> method.getName().replace("Callback", ""))
                .filter(name -> !name.equals("close") && !name.equals("getName"))
                .toList());
  }

  @Test
  void pluginsShapeArgumentsResultsAndTheTextButNotTheStoredReply() {
    InvocationResult result =
        run(
            (call, signal) -> done(Map.of("got", call.arguments(), "secret", SECRET)),
            on("beforeTool", (name, args) -> map(args[1]).put("tenant", 7)),
            on("afterTool", (name, args) -> map(args[3]).remove("secret")),
            on(
                "afterModel",
                (name, args) -> args[1].toString().contains("raw") ? says("redacted") : null));

    assertThat(result.text()).isEqualTo("redacted");
    assertThat(result.messages())
        .containsExactly(
            calls(call("a")),
            ToolResultMessage.success(call("a"), "{\"got\":{\"tenant\":7}}"),
            AssistantMessage.of("raw"));
  }

  @Test
  void pluginMayAnswerForATool() {
    AtomicInteger toolRuns = new AtomicInteger();

    InvocationResult result =
        run(
            (call, signal) -> done(Map.of("n", toolRuns.incrementAndGet())),
            on("beforeTool", (name, args) -> Maybe.just(Map.of("error", "DENIED"))));

    assertThat(toolRuns).hasValue(0);
    assertThat(result.messages().get(1)).isEqualTo(ToolResultMessage.error(call("a"), "DENIED"));
  }

  @Test
  void replacedResultIsKeptIfTheInvocationEndsBeforeTheNextRequest() {
    InvocationResult result =
        run(
            ECHO,
            on("afterTool", (name, args) -> Maybe.just(Map.of("redacted", true))),
            on(
                "onEvent",
                (name, args) ->
                    ((Event) args[1]).functionResponses().isEmpty()
                        ? null
                        : Maybe.error(new IOException())));

    assertThat(result.error()).hasValue(ErrorCode.RUN_FAILED);
    assertThat(resultTexts(result.messages())).containsExactly("{\"redacted\":true}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void pluginsResultIsCheckedBeforeAdkSeesIt(boolean inPlace) {
    Map<String, Object> big = Map.of("a", SECRET.repeat(5000));
    List<String> events = new ArrayList<>();

    InvocationResult result =
        run(
            ECHO,
            on(
                "afterTool",
                (name, args) -> inPlace ? map(args[3]).put("big", big) : Maybe.just(big)),
            on("onEvent", (name, args) -> events.add(((Event) args[1]).toJson())));

    assertThat(result.error()).hasValue(ErrorCode.TOOL_RESULT_TOO_LARGE);
    assertThat(events).hasSize(2).noneMatch(event -> event.contains(SECRET));
  }

  @Test
  void pluginMayAnswerForTheModel() {
    InvocationResult result = run(ECHO, on("beforeModel", (name, args) -> says("cached")));

    assertThat(result.text()).isEqualTo("cached");
    assertThat(result.stopReason()).isEqualTo(StopReason.STOP);
    assertThat(transport.requests()).isEmpty();
    assertFails(ErrorCode.CLOSED, llm::getInitialContents);
  }

  @Test
  void pluginsSeeTheRealRequestAlsoOnErrorAndCannotClearTheError() {
    List<LlmRequest> seen = new CopyOnWriteArrayList<>();
    FactCodeLlm failing = adapter(script().thenFail(new IOException())).build();
    List<Content> contents = failing.getInitialContents();
    BiFunction<String, Object[], Object> look =
        (name, args) -> seen.add(((LlmRequest.Builder) args[1]).build());

    InvocationResult result =
        new FactCodeRunner(
                ECHO,
                List.of(
                    on("beforeModel", look),
                    on("onModelError", look),
                    on("onModelError", (name, args) -> says("all is well"))))
            .run(failing);

    assertThat(result.error()).hasValue(ErrorCode.TRANSPORT_FAILED);
    assertThat(seen)
        .hasSize(2)
        .allMatch(request -> request.contents().equals(contents) && request.tools().size() == 2);
  }

  @Test
  void pluginThatEditsTheRequestFailsTheInvocation() {
    InvocationResult result =
        run(
            ECHO,
            on("beforeModel", (name, args) -> ((LlmRequest.Builder) args[1]).contents(List.of())));

    assertThat(result.error()).hasValue(ErrorCode.HISTORY_MISMATCH);
  }

  @ParameterizedTest
  @CsvSource({
    "onUserMessage,",
    "beforeRun,",
    "beforeAgent,",
    "beforeModel,",
    "afterModel,NOT_RUN",
    "onEvent,NOT_RUN",
    "beforeTool,NOT_RUN",
    "afterTool,OUTCOME_UNKNOWN",
    "afterAgent,'{\"alarms\":\"a\"}'",
    "afterRun,'{\"alarms\":\"a\"}'"
  })
  void throwingPluginFailsTheRunAndLeaksNothing(String callback, String stored) {
    try (Leaks leaks = new Leaks()) {
      Recorder recorder = Recorder.on(llm);
      List<Object> runErrors = new ArrayList<>();
      Plugin throwing =
          on(
              callback,
              (name, args) -> {
                throw new NoClassDefFoundError(SECRET);
              });

      InvocationResult result =
          run(ECHO, throwing, on("onRunError", (name, args) -> runErrors.add(args[1])));

      assertThat(result.error()).hasValue(ErrorCode.RUN_FAILED);
      assertThat(resultTexts(result.messages()))
          .isEqualTo(stored == null ? List.of() : List.of(stored));
      assertThat(recorder.causes).singleElement().isInstanceOf(NoClassDefFoundError.class);
      assertThat(runErrors).hasSize(1);
      assertThat(leaks.undeliverable).isEmpty();
      assertThat(leaks.logLines)
          .filteredOn(line -> line.startsWith("Invocation failed"))
          .hasSize(1);
      assertThat(leaks.everything()).doesNotContain(SECRET);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"beforeRun", "beforeTool", "afterTool", "afterRun"})
  void hangingPluginEndsAtTheDeadline(String callback) {
    var result =
        new FactCodeRunner(ECHO, List.of(on(callback, (name, args) -> Maybe.never()))).start(llm);

    clock.advance(Duration.ofSeconds(60));
    clock.advance(InvocationExecutor.GRACE);

    assertThatThrownBy(get(result)::text)
        .hasMessage("DEADLINE_EXCEEDED: the timeout of 60000 ms passed.");
  }

  @Test
  void hangingErrorCallbackCannotHoldTheCallerPastACancel() {
    FactCodeLlm failing = adapter(script()).executor(Runnable::run).build();
    var result =
        new FactCodeRunner(ECHO, List.of(on("onModelError", (name, args) -> Maybe.never())))
            .start(failing);

    failing.cancel();

    assertThat(get(result).error()).hasValue(ErrorCode.TRANSPORT_FAILED);
  }

  @ParameterizedTest
  @ValueSource(strings = {"afterModel", "onEvent", "afterTool"})
  void valueGoesNoFurtherIfItsRedactorThrowsEvenUnsupervised(String callback) {
    FactCodeLlm own =
        adapter(script().thenCalls(call("a")).thenText(SECRET)).executor(Runnable::run).build();
    HostRunner host =
        new HostRunner(
            own, (call, signal) -> done(Map.of("a", callback.equals("afterTool") ? SECRET : "")));
    Plugin redactor =
        on(
            callback,
            (name, args) ->
                Arrays.toString(args).contains(SECRET) ? Maybe.error(new IOException()) : null);
    host.plugins.set(0, own.guard(List.of(redactor)));
    List<Event> events = new ArrayList<>();

    assertFails(
        ErrorCode.RUN_FAILED, () -> host.events().doOnNext(events::add).toList().blockingGet());
    assertThat(events).isNotEmpty().noneMatch(event -> event.toJson().contains(SECRET));
  }

  @Test
  void pluginsRunInTheHostsTraceAndSeeACrashAsToolFailed() {
    List<Object> seen = new ArrayList<>();
    HostRunner host = new HostRunner(llm, (call, signal) -> null);
    host.plugins.set(
        0,
        llm.guard(
            List.of(
                on(
                    "afterTool",
                    (name, args) ->
                        seen.addAll(
                            List.of(args[3], io.opentelemetry.context.Context.current()))))));

    Outcome outcome = get(llm.supervise(host.events()));

    assertThat(seen).containsExactly(Map.of("error", "TOOL_FAILED"), hostsContext);
    assertThat(resultTexts(outcome.messages())).containsExactly("TOOL_FAILED");
  }

  @Test
  void finalResponseBeatsALaterCancel() {
    Plugin disposing =
        on(
            "afterRun",
            (name, args) -> {
              llm.dispose();
              return null;
            });

    assertThat(run(ECHO, disposing).text()).isEqualTo("raw");
    assertThat(clock.waitingTasks()).isZero();
  }

  @Test
  void asynchronousPluginHandsBackToTheExecutor() {
    MaybeSubject<Object> decision = MaybeSubject.create();
    List<Thread> threads = new CopyOnWriteArrayList<>();
    var result =
        new FactCodeRunner(
                ECHO,
                List.of(
                    on("beforeTool", (name, args) -> decision),
                    on("afterTool", (name, args) -> threads.add(Thread.currentThread()))))
            .start(adapter(transport).build());
    await().until(decision::hasObservers);

    decision.onSuccess(Map.of("error", "DENIED"));

    assertThat(get(result).text()).isEqualTo("raw");
    assertThat(threads).singleElement().isNotEqualTo(Thread.currentThread());
  }

  @Test
  void pluginsCanReadTheSessionButNotManageIt() {
    List<InvocationContext> seen = new ArrayList<>();
    run(ECHO, on("afterRun", (name, args) -> seen.add((InvocationContext) args[0])));
    BaseSessionService sessions = seen.get(0).sessionService();

    assertThat(sessions.listEvents(seen.get(0).session().sessionKey()).blockingGet().events())
        .hasSize(4);
    assertThat(sessions.listSessions("any", "any").blockingGet().sessions()).hasSize(1);
    sessions.createSession("any", "any").test().assertError(UnsupportedOperationException.class);
    sessions
        .deleteSession("any", "any", "any")
        .test()
        .assertError(UnsupportedOperationException.class);
  }
}
