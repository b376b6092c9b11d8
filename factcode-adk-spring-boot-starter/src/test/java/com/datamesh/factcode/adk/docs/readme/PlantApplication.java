package com.datamesh.factcode.adk.docs.readme;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Model;
import java.net.URI;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

@SpringBootApplication
class PlantApplication {

  @Bean
  CompletionTransport gateway(
      @Value("${gateway.url}") URI url, @Value("${gateway.key}") String key) {
    return Withholding.around(HttpTransport.openAiResponses(url).withApiKey(key));
  }

  @Bean
  FactCodeAssistant assistant(
      FactCodeAssistant.Builder builder, ToolboxFactory toolboxes, Pumps pumps) {
    return builder
        .model(new Model("openai", "YOUR_MODEL"))
        .systemPrompt("You assist the staff of a plant.")
        .tools(toolboxes.create(pumps))
        .build();
  }
}
