package com.datamesh.factcode.adk.autoconfigure.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.internal.tool.PrivateFields;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.tool.RegisteredTool;
import com.datamesh.factcode.adk.runner.tool.TextResults;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import com.datamesh.factcode.adk.runner.tool.UntypedTool;
import com.datamesh.factcode.adk.runner.tool.method.FunctionInputTool;
import com.datamesh.factcode.adk.runner.tool.method.JavaMethod;
import com.datamesh.factcode.adk.runner.tool.method.MethodTool;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.execution.ToolCallResultConverter;
import org.springframework.ai.tool.execution.ToolExecutionException;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.ai.util.json.schema.JsonSchemaGenerator;

/**
 * Turns each kind of Spring AI's callbacks into a tool of a toolbox.
 *
 * <p>A callback's own {@code call} gives only text, which Spring AI's mapper has written. So this
 * class takes the method, the function or the MCP client out of the callback. None has a getter.
 */
public final class SpringAiCallbacks {
  /** Compared by name, because a host may have Spring AI without its MCP module. */
  private static final List<String> MCP_CALLBACKS =
      List.of(
          "org.springframework.ai.mcp.SyncMcpToolCallback",
          "org.springframework.ai.mcp.AsyncMcpToolCallback");

  /**
   * Offers a typed tool under a schema that the host wrote. The arguments must fit both schemas.
   */
  private record HostSchemaTool(ToolDefinition definition, Tool tool) implements Tool {
    @Override
    public PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException {
      return tool.prepareCall(
          Tool.readArguments(definition.parameters(), arguments, ArgumentReader.Mode.BIND));
    }

    @Override
    public void writeResult(Writer out, @Nullable Object value) {
      tool.writeResult(out, value);
    }
  }

  private final ToolCallback callback;
  private final ToolContext context;
  private final ToolDefinition definition;
  private final ToolEnvironment environment;

  private SpringAiCallbacks(
      ToolCallback callback, Map<String, Object> context, ToolEnvironment environment) {
    this.callback = callback;
    this.context = new ToolContext(context);
    this.environment = environment;
    var given = callback.getToolDefinition();
    definition =
        ToolDefinition.of(
            given.name(), given.description(), MessageJson.readObject(given.inputSchema()));
  }

  static boolean isCallback(Object source) {
    return source instanceof ToolCallback;
  }

  /** {@code source} is a {@code ToolCallback}. */
  public static RegisteredTool register(
      Object source, Map<String, Object> context, ToolEnvironment environment) {
    ToolCallback callback = (ToolCallback) source;
    return RegisteredTool.create(
        callback.getToolDefinition().name(),
        _ -> new SpringAiCallbacks(callback, context, environment).createTool(),
        environment);
  }

  /** Registers a tool that follows the application of each invocation. */
  public static RegisteredTool register(ToolCallback callback, Map<String, Object> context) {
    return isMcp(callback)
        ? register(callback, context, ToolEnvironment.DEFAULT)
        : RegisteredTool.createRebindable(
            callback.getToolDefinition().name(),
            environment -> new SpringAiCallbacks(callback, context, environment).createTool(),
            SpringToolEnvironment.STANDALONE);
  }

  private static boolean isMcp(ToolCallback callback) {
    return MCP_CALLBACKS.contains(callback.getClass().getName());
  }

  private Tool createTool() {
    SpringAiMethods.refuseReturnDirect(callback.getToolMetadata().returnDirect());
    if (callback instanceof MethodToolCallback) {
      return createMethodTool();
    }
    if (callback.getClass() == FunctionToolCallback.class) {
      return createFunctionTool();
    }
    return isMcp(callback)
        ? McpCallbacks.createTool(callback, definition, context)
        : createTextTool();
  }

  private Tool createMethodTool() {
    Method method = field("toolMethod", Method.class);
    Object bean = PrivateFields.read(MethodToolCallback.class, "toolObject", callback);
    Tool tool =
        new MethodTool(
            definition.name(),
            definition.description(),
            JavaMethod.of(bean, method, /* usesAdkNames= */ false),
            environment,
            Map.of(ToolContext.class, context));
    return applySettings(
        tool, JsonSchemaGenerator.generateForMethodInput(method), method.getGenericReturnType());
  }

  private Tool createFunctionTool() {
    Type inputType = field("toolInputType", Type.class);
    @SuppressWarnings("unchecked") // The function takes the type that is stored beside it.
    BiFunction<@Nullable Object, ToolContext, Object> function =
        field("toolFunction", BiFunction.class);
    Tool tool =
        new FunctionInputTool(
            definition.name(),
            definition.description(),
            inputType,
            input -> function.apply(input, context),
            environment);
    return applySettings(tool, JsonSchemaGenerator.generateForType(inputType), null);
  }

  /**
   * The mapper's schema replaces the one that Spring AI generated, but not one that the host wrote.
   */
  private Tool applySettings(Tool tool, String generatedSchema, @Nullable Type returnType) {
    boolean isGenerated = MessageJson.readObject(generatedSchema).equals(definition.parameters());
    return SpringAiMethods.applyConverter(
        isGenerated ? tool : new HostSchemaTool(definition, tool),
        field("toolCallResultConverter", ToolCallResultConverter.class),
        returnType);
  }

  /** For a host's own callback, which has already made text of its value. */
  private Tool createTextTool() {
    // A method callback within this one would refuse an empty context.
    ToolContext notEmpty =
        context.getContext().isEmpty()
            ? new ToolContext(Map.of("toolName", definition.name()))
            : context;
    UntypedTool.Code code =
        (arguments, _) -> {
          try {
            return TextResults.parse(callback.call(MessageJson.writeObject(arguments), notEmpty));
          } catch (ToolExecutionException wrapper) {
            throw requireNonNullElse(wrapper.getCause(), wrapper);
          }
        };
    return new UntypedTool(definition, code, ValueMappers::writeWithDefault);
  }

  private <T> T field(String name, Class<T> type) {
    return type.cast(requireNonNull(PrivateFields.read(callback.getClass(), name, callback)));
  }
}
