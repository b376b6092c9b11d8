package com.datamesh.factcode.adk.gateway;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** A tool round against a gateway of your own. It runs only under {@code -Dgateway.url}. */
class LiveGatewayIT {

  @Test
  void modelCallsAToolAndAnswers() {
    URI url = URI.create(System.getProperty("gateway.url"));
    String api = System.getProperty("gateway.api", "openai");
    Dialect dialect =
        switch (api) {
          case "openai" -> Dialect.CHAT;
          case "openai-responses" -> Dialect.RESPONSES;
          case "anthropic" -> Dialect.ANTHROPIC;
          default ->
              throw new IllegalArgumentException(
                  "gateway.api must be openai, openai-responses or anthropic");
        };
    HttpTransport transport =
        dialect.transport(url).withApiKey(System.getenv().getOrDefault("GATEWAY_API_KEY", ""));
    for (var option :
        MessageJson.readObject(System.getProperty("gateway.options", "{}")).entrySet()) {
      transport = transport.withOption(option.getKey(), option.getValue());
    }
    Context context =
        Context.builder()
            .systemPrompt("You assist the staff of a plant. Get facts from the tools.")
            .tools(List.of(ToolDefinition.of("list_alarms", "Lists the active alarms.", Map.of())))
            .message(UserMessage.of("Which alarms are active?"))
            .build();
    Model model =
        new Model(api, requireNonNull(System.getProperty("gateway.model"), "Set -Dgateway.model"));
    AtomicReference<Throwable> providersError = new AtomicReference<>();

    try (FactCodeLlm llm = FactCodeLlm.builder(model, context, transport).build()) {
      llm.addListener(
          new InvocationListener() {
            @Override
            public void onEnd(Outcome outcome, Throwable cause) {
              providersError.set(cause);
            }
          });
      InvocationResult result =
          new FactCodeRunner(
                  (call, signal) -> completedFuture(Map.of("alarms", List.of("P-101", "CH-2"))))
              .run(llm);

      assertThat(result.error()).as("The cause is %s", providersError).isEmpty();
      assertThat(result.toolCalls()).isPositive();
      System.out.println(result.text() + " " + result.usage());
    }
  }
}
