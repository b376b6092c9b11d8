package com.datamesh.factcode.adk.runner;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.tool.RegisteredTool;
import com.datamesh.factcode.adk.runner.tool.adk.AdkTools;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.mcp.McpToolset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives both the definitions and the executor of a set of tools, so that the two always agree.
 * Immutable and thread-safe: create it once and keep it. With Spring, create it with the starter's
 * {@code ToolboxFactory}.
 *
 * <p>A call gets {@code INVALID_ARGUMENTS} and does not run if its arguments do not bind to a Java
 * method or break one of its constraints. For any other tool, the toolbox checks the schema's
 * types, required and unknown properties, enums, ranges and dates, and the tool must check the
 * rest. A value that is too large or cannot be written becomes an error that the model can read.
 */
public final class Toolbox implements ToolExecutor {
  private static final Map<String, Object> UNKNOWN_TOOL =
      ToolResultMessage.errorValue(ErrorCode.UNKNOWN_TOOL.name());

  private final Map<String, RegisteredTool> tools = new LinkedHashMap<>();
  private final List<ToolDefinition> definitions;

  /** Not API. This constructor is public only for the starter. */
  public Toolbox(Stream<RegisteredTool> registered) {
    registered.forEach(tool ->
        checkArgument(
            tools.putIfAbsent(tool.definition().name(), tool) == null,
            "Two tools have the name %s.",
            tool.definition().name()));
    definitions = tools.values().stream().map(RegisteredTool::definition).toList();
  }

  /**
   * Creates a toolbox from ADK's tools.
   *
   * @param tools {@code FunctionTool}s, the tools of an {@code McpToolset}, or your own subclasses
   *     of {@code BaseTool}. A subclass gets null for its {@code ToolContext}.
   * @throws IllegalArgumentException if a tool cannot be supported. The message names the tool and
   *     the reason.
   */
  public static Toolbox of(List<? extends BaseTool> tools) {
    return new Toolbox(tools.stream().map(AdkTools::register));
  }

  /**
   * Creates a toolbox from all the tools of an MCP server. Keep the toolset open for as long as you
   * use the toolbox. Unlike {@link #of}, this lets the toolbox open a new client after a refused
   * handshake.
   */
  public static Toolbox ofMcp(McpToolset toolset) {
    return new Toolbox(AdkTools.registerAll(toolset));
  }

  /**
   * Returns a toolbox with the tools of both.
   *
   * @throws IllegalArgumentException if two tools have the same name
   */
  public Toolbox plus(Toolbox other) {
    return new Toolbox(Stream.concat(tools.values().stream(), other.tools.values().stream()));
  }

  /**
   * Returns a toolbox with only the named tools. The other tools are not offered and cannot run.
   *
   * @throws IllegalArgumentException if this toolbox has no tool with one of the names
   */
  public Toolbox only(String... names) {
    List<String> kept = List.of(names);
    for (String name : kept) {
      checkArgument(tools.containsKey(name), "There is no tool %s among %s.", name, tools.keySet());
    }
    return new Toolbox(
        tools.values().stream().filter(tool -> kept.contains(tool.definition().name())));
  }

  /** Returns a toolbox in which each tool's name starts with this text, such as {@code erp_}. */
  public Toolbox withPrefix(String prefix) {
    requireNonNull(prefix, "prefix");
    return new Toolbox(
        tools.values().stream().map(tool -> tool.withName(prefix + tool.definition().name())));
  }

  /** Returns the definitions for the context, in the order of the tools. */
  public List<ToolDefinition> definitions() {
    return definitions;
  }

  /**
   * Runs the tool on the calling thread. An exception that is not mapped to an error fails the
   * stage.
   *
   * @param signal the invocation's own signal, through which the toolbox learns the limits
   */
  @Override
  public CompletionStage<Map<String, Object>> execute(ToolCall call, CancellationSignal signal) {
    RegisteredTool tool = tools.get(call.name());
    return tool == null ? completedFuture(UNKNOWN_TOOL) : tool.execute(call, getLink(signal));
  }

  @Override
  public Optional<Map<String, Object>> refusal(ToolCall call, @Nullable CancellationSignal signal) {
    RegisteredTool tool = tools.get(call.name());
    return tool == null ? Optional.of(UNKNOWN_TOOL) : tool.findRefusal(call, getLink(signal));
  }

  private static ToolLink getLink(@Nullable CancellationSignal signal) {
    return signal == null ? ToolLink.NONE : signal.toolLink();
  }
}
