package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.MockGateway.MODEL;
import static com.datamesh.factcode.adk.gateway.MockGateway.ask;
import static com.datamesh.factcode.adk.gateway.MockGateway.chat;
import static com.datamesh.factcode.adk.gateway.MockGateway.chatCall;
import static com.datamesh.factcode.adk.gateway.MockGateway.claude;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What goes back to the provider: reasoning, signatures, ids, names and schemas. */
class ReplayTest {

  private static final String CLAUDES_CALL =
      claude(
          "tool_use",
          "{'type':'thinking','thinking':'hm','signature':'SIGNED'},{'type':'tool_use','id':'t1','name':'alarms','input':{}}");
  private static final String LITELLMS_CALL =
      chatCall("t1", "'thinking_blocks':[{'type':'thinking','signature':'SIGNED'}],");

  @AutoClose private final MockGateway gateway = new MockGateway();

  private static JsonNode json(String json) throws IOException {
    return MockGateway.JSON.readTree(json.replace('\'', '"'));
  }

  private static Context stored(Context context) {
    return MessageJson.readContext(MessageJson.write(context));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'reasoning_content':''",
        "'reasoning':'hm'",
        "'reasoning_details':[{'format':'google-gemini-v1','signature':'s','index':0,'id':null}]",
        "'extra_content':{'google':{'thought_signature':'s'}}"
      })
  void reasoningGoesBackUnderItsOwnNameToItsOwnModelOnly(String member) throws IOException {
    HttpTransport transport = gateway.transport(Dialect.CHAT);
    String id = "call_with-meaning|" + "x".repeat(60);
    Context first = ask(List.of());
    Context next =
        stored(
            ask(
                first
                    .plus(gateway.play(chatCall(id, member + ",")).run(transport).messages())
                    .messages()));
    String calls =
        "'role':'assistant','content':null,'tool_calls':[{'id':'%s','type':'function','function':{'name':'alarms','arguments':'{}'}}]";

    gateway.run(transport, MODEL, next);
    gateway.run(transport, new Model("acme", "other"), next);

    assertThat(gateway.requests.subList(1, 4))
        .extracting(request -> request.json().at("/messages/2"))
        .containsExactly(
            json("{" + member + "," + calls.replace("%s", id) + "}"),
            json("{" + member + "," + calls.replace("%s", id) + "}"),
            json("{" + calls.replace("%s", "call00000") + "}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CHAT | openai-completions | {'model':'m','tools':[{'type':'function','function':{'name':'t','parameters':{'type':'object','properties':{}}}}],'messages':[{'role':'system','content':'S'},{'role':'user','content':'a\\nb'},{'role':'assistant','content':null,'tool_calls':[{'id':'call00000','type':'function','function':{'name':'t','arguments':'{}'}}]},{'role':'tool','tool_call_id':'call00000','content':'{\\'error\\':\\'NO\\'}'}]}
          ANTHROPIC | anthropic-messages | {'model':'m','max_tokens':16000,'system':[{'type':'text','text':'S','cache_control':{'type':'ephemeral'}}],'tools':[{'name':'t','input_schema':{'type':'object','properties':{}}}],'messages':[{'role':'user','content':[{'type':'text','text':'a\\nb'}]},{'role':'assistant','content':[{'type':'tool_use','id':'call00000','name':'t','input':{}}]},{'role':'user','content':[{'type':'tool_result','tool_use_id':'call00000','content':'NO','is_error':true,'cache_control':{'type':'ephemeral'}}]}]}
          RESPONSES | openai-responses | {'model':'m','store':false,'tools':[{'type':'function','strict':false,'name':'t','parameters':{'type':'object','properties':{}}}],'input':[{'type':'message','role':'system','content':'S'},{'type':'message','role':'user','content':'a\\nb'},{'type':'function_call','call_id':'call00000','name':'t','arguments':'{}'},{'type':'function_call_output','call_id':'call00000','output':'{\\'error\\':\\'NO\\'}'}]}
          """)
  void wholeRequest(Dialect dialect, String api, String expected) throws IOException {
    String stored =
        "{'systemPrompt':'S','tools':[{'name':'t'}],'messages':[{'role':'user','content':[{'type':'text','text':'a'},{'type':'text','text':'b'}]},"
            + "{'role':'assistant','content':[{'type':'toolCall','id':'x|y','name':'t'}]},{'role':'toolResult','toolCallId':'x|y','isError':true,'content':'NO'}]}";

    InvocationResult result =
        gateway.run(
            gateway.transport(dialect), MODEL, MessageJson.readContext(stored.replace('\'', '"')));

    assertThat(gateway.last().json()).isEqualTo(json(expected));
    assertThat(((AssistantMessage) result.messages().get(0)).member("api")).hasValue(api);
  }

  @ParameterizedTest
  @ValueSource(strings = {"'format':'anthropic-claude-v1'", "'format':'unknown'", "'index':0"})
  void openRoutersSignatureOfClaudeStaysInItsTurn(String member) {
    HttpTransport transport = gateway.transport(Dialect.CHAT);
    gateway.play(chatCall("a", "'reasoning_details':[{'signature':'s'," + member + "}],"));

    gateway.run(
        transport, MODEL, ask(ask(List.of()).plus(gateway.run(transport).messages()).messages()));

    assertThat(gateway.requests)
        .extracting(request -> request.text().contains("signature"))
        .containsExactly(false, true, false);
  }

  @Test
  void oneInvocationMayFallBackOnAnotherApiOrModel() {
    HttpTransport first = gateway.transport(Dialect.CHAT);
    CompletionTransport fallingBack =
        (model, context, signal) ->
            first
                .complete(model, context, signal)
                .thenCompose(reply -> first.complete(new Model("acme", "other"), context, signal))
                .thenCompose(reply ->
                    gateway
                        .transport(Dialect.ANTHROPIC)
                        .complete(new Model("acme", "other"), context, signal));

    assertThat(gateway.run(fallingBack).text()).isEqualTo("Done.");
    assertThat(gateway.requests)
        .extracting(
            request -> request.json().get("model").asText() + " " + request.json().has("system"))
        .containsExactly("m false", "other false", "other true");
  }

  @Test
  void schemaFromAnUnorderedMapIsTheSameInEveryProcess() {
    assertThat(
            ToolDefinition.of("t", "", Map.of("d", 1, "b", 1, "e", 1, "a", 1, "c", 1))
                .parameters()
                .keySet())
        .containsExactly("a", "b", "c", "d", "e");
  }

  @Test
  void deepSeekGetsReasoningOnRepliesThatItDidNotGive() {
    gateway.policy =
        request ->
            request.json().findParents("tool_calls").stream()
                    .allMatch(reply -> reply.has("reasoning_content"))
                ? null
                : new MockGateway.Response(
                    400,
                    "{'error':{'message':'The reasoning_content in the thinking mode must be passed back.'}}");
    Conversation chat = new Conversation(gateway.transport(Dialect.CHAT));
    ToolCall foreign = ToolCall.of("a", "alarms", Map.of());
    chat.add(UserMessage.of("Old"), AssistantMessage.of(StopReason.TOOL_USE, List.of(foreign)));
    gateway.play(chat("stop", "'reasoning_content':'hm','content':'Hi'"));

    assertThat(List.of(chat.ask("Q").text(), chat.ask("Next").text()))
        .containsExactly("Hi", "Done.");
    assertThat(gateway.requests).as("one refusal, and then it is known").hasSize(3);
    assertThat(gateway.last().json().findValuesAsText("reasoning_content"))
        .containsExactly("", "", "hm");
  }

  @Test
  void signatureOnACallGoesBack() throws IOException {
    gateway
        .play(
            chat(
                "stop",
                "'tool_calls':[{'id':'a','function':{'name':'alarms'},'extra_content':{'google':1}}]"))
        .run(gateway.transport(Dialect.CHAT));

    assertThat(gateway.last().json().at("/messages/2/tool_calls/0/extra_content"))
        .isEqualTo(json("{'google':1}"));
  }

  @Test
  void claudesBlocksGoBackInOrderAndErrorsAreFlagged() throws IOException {
    String blocks =
        "{'type':'thinking','thinking':'','signature':'s1'},{'type':'text','text':'One'},{'type':'tool_use','id':'a','name':'alarms','input':{'x':0.10}},"
            + "{'type':'redacted_thinking','data':'d'},{'type':'thinking','thinking':'unsigned'},{'type':'text','text':'Two'},{'type':'tool_use','id':'b','name':'alarms','input':{}}";
    gateway.play(claude("tool_use", blocks));

    new FactCodeRunner(
            (call, signal) -> completedFuture(Map.of(call.id().equals("a") ? "ok" : "error", "X")))
        .run(
            FactCodeLlm.builder(MODEL, ask(List.of()), gateway.transport(Dialect.ANTHROPIC))
                .build());

    assertThat(gateway.last().json().at("/messages/1/content")).isEqualTo(json("[" + blocks + "]"));
    assertThat(gateway.last().text()).contains("0.10");
    assertThat(Rules.withoutMarks(gateway.last().json()).at("/messages/2/content/1"))
        .isEqualTo(json("{'type':'tool_result','tool_use_id':'b','content':'X','is_error':true}"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void claudesSignatureGoesBackOnlyAfterTheHistoryItWasGiven(boolean anthropic) {
    HttpTransport transport = gateway.transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT);
    Context first = ask(List.of(UserMessage.of("Old"), AssistantMessage.of("Older")));
    List<Message> added =
        gateway
            .play(anthropic ? CLAUDES_CALL : LITELLMS_CALL)
            .run(transport, MODEL, first)
            .messages();
    Context midRound = stored(first.plus(added.subList(0, 2)));

    Stream.of(midRound, midRound.trimmedTo(0), ask(first.plus(added).messages()))
        .forEach(context ->
            assertThat(gateway.run(transport, MODEL, context).text()).isEqualTo("Done."));
    gateway.run(transport, new Model("acme", "other"), midRound);
    gateway.run(gateway.transport(anthropic ? Dialect.CHAT : Dialect.ANTHROPIC), MODEL, midRound);

    assertThat(gateway.requests)
        .extracting(request -> request.text().contains("signature"))
        .containsExactly(false, true, true, false, false, false, false);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void signatureSurvivesAPauseWhileTheTrimmedHistoryFits(boolean anthropic) {
    HttpTransport transport = gateway.transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT);
    List<Message> earlier = new ArrayList<>();
    for (int i = 0; MessageJson.size(ask(earlier), 4000) <= 4000; i++) {
      earlier.addAll(List.of(UserMessage.of("Q" + i), AssistantMessage.of("A")));
    }
    Context store = ask(earlier);
    gateway.play(anthropic ? CLAUDES_CALL : LITELLMS_CALL);
    InvocationResult paused =
        gateway
            .runner()
            .pausingBefore(call -> true)
            .run(FactCodeLlm.builder(MODEL, store.trimmedTo(4000), transport).build());
    Message result =
        ToolResultMessage.of(paused.pendingCalls().get(0), Map.of("log", "x".repeat(100)));

    Context resumed = stored(store.plus(paused.messages()).plus(List.of(result))).trimmedTo(4000);

    assertThat(gateway.run(transport, MODEL, resumed).text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).contains("signature").doesNotContain("\"Q0\"");

    Message large = ToolResultMessage.success(paused.pendingCalls().get(0), "x".repeat(2500));
    Context outgrown = store.plus(paused.messages()).plus(List.of(large)).trimmedTo(4000);

    assertThat(MessageJson.size(outgrown, 4000)).isLessThanOrEqualTo(4000);
    assertThat(gateway.run(transport, MODEL, outgrown).text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).doesNotContain("signature");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          true  | ,'thinkingSignature':'c2ln'                 | "signature":"c2ln"
          true  | ,'thinkingSignature':'c2ln','redacted':true | "data":"c2ln"
          false | ``                                          | "reasoning_content":"hm"
          false | ``                                          | "extra_content":{"google":1}
          """)
  void roundStoredWithoutTheApisNameContinues(
      boolean anthropic, String signature, String expected) {
    String json =
        "{'messages':[{'role':'user','content':'Q'},{'role':'assistant','stopReason':'toolUse','provider':'acme','model':'m','content':["
            + ("{'type':'thinking','thinking':'hm'" + signature + "},")
            + "{'type':'toolCall','id':'a1b2c3d4e','name':'alarms','extraFields':'{\\'extra_content\\':{\\'google\\':1}}'}]},"
            + "{'role':'toolResult','toolCallId':'a1b2c3d4e','content':'{}'}]}";

    InvocationResult result =
        gateway.run(
            gateway.transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT),
            MODEL,
            MessageJson.readContext(json.replace('\'', '"')));

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).contains(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void schemaGoesOverExactlyAndAnUnusualNameComesBack(boolean anthropic) {
    String schema =
        "{\"type\":\"object\",\"properties\":{\"z\":{\"$ref\":\"#/$defs/n\"},\"a\":{\"default\":null}},\"$defs\":{\"n\":{\"multipleOf\":0.010}}}";
    String name = "plant/alarms." + "x".repeat(60);
    Context context =
        Context.builder()
            .tools(List.of(ToolDefinition.of(name, "", MessageJson.readObject(schema))))
            .message(UserMessage.of("Q"))
            .build();
    gateway.play(
        (anthropic ? CLAUDES_CALL : LITELLMS_CALL)
            .replace(
                "alarms",
                "plant_alarms_" + "x".repeat(42) + "_" + Integer.toHexString(name.hashCode())));

    assertThat(
            gateway
                .run(
                    gateway.transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT), MODEL, context)
                .text())
        .isEqualTo("Done.");
    assertThat(gateway.ran).extracting(ToolCall::name).containsExactly(name);
    assertThat(gateway.last().text()).contains(schema);
  }

  @ParameterizedTest
  @CsvSource({"true,6,3", "false,6,3", "false,2,1"})
  void modelThatWouldCallToolsForEverAnswers(boolean anthropic, int maxModelCalls, int toolRuns) {
    gateway.policy =
        request ->
            request.json().get("tool_choice").toString().contains("none")
                ? null
                : new MockGateway.Response(
                    200,
                    anthropic
                        ? CLAUDES_CALL.replace("t1", "t" + gateway.ran.size())
                        : LITELLMS_CALL);
    HttpTransport transport =
        gateway
            .transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT)
            .withOption("tool_choice", "required");

    InvocationResult result =
        gateway
            .runner()
            .run(
                FactCodeLlm.builder(MODEL, ask(List.of()), transport)
                    .limits(Limits.defaults().withMaxModelCalls(maxModelCalls))
                    .build());

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(gateway.ran).hasSize(toolRuns);
    assertThat(gateway.last().json().get("tools")).hasSize(1);
  }
}
