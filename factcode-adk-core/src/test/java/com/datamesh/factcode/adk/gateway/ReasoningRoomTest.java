package com.datamesh.factcode.adk.gateway;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Reasoning that is never sent again takes no room in a trimmed history. */
class ReasoningRoomTest {
  private static final int MAX_BYTES = 32_000;
  private static final String LONG = "r".repeat(3000);
  private static final String ANSWER = "a".repeat(600);
  private static final Pattern QUESTION = Pattern.compile("Question (\\d+)");

  /** An answer with reasoning, in each form that providers send. */
  enum Form {
    SIGNED(
        Dialect.ANTHROPIC,
        MockGateway.claude(
            "end_turn",
            "{'type':'thinking','thinking':'','signature':'LONG'},{'type':'text','text':'ANSWER'}")),
    ENCRYPTED(
        Dialect.RESPONSES,
        Dialect.output(
            "{'type':'reasoning','id':'r','encrypted_content':'LONG'},{'type':'message','content':'ANSWER'}")),
    SIGNED_ITEM(
        Dialect.RESPONSES,
        Dialect.output(
            "{'type':'reasoning','id':'r','signature':'s','content':[{'text':'LONG'}]},{'type':'message','content':'ANSWER'}")),
    SIGNED_BEHIND_GATEWAY(
        Dialect.CHAT,
        MockGateway.chat(
            "stop",
            "'reasoning_content':'hm','thinking_blocks':[{'signature':'LONG'}],'content':'ANSWER'")),
    IN_TEXT(Dialect.CHAT, MockGateway.chat("stop", "'content':'<think>LONG</think>ANSWER'")),
    KEPT_PLAIN(
        Dialect.CHAT, MockGateway.chat("stop", "'reasoning_content':'LONG','content':'ANSWER'")),
    KEPT_GEMINI(
        Dialect.CHAT,
        MockGateway.chat("stop", "'extra_content':{'google':'LONG'},'content':'ANSWER'")),
    KEPT_ITEM(
        Dialect.RESPONSES,
        Dialect.output(
            "{'type':'reasoning','id':'r','content':[{'text':'LONG'}]},{'type':'message','content':'ANSWER'}")),
    KEPT_PREAMBLE(
        Dialect.RESPONSES,
        Dialect.output(
            "{'type':'message','phase':'commentary','content':'LONG'},{'type':'message','content':'ANSWER'}"));

    final Dialect api;
    final String reply;

    Form(Dialect api, String reply) {
      this.api = api;
      this.reply = reply.replace("LONG", LONG).replace("ANSWER", ANSWER);
    }
  }

  @AutoClose private final MockGateway gateway = new MockGateway();

  /** Returns the number of the first question in each request. */
  private List<Integer> converse(Conversation chat, String reply, int questions) {
    gateway.always(200, reply).requests.clear();
    IntStream.range(0, questions)
        .forEach(i -> assertThat(chat.ask("Question " + i).text()).isEqualTo(ANSWER));
    return gateway.requests.stream()
        .map(request ->
            Integer.valueOf(
                QUESTION.matcher(request.text()).results().findFirst().orElseThrow().group(1)))
        .toList();
  }

  private Conversation conversation(Dialect api) {
    Conversation chat = new Conversation(gateway.transport(api));
    chat.maxBytes = MAX_BYTES;
    return chat;
  }

  private static double meanQuestionsOnceFull(List<Integer> firstQuestions) {
    return IntStream.range(50, firstQuestions.size())
        .map(i -> i - firstQuestions.get(i))
        .average()
        .orElseThrow();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "KEPT.*")
  void modelRemembersAlmostAsManyQuestionsAsWithoutReasoning(Form form) {
    Conversation chat = conversation(form.api);

    List<Integer> with = converse(chat, form.reply, 150);
    List<Integer> without = converse(conversation(form.api), form.reply.replace(LONG, "r"), 150);

    assertThat(meanQuestionsOnceFull(with)).isGreaterThan(0.9 * meanQuestionsOnceFull(without));
    assertThat(chat.store).filteredOn(json -> json.contains(LONG)).hasSize(150);
  }

  @ParameterizedTest
  @EnumSource
  void trimmingChangesNothingThatIsSentOfTheTurnsItKeeps(Form form) {
    Conversation chat = conversation(form.api);
    gateway.play(form.api.calls("alarms"), form.api.answer("Fine."));
    chat.ask("With a call");
    var _ = converse(chat, form.reply, 3);
    chat.add(UserMessage.of("Next"));
    Context all = chat.load();
    Context trimmed = all.trimmedTo((int) MessageJson.size(all, Integer.MAX_VALUE) - 1);
    int dropped = all.messages().size() - trimmed.messages().size();

    gateway.run(
        chat.transport,
        chat.model,
        all.withMessages(all.messages().subList(dropped, all.messages().size())));
    String untrimmed = gateway.last().text();
    gateway.run(chat.transport, chat.model, trimmed);

    assertThat(gateway.last().text()).isEqualTo(untrimmed);
    assertThat(MessageJson.write(trimmed).contains(LONG)).isEqualTo(form.name().startsWith("KEPT"));
    assertThat(all.trimmedTo(Context.MAX_BYTES)).isEqualTo(all);
  }

  @ParameterizedTest
  @EnumSource
  void reasoningOfTheCurrentTurnSurvivesAPauseInAFullConversation(Dialect api) {
    Conversation chat = conversation(api);
    chat.maxBytes = 3000;
    for (int i = 0; i < 10; i++) {
      gateway.play(api.calls("alarms"));
      chat.add(UserMessage.of("Question " + i));
      chat.run(new FactCodeRunner(chat.tools).pausingBefore(call -> true));
      int before = gateway.last().messages().size();
      chat.run(new FactCodeRunner(chat.tools).resuming(call -> true));

      boolean cutDuringThePause = gateway.last().messages().size() <= before;
      assertThat(cutDuringThePause || gateway.last().text().contains("\"sig")).isTrue();
    }
  }

  @Test
  void hostsOwnTransportGetsAllItsReasoning() {
    AssistantMessage reply =
        AssistantMessage.of(
                StopReason.STOP,
                List.of(
                    Block.Thinking.of("").with("thinkingSignature", LONG), Block.Text.of(ANSWER)))
            .with("api", "anthropic-messages");
    List<Context> seen = new ArrayList<>();
    Conversation chat =
        new Conversation((model, context, signal) -> {
          seen.add(context);
          return completedFuture(reply);
        });
    chat.maxBytes = MAX_BYTES;

    IntStream.range(0, 20).forEach(i -> chat.ask("Question " + i));

    assertThat(seen.get(19).messages())
        .filteredOn(AssistantMessage.class::isInstance)
        .hasSizeBetween(4, 9)
        .allMatch(kept -> kept.content().equals(reply.content()));
  }

  /** Such a host never loads enough to fill the request, and must not lose its prompt cache. */
  @Test
  void firstMessageMovesInLargeStepsIfTheHostLoadsByStoredSize() {
    Conversation chat = conversation(Dialect.ANTHROPIC);
    chat.loadedBytes = MAX_BYTES;

    List<Integer> firstQuestions = converse(chat, Form.SIGNED.reply, 100);

    assertThat(firstQuestions).isSorted();
    assertThat(Set.copyOf(firstQuestions)).hasSizeLessThan(26);
  }
}
