package com.datamesh.factcode.adk.runner.tool.adk;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.tool.PrivateFields;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.runner.tool.RegisteredTool;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.UntypedTool;
import com.datamesh.factcode.adk.runner.tool.mcp.McpConnection;
import com.datamesh.factcode.adk.runner.tool.mcp.McpTool;
import com.datamesh.factcode.adk.runner.tool.method.JavaMethod;
import com.datamesh.factcode.adk.runner.tool.method.MethodTool;
import com.google.adk.models.LlmRequest;
import com.google.adk.tools.AgentTool;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.adk.tools.mcp.AbstractMcpTool;
import com.google.adk.tools.mcp.McpToolset;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Turns each kind of ADK tool into a tool of a toolbox. */
public final class AdkTools {

  private AdkTools() {}

  /** Throws an {@link IllegalArgumentException} that names the tool if it cannot be offered. */
  public static RegisteredTool register(BaseTool tool) {
    return tool instanceof AbstractMcpTool<?>
        ? register(tool, ToolEnvironment.DEFAULT)
        : RegisteredTool.createRebindable(
            tool.name(), environment -> adapt(tool, environment), ToolEnvironment.DEFAULT);
  }

  public static RegisteredTool register(BaseTool tool, ToolEnvironment environment) {
    return RegisteredTool.create(tool.name(), _ -> adapt(tool, environment), environment);
  }

  /** Registers a toolset's tools on one connection, for which the toolset can open a new client. */
  public static Stream<RegisteredTool> registerAll(McpToolset toolset) {
    List<BaseTool> tools = toolset.getTools(null).toList().blockingGet();
    if (tools.isEmpty()) {
      return Stream.empty();
    }
    // The toolset replaces its client if it cannot list the tools with it.
    Maybe<Object> clientFactory = toolset.getTools(null).firstElement().map(AdkTools::clientOf);
    McpConnection connection = McpConnection.of(clientOf(tools.getFirst()), clientFactory);
    return tools.stream()
        .map(tool ->
            RegisteredTool.create(
                tool.name(), _ -> adaptMcp(connection, tool), ToolEnvironment.DEFAULT));
  }

  /** ADK's own mappers, which include its default, only reformat a result. */
  private static boolean hasCustomResultMapper(BaseTool tool) {
    Class<?> mapperType;
    try {
      mapperType = Class.forName("com.google.adk.tools.mcp.CallToolResultMapper");
    } catch (ClassNotFoundException olderAdk) {
      return false;
    }
    Object mapper = PrivateFields.read(AbstractMcpTool.class, "callToolResultMapper", tool);
    return mapper != null && mapper.getClass().getNestHost() != mapperType;
  }

  private static Tool adaptMcp(McpConnection connection, BaseTool tool) {
    checkArgument(
        !hasCustomResultMapper(tool),
        "Its toolset has a callToolResultMapper, which would be skipped. Remove it, and change the result in a plugin's afterToolCallback.");
    return McpTool.create(Declarations.definitionOf(tool), connection, tool.name(), () -> null);
  }

  private static Object clientOf(BaseTool tool) {
    return ((AbstractMcpTool<?>) tool).getMcpSession();
  }

  private static Tool adapt(BaseTool tool, ToolEnvironment environment) {
    checkArgument(
        !tool.longRunning(), "It is long-running, and every call must end within its invocation.");
    if (tool instanceof FunctionTool function) {
      return adaptMethod(function, environment);
    }
    checkArgument(
        !(tool instanceof AgentTool),
        "It runs another agent. Offer a method that starts a second invocation instead.");
    checkArgument(
        !changesAdksRequest(tool),
        "It works by changing ADK's request, which does not reach the model.");
    if (tool instanceof AbstractMcpTool<?>) {
      return adaptMcp(McpConnection.of(clientOf(tool)), tool);
    }
    // ADK gives a tool arguments that the tool may change, so this tool gets a mutable copy.
    return new UntypedTool(
        Declarations.definitionOf(tool),
        (arguments, _) -> tool.runAsync(JsonValues.mutableCopy(arguments), null),
        environment.getMapper()::writeValue);
  }

  /**
   * Takes only the object and the method. ADK's own call would round numbers and log exceptions.
   */
  private static Tool adaptMethod(FunctionTool tool, ToolEnvironment environment) {
    checkArgument(
        tool.getClass() == FunctionTool.class,
        "It is a subclass of FunctionTool, whose own code and mapper would be skipped.");
    checkArgument(
        !PrivateFields.requiresConfirmation(tool),
        "It requires confirmation. Create it without, and use FactCodeRunner.pausingBefore.");
    JavaMethod method =
        JavaMethod.of(
            PrivateFields.read(FunctionTool.class, "instance", tool),
            tool.func(),
            /* usesAdkNames= */ true);
    return new MethodTool(
        method.getAdkName(), method.getAdkDescription(), method, environment, Map.of());
  }

  private static boolean changesAdksRequest(BaseTool tool) {
    try {
      return tool.getClass()
              .getMethod("processLlmRequest", LlmRequest.Builder.class, ToolContext.class)
              .getDeclaringClass()
          != BaseTool.class;
    } catch (NoSuchMethodException e) {
      throw new LinkageError("This version of ADK is not supported", e);
    }
  }
}
