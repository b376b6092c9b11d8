package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.docs.readme.Pumps;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

/** The README's example for a host that keeps its own history, over HTTP. */
class ReadmeTest {

  static class HostConfiguration {
    @Bean
    CompletionTransport gateway(
        @Value("${gateway.url}") URI url, @Value("${gateway.key}") String key) {
      return Withholding.around(HttpTransport.openAiResponses(url).withApiKey(key));
    }

    @Bean
    Toolbox tools(ToolboxFactory toolboxes, Pumps pumps) {
      return toolboxes.create(pumps);
    }
  }

  private FactCodeLlmFactory factory;
  private Toolbox tools;

  final Model model = new Model("openai", "YOUR_MODEL");

  String ask(List<Message> history, String text) {
    UserMessage message = UserMessage.of(text);
    Context all =
        Context.builder().tools(tools.definitions()).messages(history).message(message).build();
    FactCodeLlm llm = factory.create(model, all.trimmedTo(factory.limits().maxJsonBytes() / 2));
    try {
      InvocationResult result = new FactCodeRunner(tools).run(llm);
      history.add(message);
      history.addAll(result.messages()); // Store these also after a failure.
      return result.text(); // This throws if the invocation failed.
    } finally {
      llm.dispose();
    }
  }

  @Test
  void conversationGoesOnAfterAnOutageAndAFilter() throws IOException {
    List<Message> history = new ArrayList<>();
    try (Gateway gateway = new Gateway()) {
      gateway.failures.addAll(List.of(503, 503, 503));
      new ApplicationContextRunner()
          .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
          .withUserConfiguration(HostConfiguration.class, Pumps.class)
          .withPropertyValues("gateway.url=" + gateway.url(), "gateway.key=k")
          .run(host -> {
            factory = host.getBean(FactCodeLlmFactory.class);
            tools = host.getBean(Toolbox.class);
            assertThatThrownBy(() -> ask(history, "Lost")).hasMessageContaining("UNAVAILABLE");
            assertThatThrownBy(() -> ask(history, "forbidden"))
                .hasMessageContaining("CONTENT_FILTERED");
            assertThat(ask(history, "How is P-101?"))
                .isEqualTo("{\"id\":\"P-101\",\"running\":true}");
          });

      assertThat(history).hasSize(6);
      assertThat(gateway.keys).containsOnly("Bearer k");
      assertThat(gateway.requests.get(0).at("/tools/0/parameters/properties/id/type").asText())
          .isEqualTo("string");
    }
  }
}
