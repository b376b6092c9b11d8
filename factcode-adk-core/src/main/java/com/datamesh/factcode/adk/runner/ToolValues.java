package com.datamesh.factcode.adk.runner;

import com.datamesh.factcode.adk.runner.tool.TextResults;
import com.datamesh.factcode.adk.runner.tool.mcp.McpResults;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import java.util.Map;

/** Turns the output of another tool library into the value that a {@link ToolExecutor} returns. */
public final class ToolValues {

  private ToolValues() {}

  /**
   * Returns the object that the text holds as JSON. Any other JSON value, and text that is not
   * JSON, becomes the member {@code result} of a new object. A number that would be spelled
   * differently afterwards, such as {@code 4021e581}, stays text.
   */
  public static Map<String, Object> fromText(String text) {
    return TextResults.asObject(TextResults.parse(text));
  }

  /**
   * Returns an MCP result as a {@link Toolbox} does. An error becomes {@code TOOL_FAILED}, with the
   * server's text as its hint. This method needs the MCP SDK on the classpath.
   */
  public static Map<String, Object> fromMcp(CallToolResult result) {
    return McpResults.toValue(result);
  }
}
