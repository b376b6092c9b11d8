package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.MODEL;
import static com.datamesh.factcode.adk.Fixtures.SECRET;
import static com.datamesh.factcode.adk.Fixtures.TOOLS;
import static com.datamesh.factcode.adk.Fixtures.adapter;
import static com.datamesh.factcode.adk.Fixtures.assertFails;
import static com.datamesh.factcode.adk.Fixtures.call;
import static com.datamesh.factcode.adk.Fixtures.calls;
import static com.datamesh.factcode.adk.Fixtures.context;
import static com.datamesh.factcode.adk.Fixtures.message;
import static com.datamesh.factcode.adk.Fixtures.reply;
import static com.datamesh.factcode.adk.Fixtures.script;
import static com.datamesh.factcode.adk.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.google.genai.types.Content;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is decided before anything runs. */
class BuildTest {

  private static FactCodeLlm build(Context context) {
    return FactCodeLlm.builder(MODEL, context, script()).build();
  }

  static Stream<Context> invalidContexts() {
    UserMessage question = UserMessage.of("q");
    Message result = ToolResultMessage.success(call("a"), "r");
    Function<String, Context> offering =
        name ->
            Context.builder()
                .tools(TOOLS)
                .tools(List.of(ToolDefinition.of(name, "", Map.of())))
                .message(question)
                .build();
    return Stream.of(
        context(),
        context(UserMessage.of(" ")),
        context(question, AssistantMessage.of("a")),
        context(question, reply(StopReason.ERROR, call("a"))),
        context(question, reply(StopReason.ABORTED, call("a"))),
        context(question, reply(StopReason.LENGTH, call("a"))),
        context(question, calls(call("a"), call("a"))),
        context(question, calls(call(" "))),
        context(question, calls(call("a")), calls(call("b"))),
        context(calls(call("a"))),
        context(question, calls(call("a"), call("b")), result),
        context(question, calls(call("a"), call("a")), result),
        context(question, AssistantMessage.of("a"), result),
        context(question, result),
        context(result),
        offering.apply("alarms"),
        offering.apply(" "),
        offering.apply("set_model_response"));
  }

  @ParameterizedTest
  @MethodSource("invalidContexts")
  void invalidContextIsRefused(Context context) {
    try (Leaks leaks = new Leaks()) {
      assertFails(ErrorCode.INVALID_CONTEXT, () -> build(context));
      assertThat(leaks.logLines).singleElement().asString().contains("INVALID_CONTEXT");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"user", "assistant", "toolResult"})
  void mediaIsRefused(String role) {
    Context context =
        context(
            message("{'role':'" + role + "','content':[{'type':'image'}]}"), UserMessage.of("q"));
    assertFails(ErrorCode.UNSUPPORTED_MEDIA, () -> build(context));
  }

  @Test
  void projectionHoldsTextCallsAndResultsOnly() {
    Context context =
        context(
            UserMessage.of("q"),
            reply(
                StopReason.TOOL_USE,
                Block.Thinking.of(SECRET),
                text(""),
                text("t"),
                call("a"),
                call("b")),
            ToolResultMessage.success(call("a"), "fine"),
            ToolResultMessage.error(call("b"), "NO"),
            UserMessage.of("next"));

    try (FactCodeLlm llm = build(context)) {
      assertThat(llm.getInitialContents())
          .extracting(content -> MessageJson.readObject(content.toJson()))
          .isEqualTo(
              Stream.of(
                      "{'role':'user','parts':[{'text':'q'}]}",
                      "{'role':'model','parts':[{'text':'t'},{'functionCall':{'id':'a','name':'alarms','args':{}}},{'functionCall':{'id':'b','name':'alarms','args':{}}}]}",
                      "{'role':'user','parts':[{'functionResponse':{'id':'a','name':'alarms','response':{'result':'fine'}}},{'functionResponse':{'id':'b','name':'alarms','response':{'error':'NO'}}}]}",
                      "{'role':'user','parts':[{'text':'next'}]}")
                  .map(json -> MessageJson.readObject(json.replace('\'', '"')))
                  .toList());
    }
  }

  @Test
  void lateResultIsShownRightAfterItsCall() {
    Message result = ToolResultMessage.success(call("a"), "r");
    try (FactCodeLlm paired = build(context(calls(call("a")), result));
        FactCodeLlm late =
            build(context(calls(call("a")), UserMessage.of("wait"), result, UserMessage.of("q")))) {
      assertThat(paired.getInitialContents()).hasSize(2);
      assertThat(late.getInitialContents())
          .hasSize(4)
          .startsWith(paired.getInitialContents().toArray(Content[]::new));
    }
  }

  @Test
  void transportIsMandatoryAndModelIsNamed() {
    assertThatThrownBy(() -> adapter(null)).hasMessage("transport");
    assertThatIllegalArgumentException().isThrownBy(() -> new Model("acme", " "));
    assertThatIllegalArgumentException().isThrownBy(() -> new Model("", "id"));
  }

  @Test
  void limitsHaveTheirDefaultsAndRanges() {
    Limits limits = Limits.defaults();
    assertThat(limits)
        .hasToString(
            "Limits[maxModelCalls=6, maxToolCalls=3, timeout=PT1M, maxJsonBytes=262144, maxToolResultBytes=65536, maxTotalTokens="
                + Long.MAX_VALUE
                + "]")
        .isEqualTo(Limits.defaults().withMaxToolCalls(3))
        .hasSameHashCodeAs(Limits.defaults().withMaxToolCalls(3))
        .isNotEqualTo(Limits.defaults().withMaxToolCalls(2));
    assertThat(
            limits
                .withMaxModelCalls(1)
                .withMaxToolCalls(5)
                .withTimeout(Duration.ofNanos(1))
                .withMaxJsonBytes(2)
                .withMaxToolResultBytes(3)
                .withMaxTotalTokens(4))
        .extracting(
            Limits::maxModelCalls,
            Limits::maxToolCalls,
            Limits::timeout,
            Limits::maxJsonBytes,
            Limits::maxToolResultBytes,
            Limits::maxTotalTokens)
        .containsExactly(1, 5, Duration.ofNanos(1), 2, 3, 4L);
    Stream.<Supplier<Limits>>of(
            () -> limits.withMaxModelCalls(0),
            () -> limits.withMaxModelCalls(7),
            () -> limits.withMaxToolCalls(-1),
            () -> limits.withMaxToolCalls(6),
            () -> limits.withTimeout(Duration.ZERO),
            () -> limits.withTimeout(Duration.ofNanos(-1)),
            () -> limits.withTimeout(Duration.ofSeconds(60, 1)),
            () -> limits.withMaxJsonBytes(0),
            () -> limits.withMaxJsonBytes(262_145),
            () -> limits.withMaxToolResultBytes(0),
            () -> limits.withMaxToolResultBytes(65_537),
            () -> limits.withMaxTotalTokens(0))
        .forEach(bad ->
            assertThatIllegalArgumentException()
                .isThrownBy(bad::get)
                .withMessageContaining("must be"));
  }
}
