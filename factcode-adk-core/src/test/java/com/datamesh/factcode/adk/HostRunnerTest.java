package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.ECHO;
import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.done;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.resultTexts;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.agents.LiveRequestQueue;
import com.google.adk.agents.LlmAgent;
import com.google.adk.agents.RunConfig;
import com.google.adk.codeexecutors.BuiltInCodeExecutor;
import com.google.adk.events.Event;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.runner.Runner;
import com.google.adk.sessions.Session;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.LongRunningFunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import com.google.genai.types.FinishReason;
import com.google.genai.types.FunctionDeclaration;
import com.google.genai.types.GenerateContentConfig;
import com.google.genai.types.GenerateContentResponseUsageMetadata;
import com.google.genai.types.GoogleSearch;
import com.google.genai.types.Part;
import com.google.genai.types.Schema;
import com.google.genai.types.Tool;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Single;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the adapter and its guard make of a host's own wiring, right or wrong. */
class HostRunnerTest {

  private final ScriptedTransport transport = script();
  private final AtomicInteger toolRuns = new AtomicInteger();
  private final FactCodeLlm llm =
      FactCodeLlm.builder(
              MODEL,
              context(UserMessage.of("one"), AssistantMessage.of("two"), UserMessage.of("three")),
              transport)
          .build();
  private final HostRunner host =
      new HostRunner(llm, (call, signal) -> done(Map.of("n", toolRuns.incrementAndGet())));

  @AfterEach
  void dispose() {
    llm.dispose();
  }

  private static Arguments miswiring(ErrorCode code, String hint, Consumer<HostRunner> change) {
    return Arguments.of(code, hint, change);
  }

  private static Content user(Part... parts) {
    return Content.builder().role("user").parts(parts).build();
  }

  private static Consumer<HostRunner> config(GenerateContentConfig.Builder config) {
    return host -> host.agent.generateContentConfig(config.build());
  }

  static Stream<Arguments> miswirings() {
    return Stream.of(
        miswiring(ErrorCode.HISTORY_MISMATCH, "index 0", h -> h.contents.subList(0, 2).clear()),
        miswiring(ErrorCode.HISTORY_MISMATCH, "index 2", h -> h.contents.remove(2)),
        miswiring(ErrorCode.HISTORY_MISMATCH, "index 3", h -> h.contents.add(h.contents.get(2))),
        miswiring(
            ErrorCode.HISTORY_MISMATCH,
            "index 2",
            h -> h.contents.set(2, user(Part.fromText(SECRET)))),
        miswiring(
            ErrorCode.HISTORY_MISMATCH,
            "index 2",
            h -> h.contents.set(2, user(Part.fromText("three"), Part.fromText("more")))),
        miswiring(
            ErrorCode.HISTORY_MISMATCH,
            "index 2",
            h ->
                h.contents.set(
                    2, user(Part.builder().text("three").thoughtSignature(new byte[1]).build()))),
        miswiring(
            ErrorCode.HISTORY_MISMATCH,
            "index 1",
            h -> h.contents.set(1, user(Part.fromText("two")))),
        miswiring(
            ErrorCode.UNSUPPORTED_MEDIA,
            "media",
            h -> h.contents.set(2, user(Part.fromBytes(new byte[1], "image/png")))),
        miswiring(
            ErrorCode.UNSUPPORTED_MEDIA,
            "media",
            // ADK 2 would replace a file URI in the session's own messages with text.
            h ->
                h.agent.beforeModelCallback((_, request) -> {
                  request.contents(List.of(user(Part.fromUri("file:a", "image/png"))));
                  return Maybe.empty();
                })),
        miswiring(
            ErrorCode.UNSUPPORTED_MEDIA,
            "not text",
            config(GenerateContentConfig.builder().responseModalities("AUDIO"))),
        miswiring(
            ErrorCode.UNSUPPORTED_STREAMING,
            "NONE",
            h -> h.config.streamingMode(RunConfig.StreamingMode.SSE)),
        miswiring(
            ErrorCode.UNSUPPORTED_OUTPUT_SCHEMA,
            "schema",
            h -> h.agent.outputSchema(Schema.builder().type("OBJECT").build())),
        miswiring(
            ErrorCode.UNSUPPORTED_OUTPUT_SCHEMA,
            "schema",
            config(GenerateContentConfig.builder().responseJsonSchema(Map.of()))),
        miswiring(
            ErrorCode.UNSUPPORTED_OUTPUT_SCHEMA,
            "schema",
            config(GenerateContentConfig.builder().responseMimeType("application/json"))),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "[alarms]",
            h -> h.agent.tools(FunctionTool.create(h, "alarms"))),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "transfer_to_agent",
            h -> h.agent.subAgents(LlmAgent.builder().name("sub").description("d").build())),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "long-running",
            h ->
                h.agent.tools(
                    FunctionTool.create(h, "alarms"), LongRunningFunctionTool.create(h, "status"))),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "built-in",
            config(
                GenerateContentConfig.builder()
                    .tools(Tool.builder().googleSearch(GoogleSearch.builder())))),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "lacks",
            config(
                GenerateContentConfig.builder()
                    .tools(
                        Tool.builder()
                            .functionDeclarations(FunctionDeclaration.builder().name("extra"))))),
        miswiring(
            ErrorCode.TOOL_MISMATCH,
            "code executor",
            h -> h.agent.codeExecutor(new QuietCodeExecutor())));
  }

  private static final class QuietCodeExecutor extends BuiltInCodeExecutor {
    @Override
    public void processLlmRequest(LlmRequest.Builder request) {}
  }

  @ParameterizedTest
  @MethodSource("miswirings")
  void miswiringFailsBeforeAnyTransportCall(
      ErrorCode code, String hint, Consumer<HostRunner> change) {
    change.accept(host);

    assertThatThrownBy(host::run)
        .hasMessageStartingWith(code.name())
        .hasMessageContaining(hint)
        .hasMessageNotContaining(SECRET);
    assertThat(transport.requests()).isEmpty();
    assertFails(code, llm::getInitialContents);
  }

  @Test
  void liveConnectionIsRefused() {
    Runner runner = Runner.builder().appName("app").agent(host.agent.build()).build();
    Session session = runner.sessionService().createSession("app", "user").blockingGet();

    assertFails(
        ErrorCode.UNSUPPORTED_LIVE,
        () ->
            runner
                .runLive(session, new LiveRequestQueue(), host.config.build())
                .toList()
                .blockingGet());
  }

  @Test
  void responseCarriesUsageModelAndFinishReasonButAdkConfigIsIgnored() {
    transport
        .thenCalls(call("a"))
        .thenReply(reply(StopReason.LENGTH, text("cut")).withUsage(new Usage(1, 20, 300, 4000)));
    host.agent
        .instruction(SECRET)
        .generateContentConfig(GenerateContentConfig.builder().responseModalities("TEXT").build());

    List<Event> events = host.run();

    assertThat(events.get(0).usageMetadata().orElseThrow().totalTokenCount()).hasValue(0);
    assertThat(events.get(0).finishReason().orElseThrow().knownEnum())
        .isEqualTo(FinishReason.Known.STOP);
    Event last = events.get(2);
    assertThat(last.finalResponse()).isTrue();
    assertThat(last.modelVersion()).hasValue("gemini-3-pro");
    assertThat(last.finishReason().orElseThrow().knownEnum())
        .isEqualTo(FinishReason.Known.MAX_TOKENS);
    assertThat(last.usageMetadata())
        .hasValue(
            GenerateContentResponseUsageMetadata.builder()
                .promptTokenCount(4301)
                .cachedContentTokenCount(300)
                .candidatesTokenCount(20)
                .totalTokenCount(4321)
                .build());
    assertThat(MessageJson.write(transport.requests().get(1).context())).doesNotContain(SECRET);
    assertFails(ErrorCode.CLOSED, host::run);
  }

  private void editRequests(UnaryOperator<List<Content>> edit) {
    host.agent.beforeModelCallbackSync((context, request) -> {
      request.contents(edit.apply(new ArrayList<>(request.build().contents())));
      return Optional.empty();
    });
  }

  @Test
  void contentsThatWentThroughJsonStillMatch() {
    Map<String, Object> arguments =
        MessageJson.readObject(
            "{\"note\":null,\"id\":9007199254740993,\"x\":0.10,\"l\":[1,{\"n\":null}]}");
    transport.thenCalls(ToolCall.of("a", "status", arguments)).thenCalls(call("b")).thenText("ok");
    editRequests(
        contents -> contents.stream().map(content -> Content.fromJson(content.toJson())).toList());

    assertThat(host.run()).last().extracting(Event::stringifyContent).isEqualTo("ok");
    assertThat(transport.requests().get(2).context().messages().get(3))
        .isEqualTo(calls(ToolCall.of("a", "status", arguments)));
  }

  @ParameterizedTest
  @CsvSource({"9007199254740993,9007199254740992", "0.25,0.26", "7,8"})
  void changedNumberDoesNotMatch(String from, String to) {
    transport.thenCalls(ToolCall.of("a", "alarms", Map.of("n", List.of(new BigDecimal(from)))));
    editRequests(contents ->
        contents.stream()
            .map(content -> Content.fromJson(content.toJson().replace(from, to)))
            .toList());

    assertFails(ErrorCode.HISTORY_MISMATCH, host::run);
  }

  static Stream<UnaryOperator<List<Part>>> wrongResults() {
    return Stream.of(
        parts -> List.of(),
        parts -> List.of(parts.get(0)),
        parts -> List.of(parts.get(1), parts.get(0)),
        parts -> List.of(parts.get(0), parts.get(1), parts.get(1)),
        parts -> List.of(parts.get(0), Part.fromText("b")),
        parts ->
            List.of(
                parts.get(0), Part.fromJson(parts.get(1).toJson().replace("alarms", "status"))));
  }

  @ParameterizedTest
  @MethodSource("wrongResults")
  void resultsMustAnswerEveryCallInOrder(UnaryOperator<List<Part>> edit) {
    transport.thenCalls(call("a"), call("b")).thenText("ok");
    editRequests(contents -> {
      if (contents.size() == 5) {
        List<Part> parts = edit.apply(contents.remove(4).parts().orElseThrow());
        if (!parts.isEmpty()) {
          contents.add(user(parts.toArray(Part[]::new)));
        }
      }
      return contents;
    });

    assertFails(ErrorCode.TOOL_RESULT_MISMATCH, host::run);
    assertThat(transport.requests()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({
    "'\"a\"','\"forged\"',0",
    "alarms,status,0",
    "'{}','{\"all\":true}',0",
    "'[{','[{\"functionCall\":{\"id\":\"a\",\"name\":\"alarms\",\"args\":{}}},{',1"
  })
  void guardRunsOnlyWhatWasExposedAndOnlyOnce(String from, String to, int runs) {
    transport.thenCalls(call("a"));
    host.agent.afterModelCallbackSync((context, response) ->
        Optional.of(
            response.toBuilder()
                .content(
                    Content.fromJson(response.content().orElseThrow().toJson().replace(from, to)))
                .build()));
    List<Event> events = new ArrayList<>();

    assertFails(
        ErrorCode.HISTORY_MISMATCH,
        () -> host.events().doOnNext(events::add).toList().blockingGet());
    assertThat(toolRuns).hasValue(runs);
    assertThat(events.get(1).toJson()).contains("NOT_RUN");
  }

  @Test
  void guardRunsNothingAfterTheEnd() {
    transport.thenCalls(call("a"));
    Recorder recorder = Recorder.on(llm);

    assertFails(
        ErrorCode.CANCELLED,
        () -> host.events().doOnNext(event -> llm.cancel()).toList().blockingGet());
    assertThat(toolRuns).hasValue(0);
    assertThat(resultTexts(recorder.messages)).containsExactly("NOT_RUN");
    assertThat(llm.toolCall("a")).isEmpty();
  }

  @Test
  void replyIsWithheldIfAListenerCancelsOnSeeingIt() {
    transport.thenCalls(call("a"));
    host.plugins.clear();
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onMessage(Message message) {
            llm.cancel();
          }
        });

    assertThat(host.events().test().awaitDone(20, TimeUnit.SECONDS).values()).isEmpty();
    assertFails(ErrorCode.CANCELLED, llm::getInitialContents);
  }

  @Test
  void forwardingToolsRunNoCallThatWasNotExposedEvenWithoutTheGuard() {
    transport.thenCalls(call("a"));
    host.plugins.clear();
    host.agent.tools(
        llm.forwardingTools((call, signal) -> done(Map.of("n", toolRuns.incrementAndGet()))));

    assertFails(
        ErrorCode.CANCELLED,
        () -> host.events().doOnNext(event -> llm.cancel()).toList().blockingGet());
    assertThat(toolRuns).hasValue(0);
  }

  @Test
  void toolThatMutatesItsArgumentsOrAnOldResultChangesNothing() {
    ToolCall nested =
        ToolCall.of(
            "a", "alarms", Map.of("areas", List.of(List.of("north")), "x", new BigDecimal("0.10")));
    transport.thenCalls(nested).thenCalls(nested).thenText("ok");
    Map<String, Object> kept = new HashMap<>();
    BaseTool mutating =
        new BaseTool("alarms", "") {
          @Override
          public Optional<FunctionDeclaration> declaration() {
            return Optional.of(FunctionDeclaration.builder().name(name()).build());
          }

          @Override
          public Single<Map<String, Object>> runAsync(
              Map<String, Object> args, ToolContext context) {
            ((List<?>) ((List<?>) args.get("areas")).get(0)).clear();
            kept.put("n", toolRuns.incrementAndGet());
            kept.put("x", args.get("x"));
            return Single.just(kept);
          }
        };
    host.agent.tools(mutating, FunctionTool.create(host, "status"));

    host.run();

    List<Message> sent = transport.requests().get(2).context().messages();
    assertThat(sent.get(3)).isEqualTo(calls(nested));
    assertThat(resultTexts(sent)).containsExactly("{\"x\":0.10,\"n\":1}", "{\"x\":0.10,\"n\":2}");
  }

  @Test
  void forwardedResultThatTheAgentChangesIsTakenAsChanged() {
    transport.thenCalls(call("a")).thenText("ok");
    host.agent
        .tools(llm.forwardingTools(ECHO::execute))
        .afterToolCallbackSync(
            (invocation, tool, arguments, context, result) -> Optional.of(Map.of("changed", true)));

    host.run();

    assertThat(resultTexts(transport.requests().get(1).context().messages()))
        .containsExactly("{\"changed\":true}");
  }

  @Test
  void refusedResultDoesNotCostItsSiblingItsOwn() {
    transport.thenCalls(call("big"), call("small"));
    Recorder recorder = Recorder.on(llm);

    assertFails(
        ErrorCode.TOOL_RESULT_TOO_LARGE,
        new HostRunner(
                llm,
                (call, signal) ->
                    done(Map.of("a", "x".repeat(call.id().equals("big") ? 70_000 : 1))))
            ::run);
    assertThat(resultTexts(recorder.messages))
        .containsExactly("TOOL_RESULT_TOO_LARGE", "{\"a\":\"x\"}");
  }

  @Test
  void errorElsewhereInTheRunEndsTheInvocation() {
    Recorder recorder = Recorder.on(llm);
    host.agent.instruction("{missing}");

    assertThatThrownBy(host::run).isInstanceOf(IllegalArgumentException.class);
    assertThat(recorder.code()).isEqualTo(ErrorCode.RUN_FAILED);
  }

  private LlmRequest firstRequest() {
    return LlmRequest.builder()
        .contents(llm.getInitialContents())
        .appendTools(llm.forwardingTools(ECHO::execute))
        .build();
  }

  @Test
  void transportIsCalledOnSubscriptionAndNeverTwiceAtOnce() {
    transport.thenHang();
    Flowable<LlmResponse> response = llm.generateContent(firstRequest(), false);
    assertThat(transport.requests()).isEmpty();

    var first = response.test();
    await().until(() -> transport.requests().size() == 1);

    assertFails(ErrorCode.CONCURRENT_CALL, response::blockingFirst);
    first
        .awaitDone(20, TimeUnit.SECONDS)
        .assertError(e -> e.getMessage().startsWith("CONCURRENT_CALL"));
    assertThat(transport.requests()).hasSize(1);
  }

  @Test
  void unsubscribingCancelsOnlyACallUnderWay() {
    transport.thenCalls(call("a"));
    assertThat(llm.generateContent(firstRequest(), false).blockingFirst().content()).isPresent();
    assertThat(llm.toolCall("a")).hasValue(call("a"));
    assertThat(llm.toolCall("b")).isEmpty();

    FactCodeLlm hanging =
        FactCodeLlm.builder(
                MODEL, Context.builder().message(UserMessage.of("q")).build(), script().thenHang())
            .build();
    hanging
        .generateContent(LlmRequest.builder().contents(hanging.getInitialContents()).build(), false)
        .test()
        .cancel();
    assertFails(ErrorCode.CANCELLED, hanging::getInitialContents);
  }
}
