package com.datamesh.factcode.adk.autoconfigure.internal;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.tool.PrivateFields;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.mcp.McpConnection;
import com.datamesh.factcode.adk.runner.tool.mcp.McpTool;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.mcp.AsyncMcpToolCallback;
import org.springframework.ai.mcp.SyncMcpToolCallback;
import org.springframework.ai.mcp.ToolContextToMcpMetaConverter;
import org.springframework.ai.tool.ToolCallback;

/** Takes the client out of one of Spring AI's MCP callbacks. The MCP module is optional. */
final class McpCallbacks {
  private McpCallbacks() {}

  static Tool createTool(ToolCallback callback, ToolDefinition definition, ToolContext context) {
    Object client = field(callback, "mcpClient");
    String nameOnServer =
        callback instanceof SyncMcpToolCallback sync
            ? sync.getOriginalToolName()
            : ((AsyncMcpToolCallback) callback).getOriginalToolName();
    var toMetadata =
        (ToolContextToMcpMetaConverter) field(callback, "toolContextToMcpMetaConverter");
    return McpTool.create(
        definition, McpConnection.of(client), nameOnServer, () -> toMetadata.convert(context));
  }

  private static Object field(ToolCallback callback, String name) {
    return requireNonNull(PrivateFields.read(callback.getClass(), name, callback));
  }
}
