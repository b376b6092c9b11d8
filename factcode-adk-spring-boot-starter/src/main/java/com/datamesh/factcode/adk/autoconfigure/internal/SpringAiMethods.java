package com.datamesh.factcode.adk.autoconfigure.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.tool.TextResults;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import com.datamesh.factcode.adk.runner.tool.method.JavaMethod;
import com.datamesh.factcode.adk.runner.tool.method.MethodTool;
import java.io.Writer;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.execution.DefaultToolCallResultConverter;
import org.springframework.ai.tool.execution.ToolCallResultConverter;
import org.springframework.ai.tool.support.ToolUtils;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Reads Spring AI's {@code @Tool}. This class is loaded only if the host has Spring AI. */
final class SpringAiMethods {

  /** A host's own converter takes the place of the mapper, because it may hide something. */
  private record ConvertingTool(
      Tool tool, ToolCallResultConverter converter, @Nullable Type returnType) implements Tool {
    @Override
    public ToolDefinition definition() {
      return tool.definition();
    }

    @Override
    public PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException {
      return tool.prepareCall(arguments);
    }

    @Override
    public void writeResult(Writer out, @Nullable Object value) {
      ValueMappers.writeWithDefault(out, TextResults.parse(converter.convert(value, returnType)));
    }
  }

  private SpringAiMethods() {}

  static boolean isTool(Method method) {
    return AnnotatedElementUtils.hasAnnotation(
        method, org.springframework.ai.tool.annotation.Tool.class);
  }

  static Tool createTool(JavaMethod method, ToolEnvironment environment) {
    Method declared = method.declared();
    refuseReturnDirect(ToolUtils.getToolReturnDirect(declared));
    Tool tool =
        new MethodTool(
            ToolUtils.getToolName(declared),
            ToolUtils.getToolDescription(declared),
            method,
            environment,
            Map.of(ToolContext.class, new ToolContext(Map.of())));
    return applyConverter(
        tool, ToolUtils.getToolCallResultConverter(declared), declared.getGenericReturnType());
  }

  static void refuseReturnDirect(boolean returnDirect) {
    checkArgument(!returnDirect, "It has returnDirect, but every result goes to the model.");
  }

  static Tool applyConverter(
      Tool tool, ToolCallResultConverter converter, @Nullable Type returnType) {
    return converter.getClass() == DefaultToolCallResultConverter.class
        ? tool
        : new ConvertingTool(tool, converter, returnType);
  }
}
