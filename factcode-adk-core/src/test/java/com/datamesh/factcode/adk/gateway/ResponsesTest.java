package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.Dialect.output;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.gateway.MockGateway.Response;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What is particular to OpenAI's Responses API. */
class ResponsesTest {

  private static final String REASONING =
      "{'type':'reasoning','id':'rs_1','summary':[{'type':'summary_text','text':'s'}],'encrypted_content':'secret'}";
  private static final String CALL =
      "{'type':'function_call','call_id':'a','name':'alarms','arguments':'{}'}";

  @AutoClose private final MockGateway gateway = new MockGateway();
  private final HttpTransport transport = gateway.transport(Dialect.RESPONSES);
  private final Conversation chat = new Conversation(transport);

  private static String message(String phase, String text) {
    return "{'type':'message','id':'msg_1','phase':'%s','content':[{'type':'output_text','text':'%s'}]}"
        .formatted(phase, text);
  }

  private InvocationResult pauseAndDeny(String reply) {
    gateway.play(reply);
    chat.add(UserMessage.of("Q"));
    InvocationResult paused = chat.run(new FactCodeRunner(chat.tools).pausingBefore(call -> true));
    chat.add(ToolResultMessage.error(paused.pendingCalls().get(0), "DENIED"));
    return paused;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "store",
        "Background",
        "previous_response_id",
        "conversation",
        "input",
        "instructions",
        "prompt"
      })
  void noOptionMakesTheProviderKeepState(String name) {
    assertThatIllegalArgumentException().isThrownBy(() -> transport.withOption(name, true));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          completed   |                   | TEXT                                       | Hi
          completed   |                   | COMMENTARY,TEXT                            | Hi
          completed   |                   | COMMENTARY                                 | EMPTY_RESPONSE
          completed   |                   | {'type':'message','content':[{'type':'refusal','refusal':'No'}]} | No
          completed   |                   | {'type':'image_generation_call'},TEXT      | REJECTED
          completed   |                   | {'type':'function_call','name':'alarms','status':'incomplete'} | OUTPUT_TRUNCATED
          incomplete  | max_output_tokens | TEXT                                       | Hi
          incomplete  | max_output_tokens | COMMENTARY                                 | OUTPUT_TRUNCATED
          incomplete  | content_filter    | TEXT                                       | CONTENT_FILTERED
          incomplete  |                   | TEXT                                       | UNAVAILABLE
          queued      |                   | ``                                         | UNAVAILABLE
          in_progress |                   | TEXT                                       | UNAVAILABLE
          cancelled   |                   | TEXT                                       | UNAVAILABLE
          failed      |                   | TEXT                                       | UNAVAILABLE
          """)
  void statusAndItemsDecideTheOutcome(String status, String reason, String items, String expected) {
    String details = reason == null ? "null" : "{'reason':'" + reason + "'}";
    String output =
        items
            .replace("COMMENTARY", message("commentary", "Wait"))
            .replace("TEXT", message("final_answer", "Hi"));
    gateway.play(
        Dialect.billed(
            7,
            "{'status':'%s','incomplete_details':%s,'output':[%s]}"
                .formatted(status, details, output)));

    InvocationResult result = gateway.run(transport.withRetries(0));

    assertThat(
            result
                .transportFailure()
                .map(Enum::name)
                .or(() -> result.error().map(Enum::name))
                .orElseGet(result::text))
        .isEqualTo(expected);
    assertThat(result.usage().total()).isEqualTo(7);
    assertThat(gateway.ran).isEmpty();
  }

  @Test
  void failedResponseThatWasBilledCountsAndIsNotRetried() {
    gateway.play(Dialect.billed(7, "{'status':'failed','error':{'code':'server_error'}}"));

    assertThat(gateway.run(transport).usage().total()).isEqualTo(7);
    assertThat(gateway.requests).hasSize(1);
  }

  @Test
  void cachedTokensAreCountedApart() {
    String usage =
        "{'usage':{'input_tokens':100,'output_tokens':9,'input_tokens_details':{'cached_tokens':60,'cache_write_tokens':30}},";

    assertThat(
            gateway
                .play(usage + Dialect.RESPONSES.answer("Hi").substring(1))
                .run(transport)
                .usage())
        .isEqualTo(new Usage(10, 9, 60, 30));
  }

  @Test
  void itemsGoBackInOrderAfterStorageAndReasoningOnlyWithinItsTurn() throws IOException {
    InvocationResult paused =
        pauseAndDeny(
            output(String.join(",", REASONING, message("commentary", "Wait"), CALL, REASONING)));
    gateway.play(output(message("final_answer", "Hi")));
    chat.run(new FactCodeRunner(chat.tools));

    String commentary =
        "{'type':'message','role':'assistant','phase':'commentary','content':'Wait'}";
    assertThat(paused.text()).isEmpty();
    assertThat(List.of(2, 3, 4))
        .map(gateway.last().messages()::get)
        .containsExactlyElementsOf(
            MockGateway.JSON.readTree(
                List.of(REASONING, commentary, CALL).toString().replace('\'', '"')));
    assertThat(gateway.last().messages()).hasSize(6);

    chat.ask("Next");
    assertThat(gateway.last().text())
        .contains("commentary", "final_answer")
        .doesNotContain("secret");
  }

  @Test
  void anotherModelGetsNoReasoningAndNoCommentary() {
    pauseAndDeny(output(String.join(",", REASONING, message("commentary", "Wait"), CALL)));
    chat.model = new Model("acme", "other");

    assertThat(chat.run(new FactCodeRunner(chat.tools)).text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).doesNotContain("secret", "Wait");
  }

  @Test
  void plainReasoningGoesBackAndAnItemWithoutContentDoesNot() {
    String plain =
        "{'type':'reasoning','id':'p','content':[{'type':'reasoning_text','text':'Plain'}],'encrypted_content':''}";

    gateway
        .play(output(plain + ",{'type':'reasoning','id':'rs_stored','summary':[]}," + CALL))
        .run(transport);

    assertThat(gateway.last().text())
        .contains("Plain")
        .doesNotContain("rs_stored", "encrypted_content");
  }

  @Test
  void reasoningThatCannotBeVerifiedIsRefusedOnlyOnce() {
    pauseAndDeny(output(REASONING + "," + CALL));
    gateway.policy =
        request ->
            request.text().contains("secret")
                ? new Response(
                    400,
                    "{'error':{'message':'The encrypted content gAAA could not be verified.'}}")
                : null;
    gateway.requests.clear();
    gateway.play(Dialect.RESPONSES.calls("alarms"));

    InvocationResult resumed = chat.run(new FactCodeRunner(chat.tools));

    assertThat(List.of(resumed.text(), resumed.modelCalls())).containsExactly("Done.", 2);
    assertThat(gateway.requests).hasSize(3);
    assertThat(gateway.last().text()).as("the new reasoning").contains("encrypted_content");
    assertThat(chat.ask("Next").text()).isEqualTo("Done.");
  }

  @Test
  void conversationMovesBetweenTheApisAtAnyQuestion() {
    for (Dialect from : Dialect.values()) {
      for (Dialect to : Dialect.values()) {
        for (Dialect api : List.of(from, to)) {
          chat.transport = gateway.transport(api);
          gateway.play(api.calls("alarms", "alarms"));
          assertThat(chat.ask("Alarms?").text()).isEqualTo("Done.");
        }
      }
    }
    assertThat(gateway.last().text().split("WO-1", -1)).hasSize(2 * 18 + 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'summary':[{'type':'summary_text','text':'s'}]",
        "'summary':[],'content':[{'type':'reasoning_text','text':'t'}]"
      })
  void claudesItemGoesBackWholeAndOnlyWithinItsTurn(String text) throws IOException {
    String item =
        "{'type':'reasoning','id':'rs_1',"
            + text
            + ",'signature':'secret','format':'anthropic-claude-v1'";
    pauseAndDeny(output(item + ",'encrypted_content':null}," + CALL));

    chat.run(new FactCodeRunner(chat.tools));
    assertThat(gateway.last().messages().get(2))
        .isEqualTo(MockGateway.JSON.readTree(item.replace('\'', '"') + "}"));

    assertThat(chat.ask("Next").text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).doesNotContain("rs_1");
  }

  @Test
  void claudesItemIsLeftOutOnceTheHistoryBeforeItHasChanged() {
    pauseAndDeny(
        output("{'type':'reasoning','id':'rs_1','summary':[],'signature':'secret'}," + CALL));
    chat.store.set(0, MessageJson.write(UserMessage.of("Another question")));

    assertThat(chat.run(new FactCodeRunner(chat.tools)).text()).isEqualTo("Done.");
    assertThat(gateway.last().text()).doesNotContain("rs_1");
  }

  @Test
  void itemThatWasStoredWithoutItsSignatureIsRefusedOnlyOnce() {
    pauseAndDeny(
        output(
            "{'type':'reasoning','id':'rs_old','content':[{'type':'reasoning_text','text':'t'}]},"
                + CALL));
    gateway.policy =
        request ->
            request.text().contains("rs_old")
                ? new Response(
                    400, "{'error':{'message':'Invalid `signature` in `thinking` block'}}")
                : null;
    gateway.requests.clear();

    assertThat(chat.ask("Next").text()).isEqualTo("Done.");
    assertThat(chat.ask("And then?").text()).isEqualTo("Done.");
    assertThat(gateway.requests).hasSize(3);
  }
}
