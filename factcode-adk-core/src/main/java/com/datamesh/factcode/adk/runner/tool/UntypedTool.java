package com.datamesh.factcode.adk.runner.tool;

import com.datamesh.factcode.adk.internal.json.ValueWriter;
import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.message.ToolDefinition;
import java.io.Writer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tool that brings its own JSON Schema, and takes its arguments as JSON. */
public record UntypedTool(ToolDefinition definition, Code code, ValueWriter writer)
    implements Tool {

  @FunctionalInterface
  public interface Code {
    @Nullable Object run(Map<String, Object> arguments, CallScope scope) throws Throwable;
  }

  @Override
  public PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException {
    Map<String, Object> checked =
        Tool.readArguments(definition.parameters(), arguments, ArgumentReader.Mode.FORWARD);
    return scope -> code.run(checked, scope);
  }

  @Override
  public void writeResult(Writer out, @Nullable Object value) {
    writer.write(out, value);
  }
}
