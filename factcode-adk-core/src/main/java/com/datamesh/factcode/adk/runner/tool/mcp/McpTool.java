package com.datamesh.factcode.adk.runner.tool.mcp;

import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.tool.CallScope;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import com.datamesh.factcode.adk.runner.tool.UntypedTool;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.ErrorCodes;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls one MCP tool. ADK's and Spring AI's own calls are not used, because they repeat or
 * misreport a call, and log its error.
 *
 * <ul>
 *   <li>A call that certainly did not reach the server is sent again, and then gets {@code
 *       NOT_RUN}.
 *   <li>A call that may have reached the server is never sent again. Without an answer, it gets
 *       {@code OUTCOME_UNKNOWN}.
 *   <li>The model gets what the server said.
 * </ul>
 *
 * <p>The MCP SDK is optional, so this package is loaded only when a host offers an MCP tool.
 */
public final class McpTool {
  private static final Set<Integer> BAD_REQUESTS =
      Set.of(ErrorCodes.INVALID_PARAMS, ErrorCodes.INVALID_REQUEST, ErrorCodes.METHOD_NOT_FOUND);

  /** With these codes, a proxy reports that it lost the connection or ran out of time. */
  private static final Set<Integer> LOST_BY_A_PROXY = Set.of(-32000, -32001);

  private McpTool() {}

  public static Tool create(
      ToolDefinition definition,
      McpConnection connection,
      String nameOnServer,
      Supplier<@Nullable Map<String, Object>> metadata) {
    return new UntypedTool(
        definition,
        (arguments, scope) ->
            call(connection, new CallToolRequest(nameOnServer, arguments, metadata.get()), scope),
        ValueMappers::writeWithDefault);
  }

  private static Map<String, Object> call(
      McpConnection connection, CallToolRequest request, CallScope scope)
      throws ToolException, InterruptedException {
    try {
      return McpResults.toValue(connection.call(request, scope));
    } catch (McpError error) {
      var reason = error.getJsonRpcError();
      if (reason == null || LOST_BY_A_PROXY.contains(reason.code())) {
        throw McpConnection.outcomeUnknown(error);
      }
      if (!BAD_REQUESTS.contains(reason.code())) {
        throw error; // The server's tool threw, so the message is the text of an exception.
      }
      String details = reason.data() == null ? "" : ": " + McpResults.toText(reason.data());
      return ToolResultMessage.errorValue(
          ToolResultMessage.TOOL_FAILED, reason.message() + details);
    }
  }
}
