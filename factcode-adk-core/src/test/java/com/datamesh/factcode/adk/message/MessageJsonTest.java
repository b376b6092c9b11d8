package com.datamesh.factcode.adk.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageJsonTest {

  private static final String FORMAT_1 =
      """
      {"systemPrompt":"s","x":null,"tools":[{"name":"t","description":"d","parameters":{"type":"object"},"strict":true}],"messages":[\
      {"role":"user","content":"泵 🔧 \\ud83d \\u0000\\n","timestamp":1763689202277},\
      {"role":"assistant","stopReason":"toolUse","usage":{"input":9,"output":4,"cacheRead":1,"cost":{"total":0.10}},"content":[\
      {"type":"thinking","thinking":"hm","thinkingSignature":"sig"},{"type":"text","text":"a"},{"type":"image","data":"AA=="},\
      {"type":"toolCall","id":"c","name":"t","arguments":{"n":null,"big":123456789012345678901234567890,"l":[]}}]},\
      {"role":"toolResult","toolCallId":"c","toolName":"t","isError":true,"details":{},"content":[{"type":"text","text":"NO"}]}]}\
      """;

  @Test
  void format1IsReadAndWrittenBackToTheLetter() {
    Context context = MessageJson.readContext(FORMAT_1);

    assertThat(MessageJson.write(context)).isEqualTo(FORMAT_1);
    assertThat(context.systemPrompt()).isEqualTo("s");
    assertThat(context.tools())
        .singleElement()
        .matches(tool ->
            tool.description().equals("d") && tool.parameters().equals(Map.of("type", "object")));
    AssistantMessage reply = (AssistantMessage) context.messages().get(1);
    assertThat(reply.usage()).hasValue(new Usage(9, 4, 1, 0));
    assertThat(reply.text()).isEqualTo("a");
    Block.Thinking thinking = (Block.Thinking) reply.content().get(0);
    assertThat(thinking.thinking()).isEqualTo("hm");
    assertThat(thinking.member("thinkingSignature")).hasValue("sig");
    assertThat(((ToolResultMessage) context.messages().get(2)).isError()).isTrue();
  }

  @Test
  void jsonAsPeopleSaveItReadsTheSame() {
    String typed = "\uFEFF// notes\r\n" + FORMAT_1.replace("]}]}", "]},\r\n],\r\n}\r\n");

    assertThat(MessageJson.readContext(typed))
        .isEqualTo(MessageJson.readContext(FORMAT_1))
        .hasSameHashCodeAs(MessageJson.readContext(FORMAT_1));
    assertThatIllegalArgumentException().isThrownBy(() -> MessageJson.readObject("{\"a\":1,}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"messages": secret}                                          | Malformed JSON at line 1, column
          {"messages":[]} secret                                        | Malformed JSON
          {"messages":[],"secret":1,"secret":2}                         | Repeated member
          ["secret"]                                                    | must be a JSON object
          {"mesages":[]}                                                | "messages" must be an array
          {"messages":"secret"}                                         | "messages" must be an array
          {"messages":[{"role":"user"},{"role":"secret"}]}              | messages[1]: "role" must be
          {"messages":[{"role":"user","content":[{"type":"text"}]}]}    | messages[0]: content[0]: "text" must be a string
          {"messages":[{"role":"assistant","stopReason":"secret"}]}     | "stopReason" must be
          {"messages":[{"role":"assistant","usage":{"input":1.5}}]}     | "input" must be a whole number
          {"messages":[{"role":"assistant","usage":{"input":"secret"}}]}| "input" must be a whole number
          {"messages":[{"role":"assistant","usage":{"output":-1}}]}     | negative
          {"messages":[{"role":"toolResult","isError":"secret"}]}       | "isError" must be true or false
          {"messages":[],"tools":[{"name":"t","parameters":"secret"}]}  | tools[0]: "parameters" must be a JSON object
          """)
  void badInputNamesItsPlaceAndQuotesNothing(String json, String cause) {
    assertThatThrownBy(() -> MessageJson.readContext(json))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }

  @Test
  void valuesNestTo128LevelsAndNoFurther() {
    String deepest = "{\"a\":".repeat(127) + "[]" + "}".repeat(127);
    ToolCall call = ToolCall.of("c", "t", MessageJson.readObject(deepest));
    Message message = AssistantMessage.of(StopReason.TOOL_USE, List.of(call));
    Context context = Context.builder().message(message).build();

    assertThat(MessageJson.readContext(MessageJson.write(context))).isEqualTo(context);
    assertThat(MessageJson.readMessage(MessageJson.write(message))).isEqualTo(message);
    Stream.<Runnable>of(
            () -> ToolCall.of("c", "t", Map.of("a", call.arguments())),
            () -> MessageJson.readMessage(MessageJson.write(message).replace("[]", "[[]]")),
            () -> MessageJson.readMessage("{\"a\":" + "[".repeat(200) + "]".repeat(200) + "}"),
            () -> MessageJson.readMessage("[".repeat(100_000)))
        .forEach(deeper ->
            assertThatIllegalArgumentException()
                .isThrownBy(deeper::run)
                .withMessageContaining("nested"));
  }

  @Test
  void valuesAreCopiedIntoTheFormThatReadingGives() {
    List<Object> values =
        new ArrayList<>(
            List.of(
                5L,
                1L << 40,
                1.5,
                new BigDecimal("7"),
                BigInteger.TEN.pow(30),
                StopReason.STOP,
                Set.of('c')));
    ToolCall call = ToolCall.of("c", "t", Map.of("values", values));
    values.clear();

    assertThat(call.arguments().get("values"))
        .isEqualTo(
            List.of(
                5,
                1L << 40,
                new BigDecimal("1.5"),
                7,
                BigInteger.TEN.pow(30),
                "STOP",
                List.of("c")));
    assertThatThrownBy(((List<?>) call.arguments().get("values"))::clear)
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(call.arguments()::clear).isInstanceOf(UnsupportedOperationException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> call.with("type", "text"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> AssistantMessage.of("a").with("role", "user"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          { "error": "FORBIDDEN" }        | true
          {"err\\u006fr":"FORBIDDEN"}      | true
          { "error": "E42", "pump": 7 }   | false
          { "error": {"code": 1} }        | false
          """)
  void resultIsAnErrorHoweverItsJsonIsWritten(String json, boolean isError) {
    ToolResultMessage result =
        ToolResultMessage.ofJson(ToolCall.of("c", "t", Map.of()), "\n" + json);

    assertThat(result.errorCode()).isEqualTo(isError ? Optional.of("FORBIDDEN") : Optional.empty());
  }

  @Test
  void halfAPairInAMembersNameIsRead() {
    assertThat(MessageJson.readObject("{\"\\uD83D\":\"\\\\ud83d\"}"))
        .isEqualTo(Map.of("\ud83d", "\\ud83d"));
  }

  @Test
  void everyCharacterMeasuresAsWritten() {
    for (int c = 0; c <= 0x800; c++) {
      for (String text : List.of(Character.toString(c), Character.toString(c).repeat(41))) {
        UserMessage message = UserMessage.of(text);
        assertThat(MessageJson.size(message, 1000))
            .isEqualTo(MessageJson.write(message).getBytes(UTF_8).length);
      }
    }
  }

  @Test
  void tokenCountMayBeWrittenAsADecimal() {
    Message reply = MessageJson.readMessage("{\"role\":\"assistant\",\"usage\":{\"input\":9.0}}");
    assertThat(((AssistantMessage) reply).usage()).hasValue(new Usage(9, 0, 0, 0));
  }

  @Test
  void toStringShowsNoContentAndEqualityFollowsTheJson() {
    UserMessage message = UserMessage.of("secret");
    Context context = Context.builder().message(message).build();

    assertThat(message)
        .hasToString("UserMessage[34 bytes]")
        .isNotEqualTo(UserMessage.of("other"))
        .hasSameHashCodeAs(UserMessage.of("secret"))
        .doesNotHaveSameHashCodeAs(UserMessage.of("other"));
    assertThat(context)
        .hasToString("Context[1 messages, 0 tools]")
        .isNotEqualTo(Context.builder().build())
        .isNotEqualTo(Context.builder().systemPrompt("s").message(message).build());
  }

  @Test
  void trimmingDropsTheOldestWholeTurns() {
    ToolCall call = ToolCall.of("c", "t", Map.of());
    List<Message> messages =
        List.of(
            AssistantMessage.of("greeting"),
            UserMessage.of("one"),
            AssistantMessage.of(StopReason.TOOL_USE, List.of(call)),
            ToolResultMessage.success(call, "泵"),
            UserMessage.of("two"),
            AssistantMessage.of("answer"));
    IntFunction<Context> from =
        start ->
            Context.builder()
                .systemPrompt("s")
                .tools(List.of(ToolDefinition.of("t", "", Map.of())))
                .messages(messages.subList(start, 6))
                .build();
    Function<Context, Integer> size = context -> MessageJson.write(context).getBytes(UTF_8).length;
    Context whole = from.apply(0);

    assertThat(whole.trimmedTo(size.apply(whole))).isEqualTo(whole);
    assertThat(whole.trimmedTo(size.apply(whole) - 1)).isEqualTo(from.apply(4));
    assertThat(whole.trimmedTo(0)).isEqualTo(from.apply(4));
    assertThatIllegalArgumentException().isThrownBy(() -> whole.trimmedTo(-1));
  }
}
