package com.datamesh.factcode.adk.runner.tool;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;

import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.internal.schema.Reading;
import com.datamesh.factcode.adk.message.ToolDefinition;
import java.io.Writer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The code behind one tool. Thread-safe. */
public interface Tool {

  /** A call whose arguments are valid. */
  @FunctionalInterface
  interface PreparedCall {
    /** Returns the tool's value, or a future of it. */
    @Nullable Object run(CallScope scope) throws Throwable;

    /** Throws if {@link #run} would be denied. It has no effect. */
    default void checkAccess() throws Throwable {}
  }

  ToolDefinition definition();

  /** Checks and binds the arguments. It has no effect. */
  PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException;

  /** Writes a value that the tool has returned. */
  void writeResult(Writer out, @Nullable Object value);

  /** Returns the arguments as {@code schema} reads them, or throws {@code INVALID_ARGUMENTS}. */
  static Map<String, Object> readArguments(
      Map<String, Object> schema, Map<String, Object> arguments, ArgumentReader.Mode mode)
      throws ToolException {
    Reading reading = ArgumentReader.read(schema, arguments, mode);
    ToolException.throwIfInvalid(reading.errors());
    return objectOrEmpty(reading.value());
  }
}
