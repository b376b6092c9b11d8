package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.plugins.BasePlugin;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.ToolContext;
import io.reactivex.rxjava3.core.Maybe;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** The approval recipe. Each request starts the application anew, as after a restart. */
class ApprovalRecipeTest {

  private static final ScriptedTransport SCRIPT = new ScriptedTransport();

  static class GatewayBean {
    @Bean
    CompletionTransport gateway(@Value("${llm.url}") URI url, @Value("${llm.key}") String key) {
      return Withholding.around(HttpTransport.openAiResponses(url).withApiKey(key));
    }
  }

  static class GatewayBeanWithUsersTokens {
    @Bean
    CompletionTransport gateway(@Value("${llm.url}") URI url) {
      HttpTransport gateway = HttpTransport.openAiResponses(url);
      return (model, context, signal) ->
          Withholding.around(gateway.withApiKey(usersToken())).complete(model, context, signal);
    }

    private static String usersToken() {
      return (String) SecurityContextHolder.getContext().getAuthentication().getCredentials();
    }
  }

  static class ToolsBean {
    @Bean
    Toolbox tools(ToolboxFactory toolboxes, Plant plant) {
      return toolboxes.create(plant);
    }
  }

  static class ScriptBean {
    @Bean
    @Primary
    ScriptedTransport scriptedModel() {
      return SCRIPT;
    }
  }

  static final class Redactor extends BasePlugin {
    Redactor() {
      super("redactor");
    }

    @Override
    public Maybe<Map<String, Object>> afterToolCallback(
        BaseTool tool,
        Map<String, Object> arguments,
        ToolContext context,
        Map<String, Object> result) {
      result.remove("pin");
      return Maybe.empty();
    }
  }

  private final Plant plant = new Plant();
  private final Chat chat = new Chat();
  private Gateway gateway;
  private ApplicationContextRunner service;
  private ApplicationContextRunner host;

  @BeforeEach
  void start() throws IOException {
    SCRIPT.reset();
    gateway = new Gateway();
    service =
        new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
            .withPropertyValues("llm.url=" + gateway.url(), "llm.key=k")
            .withUserConfiguration(ToolsBean.class, Assistant.class)
            .withBean(Plant.class, () -> plant);
    host =
        service.withUserConfiguration(GatewayBean.class, ScriptBean.class).withBean(Redactor.class);
  }

  @AfterEach
  void stop() {
    gateway.close();
    SecurityContextHolder.clearContext();
    SCRIPT.assertUsedUp();
  }

  private InvocationResult request(Function<Assistant, InvocationResult> action) {
    AtomicReference<InvocationResult> result = new AtomicReference<>();
    host.run(context -> result.set(action.apply(context.getBean(Assistant.class))));
    return result.get();
  }

  private void askToStop(String callId, String pump) {
    SCRIPT.thenCalls(ToolCall.of(callId, "stop", Map.of("id", pump)));
    assertThat(request(assistant -> assistant.ask(chat, "Stop it")).pendingCalls()).hasSize(1);
  }

  private String decide(String callId, boolean approved) {
    SCRIPT.thenText("Done.");
    InvocationResult result = request(assistant -> assistant.decide(chat, callId, approved));
    assertThat(result.text()).isEqualTo("Done.");
    return chat.messages().get(chat.messages().size() - 2).text();
  }

  private void assertCannotApprove(String callId) {
    host.run(context ->
        assertThatIllegalStateException()
            .isThrownBy(() -> context.getBean(Assistant.class).decide(chat, callId, true)));
  }

  @Test
  void approvedCallRunsOnceAndAPluginRedactsItsResult() {
    askToStop("a", "P-101");
    assertThat(plant.stopped).isEmpty();

    assertThat(decide("a", true)).isEqualTo("{\"stopped\":\"P-101\"}");
    assertCannotApprove("a");

    assertThat(plant.stopped).containsExactly("P-101");
    assertThat(MessageJson.write(SCRIPT.requests().get(1).context())).doesNotContain("secret");
    assertThat(gateway.requests).as("requests that missed the primary bean").isEmpty();
  }

  @Test
  void deniedCallDoesNotRun() {
    askToStop("a", "P-101");

    assertThat(decide("a", false)).isEqualTo("DENIED");
    assertThat(plant.stopped).isEmpty();
  }

  @Test
  void approvedToolThatThrowsIsStoredAsFailedAndTheModelAnswers() {
    askToStop("a", "jammed");

    assertThat(decide("a", true)).isEqualTo("TOOL_FAILED");
    assertThat(plant.stopped).containsExactly("jammed");
  }

  @Test
  void newQuestionDeniesTheOldCallWhoseApprovalThenApprovesNothing() {
    askToStop("a", "P-101");
    askToStop("b", "P-102");

    assertCannotApprove("a");

    assertThat(chat.messages().get(2).text()).isEqualTo("DENIED");
    assertThat(decide("b", true)).contains("P-102");
    assertThat(plant.stopped).containsExactly("P-102");
  }

  @Test
  void callThatWasClaimedBeforeACrashNeverRunsAgainAndItsOutcomeIsUnknown() {
    askToStop("a", "P-101");
    assertThat(chat.claim("a")).isTrue();

    assertCannotApprove("a");
    SCRIPT.thenText("I cannot tell.");
    request(assistant -> assistant.ask(chat, "Has it stopped?"));

    assertThat(SCRIPT.requests().get(1).context().paired().messages())
        .extracting(Message::text)
        .contains("OUTCOME_UNKNOWN");
    assertThat(plant.stopped).isEmpty();
  }

  @Test
  void withoutAScriptTheGatewayIsCalled() {
    host = service.withUserConfiguration(GatewayBean.class);

    assertThat(request(assistant -> assistant.ask(chat, "Alarms?")).text())
        .isEqualTo("{\"result\":[]}");
    assertThat(gateway.keys).containsExactly("Bearer k", "Bearer k");
  }

  @Test
  void eachUsersOwnTokenIsSentAlsoOnARetry() {
    host = service.withUserConfiguration(GatewayBeanWithUsersTokens.class);
    gateway.failures.add(429);

    for (String token : List.of("first", "second")) {
      SecurityContextHolder.getContext()
          .setAuthentication(new TestingAuthenticationToken("user", token));
      request(assistant -> assistant.ask(new Chat(), "Alarms?"));
    }

    assertThat(gateway.keys)
        .containsExactly(
            "Bearer first", "Bearer first", "Bearer first", "Bearer second", "Bearer second");
  }
}
