package com.datamesh.factcode.adk.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.mcp.McpContract;
import com.datamesh.factcode.adk.runner.Toolbox;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.McpJsonMapperSupplier;
import io.modelcontextprotocol.spec.McpClientTransport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.mcp.AsyncMcpToolCallbackProvider;
import org.springframework.ai.mcp.SyncMcpToolCallbackProvider;
import org.springframework.ai.tool.ToolCallback;

/** Spring AI's MCP callbacks. */
class SpringAiMcpTest extends McpContract {
  private McpClientTransport open(Transport transport) {
    if (transport == Transport.HTTP) {
      return HttpClientStreamableHttpTransport.builder(server.url()).build();
    }
    List<String> command = server.command();
    return new StdioClientTransport(
        ServerParameters.builder(command.get(0)).args(command.subList(1, command.size())).build(),
        ServiceLoader.load(McpJsonMapperSupplier.class).findFirst().orElseThrow().get());
  }

  @Override
  protected Toolbox connect(Transport transport, Duration requestTimeout) {
    McpSyncClient client = McpClient.sync(open(transport)).requestTimeout(requestTimeout).build();
    closeLater(client);
    client.initialize();
    return SpringAiTools.toolbox(
        SyncMcpToolCallbackProvider.builder()
            .mcpClients(client)
            .toolNamePrefixGenerator((connection, tool) -> "shop_" + tool.name())
            .build()
            .getToolCallbacks());
  }

  @ParameterizedTest
  @EnumSource
  void asynchronousClientSendsTheToolContextAsMetadata(Transport transport) {
    McpAsyncClient client = McpClient.async(open(transport)).build();
    closeLater(client::close);
    client.initialize().block();
    ToolCallback[] callbacks =
        AsyncMcpToolCallbackProvider.builder().mcpClients(client).build().getToolCallbacks();
    server.tool =
        parameters -> "'result':{'content':[],'structuredContent':" + parameters.get("_meta") + "}";

    assertThat(
            call(
                SpringAiTools.toolbox(List.of(callbacks), Map.of("tenant", "north")), "{'id':'a'}"))
        .containsExactly("{'tenant':'north'}");
  }
}
