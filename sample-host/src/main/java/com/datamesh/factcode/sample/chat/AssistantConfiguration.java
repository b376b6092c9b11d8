package com.datamesh.factcode.sample.chat;

import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.sample.tools.PlatformExecutor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Builds the assistant. {@link ConversationService} adds the tool executor for each turn. */
@Configuration(proxyBeanMethods = false)
class AssistantConfiguration {

  private static final String SYSTEM_PROMPT =
      "You assist the staff of a plant. Get facts from the tools, never guess, and answer briefly.";

  @Bean
  FactCodeAssistant assistant(
      FactCodeAssistant.Builder builder,
      FactCodeLlmFactory factory,
      Model model,
      Toolbox tools,
      PlatformExecutor platform) {
    String budget =
        " Make at most " + factory.limits().maxToolCalls() + " tool calls for a question.";
    return builder
        .model(model)
        .systemPrompt(SYSTEM_PROMPT + budget)
        .tools(tools)
        .requireApproval(platform::needsApproval)
        .build();
  }
}
