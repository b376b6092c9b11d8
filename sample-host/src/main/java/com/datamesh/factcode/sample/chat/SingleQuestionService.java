package com.datamesh.factcode.sample.chat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.sample.tools.PlatformExecutor;
import org.springframework.stereotype.Service;

/** Answers one question with the read-only tools, and stores nothing: create, run and dispose. */
@Service
public class SingleQuestionService {

  private final FactCodeLlmFactory factory;
  private final Model model;
  private final Toolbox readOnlyTools;
  private final FactCodeRunner runner;

  SingleQuestionService(
      FactCodeLlmFactory factory, Model model, Toolbox tools, PlatformExecutor platform) {
    this.factory = factory;
    this.model = model;
    readOnlyTools = tools.only("list_alarms", "get_equipment_status");
    runner = new FactCodeRunner(platform.withTimeout(readOnlyTools));
  }

  public InvocationResult answerQuestion(String text) {
    Context context =
        Context.builder()
            .systemPrompt("Answer briefly about the plant. Get facts from the tools.")
            .tools(readOnlyTools.definitions())
            .message(UserMessage.of(text))
            .build();
    FactCodeLlm llm = factory.create(model, context);
    try {
      return runner.run(llm);
    } finally {
      llm.dispose();
    }
  }
}
