package com.datamesh.factcode.benchmarks;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.assistant.FactCodeAssistantAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import java.net.URI;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.memory.repository.jdbc.JdbcChatMemoryRepository;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** The two ways to run a stored turn that {@link StoredTurnCost} compares. */
enum StoredChat {
  /** {@link FactCodeAssistant} with its defaults, which keep about 100 KiB of history. */
  ASSISTANT("com/datamesh/factcode/adk/assistant/schema-postgresql.sql"),
  /**
   * Spring AI's {@link ChatClient} with JDBC chat memory, and a window that gives requests of the
   * same size.
   */
  SPRING_AI("org/springframework/ai/chat/memory/repository/jdbc/schema-postgresql.sql");

  private static final String SYSTEM_PROMPT = "You assist the staff of a plant.";

  /** The tool that both sides offer. */
  public static final class Pumps {
    @Tool(description = "Reads a pump's status")
    public Workload.Reading status(String id) {
      return new Workload.Reading(id, 7, true);
    }
  }

  final String schemaScript;

  StoredChat(String schemaScript) {
    this.schemaScript = schemaScript;
  }

  /** Returns a function that runs one turn in the given conversation, and returns the answer. */
  UnaryOperator<String> connect(DataSource dataSource, URI gateway) {
    return this == ASSISTANT
        ? connectAssistant(dataSource, gateway)
        : connectSpringAi(dataSource, gateway);
  }

  private static UnaryOperator<String> connectAssistant(DataSource dataSource, URI gateway) {
    AnnotationConfigApplicationContext host = new AnnotationConfigApplicationContext();
    host.registerBean(DataSource.class, () -> dataSource);
    host.registerBean(
        CompletionTransport.class,
        () -> Withholding.around(HttpTransport.openAi(gateway).withApiKey("none")));
    host.register(FactCodeAdkAutoConfiguration.class, FactCodeAssistantAutoConfiguration.class);
    host.refresh();
    FactCodeAssistant assistant =
        host.getBean(FactCodeAssistant.Builder.class)
            .model(Workload.MODEL)
            .systemPrompt(SYSTEM_PROMPT)
            .tools(host.getBean(ToolboxFactory.class).create(new Pumps()))
            .build();
    return id -> assistant.getConversation("ann", id).sendMessage(TurnGateway.TEXT).text();
  }

  private static UnaryOperator<String> connectSpringAi(DataSource dataSource, URI gateway) {
    ChatMemory memory =
        MessageWindowChatMemory.builder()
            .chatMemoryRepository(JdbcChatMemoryRepository.builder().dataSource(dataSource).build())
            .maxMessages(80)
            .build();
    OpenAiChatOptions options =
        OpenAiChatOptions.builder()
            .baseUrl(gateway.toString())
            .apiKey("none")
            .model(Workload.MODEL.id())
            .build();
    ChatClient client =
        ChatClient.builder(OpenAiChatModel.builder().options(options).build())
            .defaultSystem(SYSTEM_PROMPT)
            .defaultTools(new Pumps())
            .defaultAdvisors(MessageChatMemoryAdvisor.builder(memory).build())
            .build();
    return id ->
        requireNonNull(
            client
                .prompt()
                .user(TurnGateway.TEXT)
                .advisors(advisor -> advisor.param(ChatMemory.CONVERSATION_ID, id))
                .call()
                .content());
  }
}
