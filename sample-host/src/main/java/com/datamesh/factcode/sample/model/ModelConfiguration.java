package com.datamesh.factcode.sample.model;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Model;
import java.net.URI;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Pins the model and picks the transport. The profiles are in application.yml. */
@Configuration(proxyBeanMethods = false)
class ModelConfiguration {

  @Bean
  Model model(Environment settings) {
    String provider = settings.getProperty("sample.gateway.provider");
    String id = settings.getProperty("sample.gateway.model", "");
    if (provider != null && id.isBlank()) {
      throw new IllegalStateException("Set sample.gateway.model to the name of the model to use.");
    }
    return provider == null ? new Model("offline", "rule-based-demo") : new Model(provider, id);
  }

  @Bean
  CompletionTransport transport(Model model, Environment settings) {
    if (model.provider().equals("offline")) {
      return new DemoModel();
    }
    URI url = URI.create(settings.getRequiredProperty("sample.gateway.url"));
    String key = settings.getProperty("sample.gateway.api-key", "");
    HttpTransport gateway =
        switch (model.provider()) {
          case "openai" -> HttpTransport.openAi(url);
          case "openai-responses" -> HttpTransport.openAiResponses(url);
          case "anthropic" -> HttpTransport.anthropic(url);
          default ->
              throw new IllegalStateException(
                  "sample.gateway.provider must be openai, openai-responses or anthropic.");
        };
    // A message that the provider refuses must not fail every question after it.
    return Withholding.around(gateway.withApiKey(key));
  }
}
