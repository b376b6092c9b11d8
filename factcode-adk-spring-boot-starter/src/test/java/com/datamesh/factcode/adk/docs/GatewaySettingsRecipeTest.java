package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ByteArrayResource;

/** The recipe that reads a gateway's settings from application.yml. */
class GatewaySettingsRecipeTest {

  private static final String YAML =
      """
      gateway:
        url: ${GATEWAY_URL}
        key: ${GATEWAY_KEY}
        temperature: 0.2
        max-output-tokens: ${MAX_OUTPUT_TOKENS:2000}
      """;

  @ConfigurationProperties("gateway")
  record GatewayProperties(
      URI url,
      String key,
      @DefaultValue("1") double temperature,
      @DefaultValue("4000") int maxOutputTokens) {}

  @Configuration
  @EnableConfigurationProperties(GatewayProperties.class)
  static class GatewayConfiguration {
    @Bean
    CompletionTransport gateway(GatewayProperties properties) {
      return Withholding.around(
          HttpTransport.openAiResponses(properties.url())
              .withApiKey(properties.key())
              .withOption("temperature", properties.temperature())
              .withOption("max_output_tokens", properties.maxOutputTokens()));
    }
  }

  @Test
  void sendsNumbersAsNumbers() throws IOException {
    var yaml =
        new YamlPropertySourceLoader()
            .load("yaml", new ByteArrayResource(YAML.getBytes(StandardCharsets.UTF_8)))
            .getFirst();
    Context context = Context.builder().message(UserMessage.of("Hello")).build();
    try (Gateway gateway = new Gateway()) {
      gateway.failures.add(400);
      new ApplicationContextRunner()
          .withUserConfiguration(GatewayConfiguration.class)
          .withPropertyValues("GATEWAY_URL=" + gateway.url(), "GATEWAY_KEY=k")
          .withInitializer(host -> host.getEnvironment().getPropertySources().addLast(yaml))
          .run(host -> {
            CompletionTransport transport = host.getBean(CompletionTransport.class);
            try (FactCodeLlm llm =
                FactCodeLlm.builder(new Model("acme", "m"), context, transport).build()) {
              var _ = new FactCodeRunner((_, _) -> new CompletableFuture<>()).run(llm);
            }
          });

      JsonNode request = gateway.requests.getFirst();
      assertThat(request.get("temperature")).hasToString("0.2");
      assertThat(request.get("max_output_tokens")).hasToString("2000");
    }
  }
}
