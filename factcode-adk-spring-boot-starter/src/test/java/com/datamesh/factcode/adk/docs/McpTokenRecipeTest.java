package com.datamesh.factcode.adk.docs;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.mcp.McpTestServer;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.ai.mcp.SyncMcpToolCallbackProvider;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** The recipe for an MCP server that needs each user's own token. */
class McpTokenRecipeTest {
  @AutoClose private final McpTestServer server = new McpTestServer();

  private final Model model = new Model("acme", "m");
  private FactCodeLlmFactory factory;

  private static String usersToken() {
    return SecurityContextHolder.getContext().getAuthentication().getCredentials().toString();
  }

  McpSyncClient connect(String url, String token) {
    var transport =
        HttpClientStreamableHttpTransport.builder(url)
            .httpRequestCustomizer((request, method, uri, body, context) ->
                request.header("Authorization", "Bearer " + token))
            .build();
    return McpClient.sync(transport).build();
  }

  InvocationResult ask(String url, List<Message> history) {
    try (McpSyncClient client = connect(url, usersToken())) {
      client.initialize();
      Toolbox tools =
          SpringAiTools.toolbox(
              SyncMcpToolCallbackProvider.builder().mcpClients(client).build().getToolCallbacks());
      Context context = Context.builder().tools(tools.definitions()).messages(history).build();
      try (FactCodeLlm llm = factory.create(model, context)) {
        return new FactCodeRunner(tools).run(llm);
      }
    }
  }

  @Test
  void eachCallCarriesItsOwnUsersToken() {
    CompletionTransport callingOnce =
        (pinned, context, signal) ->
            completedFuture(
                context.messages().size() > 1
                    ? AssistantMessage.of("Done.")
                    : AssistantMessage.of(
                        StopReason.TOOL_USE,
                        List.of(
                            ToolCall.of(
                                "c", "act", Map.of("id", context.messages().get(0).text())))));
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withBean(CompletionTransport.class, () -> callingOnce)
        .run(application -> {
          factory = application.getBean(FactCodeLlmFactory.class);
          List<Callable<String>> users =
              Stream.of("ada", "bob", "cy")
                  .<Callable<String>>map(user ->
                      () -> {
                        SecurityContextHolder.getContext()
                            .setAuthentication(
                                new TestingAuthenticationToken(user, user + "-token"));
                        return ask(server.url(), List.of(UserMessage.of(user))).text();
                      })
                  .toList();
          ExecutorService threads = Executors.newCachedThreadPool();

          assertThat(threads.invokeAll(users))
              .allSatisfy(answer -> assertThat(answer.get()).isEqualTo("Done."));
          threads.shutdown();
        });

    assertThat(server.runs).isEqualTo(Map.of("ada", 1, "bob", 1, "cy", 1));
    assertThat(server.tokens)
        .containsAllEntriesOf(
            Map.of("ada", "Bearer ada-token", "bob", "Bearer bob-token", "cy", "Bearer cy-token"));
  }
}
