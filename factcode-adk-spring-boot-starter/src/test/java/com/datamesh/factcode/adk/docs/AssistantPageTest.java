package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.jayway.jsonpath.JsonPath;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.runner.WebApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

/** The examples of assistant.md and own-store.md, in a Boot application with JPA. */
class AssistantPageTest {

  private static final Model MODEL = new Model("acme", "large");

  private final Plant plant = new Plant();
  private final ScriptedTransport transport = new ScriptedTransport();
  private final WebApplicationContextRunner application =
      new WebApplicationContextRunner()
          .withUserConfiguration(Application.class)
          .withBean(Plant.class, () -> plant)
          .withBean(CompletionTransport.class, () -> transport);

  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @Import(ChatController.class)
  static class Application {
    @Bean
    FactCodeAssistant assistant(
        FactCodeAssistant.Builder builder, ToolboxFactory toolboxes, Plant plant) {
      return builder
          .model(new Model("acme", "large"))
          .systemPrompt("You assist the staff of a plant.")
          .tools(toolboxes.create(plant))
          .requireApproval(Plant::needsApproval)
          .build();
    }
  }

  @Test
  void controllerApprovesAndCancels() {
    transport.thenCalls(createStopCall()).thenText("Stopped.").thenHang();
    application.run(context -> {
      MockMvcTester mvc = MockMvcTester.from(context);

      MvcTestResult paused = post(mvc, "ann", "/chat/c1");
      assertThat(paused).bodyJson().extractingPath("pendingCalls[0].arguments.id").isEqualTo("P-1");
      String approvalPath =
          "/chat/c1/approvals/"
              + JsonPath.read(paused.getResponse().getContentAsString(), "approvalId");
      assertThat(post(mvc, "bob", approvalPath)).hasStatus(404);
      assertThat(post(mvc, "ann", approvalPath))
          .bodyJson()
          .extractingPath("text")
          .isEqualTo("Stopped.");
      assertThat(post(mvc, "ann", approvalPath)).hasStatus(409);
      assertThat(post(mvc, "ann", "/chat/" + "x".repeat(256))).hasStatus(422);
      assertThat(plant.stopped).containsExactly("P-1");

      var running =
          CompletableFuture.supplyAsync(
              () -> post(mvc, "ann", "/chat/c1"), Thread::startVirtualThread);
      await().until(() -> transport.requests().size() == 3);
      assertThat(post(mvc, "ann", "/chat/c1/cancel")).hasStatusOk();
      assertThat(running.join()).bodyJson().extractingPath("error").isEqualTo("CANCELLED");
    });
  }

  @Test
  void variesOneRequest() {
    transport.thenText("Guten Tag.");
    application.run(context -> {
      FactCodeAssistant assistant = context.getBean(FactCodeAssistant.class);
      InvocationListener progress = new InvocationListener() {};

      FactCodeAssistant german =
          assistant.mutate().systemPrompt("Answer in German.").addListener(progress).build();

      assertThat(german.getConversation("ann", "c1").sendMessage("Hello").error()).isEmpty();
      assertThat(transport.requests().getFirst().context().systemPrompt()).contains("German");
    });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ownStoreWritesCallBeforeItsToolStarts(boolean storeFails) {
    transport.thenCalls(createStopCall()).thenText("Stopped.");
    List<Integer> toolRunsAtEachWrite = new CopyOnWriteArrayList<>();
    Consumer<Message> store =
        _ -> {
          if (storeFails) {
            throw new IllegalStateException("The store is unavailable.");
          }
          toolRunsAtEachWrite.add(plant.stopped.size());
        };
    application.run(context -> {
      Toolbox tools = context.getBean(ToolboxFactory.class).create(plant);
      Context request =
          Context.builder().tools(tools.definitions()).message(UserMessage.of("Stop it")).build();
      try (FactCodeLlm llm = context.getBean(FactCodeLlmFactory.class).create(MODEL, request)) {
        llm.addListener(
            new InvocationListener() {
              @Override
              public void onMessage(Message message) {
                try {
                  store.accept(message);
                } catch (RuntimeException e) {
                  llm.cancel();
                }
              }
            });

        assertThat(new FactCodeRunner(tools).run(llm).error().isPresent()).isEqualTo(storeFails);
      }
    });

    assertThat(plant.stopped).hasSize(storeFails ? 0 : 1);
    assertThat(toolRunsAtEachWrite).isEqualTo(storeFails ? List.of() : List.of(0, 1, 1));
  }

  private static ToolCall createStopCall() {
    return ToolCall.of("call_1", "stop", Map.of("id", "P-1"));
  }

  private static MvcTestResult post(MockMvcTester mvc, String user, String path) {
    return mvc.post()
        .uri(path)
        .principal(() -> user)
        .contentType("text/plain")
        .content("Stop P-1")
        .exchange();
  }
}
