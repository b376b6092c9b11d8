package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.assistant.ConversationException.Code;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.agents.CallbackContext;
import com.google.adk.models.LlmResponse;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.plugins.Plugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import com.google.genai.types.Content;
import com.google.genai.types.Part;
import com.zaxxer.hikari.HikariDataSource;
import io.reactivex.rxjava3.core.Maybe;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** The builder's options and the checks of input, which do not depend on the database. */
class AssistantOptionsTest extends AssistantTestBase {

  @Override
  String getJdbcUrl() {
    return "jdbc:h2:mem:assistant-options;DB_CLOSE_DELAY=-1";
  }

  @Test
  void refusesInvalidInputWithoutQuery() {
    for (String invalid : Arrays.asList(null, "", " ", "x".repeat(256), "a\0", "a\uD83D")) {
      assertRefused(Code.INVALID_INPUT, () -> first.assistant.getConversation(invalid, "c1"));
      assertRefused(Code.INVALID_INPUT, () -> first.assistant.getConversation(owner, invalid));
      assertRefused(Code.INVALID_INPUT, () -> first.assistant.sumUsageByModel(invalid));
      assertRefused(Code.INVALID_INPUT, () -> local.approveCalls(invalid));
    }
    assertRefused(Code.INVALID_INPUT, () -> local.sendMessage(" "));
    assertRefused(Code.INVALID_INPUT, () -> local.sendMessage("x".repeat(1024 * 1024 + 1)));
    assertRefused(Code.INVALID_INPUT, () -> local.sendMessage("Hello", ""));
    assertRefused(Code.INVALID_INPUT, () -> local.loadRecentMessages(-1));
    assertThat(first.dataSource.statements).isEmpty();
  }

  @Test
  void oversizedMessageDoesNotEraseEarlierTurns() {
    var _ = local.sendMessage("My pet is Leo");
    assertThat(local.sendMessage("x".repeat(300_000)).error()).hasValue("CONTEXT_TOO_LARGE");

    for (String text : List.of("Name my pet", "Again")) {
      TurnResult turn = local.sendMessage(text);

      assertThat(turn.historyTrimmed()).isTrue();
      assertThat(turn.userText()).hasValue(text);
      assertThat(describe(List.copyOf(model.requests).getLast().messages()))
          .startsWith("My pet is Leo", "Done.", "(This message was too large, and was removed.)");
    }
  }

  @Test
  void acceptsMessageRightAfterCancel() {
    var turn = startHeldTurn("Hello", "model 1 Hello");

    remote.cancelTurn();

    assertThat(remote.sendMessage("Second").error()).isEmpty();
    assertThat(turn.join().error()).hasValue("CANCELLED");
  }

  @Test
  void explainsExhaustedPool() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(getJdbcUrl());
      pool.setMaximumPoolSize(1);
      pool.setConnectionTimeout(1000);
      Database database = new Database(pool, Dialect.H2);
      try (var _ = pool.getConnection()) {
        assertThatThrownBy(() -> database.call(_ -> true))
            .hasMessageContaining("spring.jpa.open-in-view=false");
      }
    }
  }

  @Test
  void mutateChangesOnlyTheCopyAndMakesNoQuery() {
    Conversation copy =
        customize(builder -> builder.systemPrompt("Other").tools(Toolbox.of(List.of())));
    assertThat(first.dataSource.statements).isEmpty();

    copy.sendMessage("Hello");
    local.sendMessage("Hello");

    assertThat(model.requests)
        .extracting(request -> request.systemPrompt() + " " + request.tools().size())
        .containsExactly("Other 0", "You assist. 2");
  }

  @Test
  void laterPredicateCannotRemoveApproval() {
    Conversation copy = customize(builder -> builder.requireApproval(_ -> false));

    assertThat(copy.sendMessage("call stop:a").status()).isEqualTo(TurnStatus.PAUSED);
  }

  @Test
  void appliesLowerLimits() {
    Conversation copy = customize(builder -> builder.limits(Limits.defaults().withMaxToolCalls(1)));

    assertThat(copy.sendMessage("call status:a status:b").error()).hasValue("TOOL_CALL_LIMIT");
    assertThat(machines.calls).isEmpty();
  }

  @Test
  void listenerAndExecutorRunInCallersContext() {
    List<String> events = new CopyOnWriteArrayList<>();
    InvocationListener listener =
        new InvocationListener() {
          @Override
          public void onToolStart(ToolCall call) {
            events.add("start " + MDC.get("user"));
          }
        };
    Function<Toolbox, ToolExecutor> auditing =
        toolbox ->
            (call, signal) -> {
              events.add(MDC.get("user") + " " + describeHistory());
              return toolbox.execute(call, signal);
            };

    try (var _ = MDC.putCloseable("user", "ann")) {
      customize(builder -> builder.addListener(listener).toolExecutor(auditing))
          .sendMessage("call status:a");
    }

    assertThat(events)
        .containsExactly("start ann", "ann [call status:a, calls=1, OUTCOME_UNKNOWN]");
  }

  @Test
  void storesWhatPluginsHaveRedacted() {
    Plugin redactor =
        new BasePlugin("redactor") {
          @Override
          public Maybe<Map<String, Object>> afterToolCallback(
              BaseTool tool,
              Map<String, Object> arguments,
              ToolContext context,
              Map<String, Object> result) {
            return Maybe.just(Map.of("id", "hidden"));
          }

          @Override
          public Maybe<LlmResponse> afterModelCallback(
              CallbackContext context, LlmResponse response) {
            Content redacted = Content.builder().role("model").parts(Part.fromText("***")).build();
            return response
                    .content()
                    .orElseThrow()
                    .parts()
                    .orElseThrow()
                    .getFirst()
                    .text()
                    .isPresent()
                ? Maybe.just(LlmResponse.builder().content(redacted).build())
                : Maybe.empty();
          }
        };

    customize(builder -> builder.addPlugin(redactor)).sendMessage("call status:a", "key");
    TurnResult stored = remote.sendMessage("call status:a", "key");

    assertThat(stored.text()).isEqualTo("***");
    assertThat(stored.completedCalls().getFirst().result().text()).contains("hidden");
  }

  @Test
  void approvalThatCannotStartRunsNothingAndFreesConversation() {
    String approvalId = local.sendMessage("call stop:a").approvalId().orElseThrow();
    Conversation tooSmall =
        customize(builder -> builder.limits(Limits.defaults().withMaxJsonBytes(10)));
    assertThat(tooSmall.approveCalls(approvalId).error()).hasValue("CONTEXT_TOO_LARGE");

    String nextId = local.sendMessage("call stop:b").approvalId().orElseThrow();
    Conversation broken =
        customize(builder ->
            builder.toolExecutor(_ -> {
              throw new IllegalStateException("No executor");
            }));
    assertThatThrownBy(() -> broken.approveCalls(nextId)).hasMessage("No executor");

    assertThat(local.sendMessage("Hello").error()).isEmpty();
    assertThat(describeHistory()).filteredOn("NOT_RUN"::equals).hasSize(2);
    assertThat(machines.calls).isEmpty();
  }

  private Conversation customize(UnaryOperator<FactCodeAssistant.Builder> change) {
    return change.apply(first.assistant.mutate()).build().getConversation(owner, "c1");
  }
}
