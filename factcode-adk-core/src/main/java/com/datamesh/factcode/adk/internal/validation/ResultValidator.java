package com.datamesh.factcode.adk.internal.validation;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.internal.projection.Projection;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides whether a tool's value can be its call's result. */
public final class ResultValidator {

  /** What a {@link FunctionTool} returns when its method has thrown. */
  private static final Map<String, Object> CRASH =
      Map.of("status", "error", "message", "An internal error occurred.");

  private ResultValidator() {}

  /** Writes the value as JSON, which runs its getters. Throws if it is too large or is not JSON. */
  public static SerializedResult check(
      ToolCall call,
      @Nullable Map<String, Object> value,
      ToolEnvironment environment,
      int maxBytes) {
    if (value == null) {
      throw refusal(
          call, ErrorCode.INVALID_TOOL_RESULT, "is null. Return an empty map for no data.");
    }
    try {
      Optional<SerializedResult> written =
          (value instanceof SerializedResult already && already.isUnchanged())
              ? Optional.of(already)
              : SerializedResult.write(environment.getMapper()::writeValue, value, maxBytes);
      return written
          .filter(json -> json.fitsIn(maxBytes))
          .orElseThrow(() ->
              refusal(
                  call,
                  ErrorCode.TOOL_RESULT_TOO_LARGE,
                  "is larger than maxToolResultBytes ("
                      + maxBytes
                      + "). Return less, or page it."));
    } catch (IllegalArgumentException e) {
      throw refusal(call, ErrorCode.INVALID_TOOL_RESULT, "is not JSON. " + e.getMessage());
    }
  }

  /** Returns whether the value is how ADK reports that a tool's method has thrown. */
  public static boolean isCrash(@Nullable BaseTool tool, @Nullable Map<String, Object> value) {
    return tool instanceof FunctionTool && CRASH.equals(value);
  }

  /** Returns {@code TOOL_FAILED} in place of such a report, and any other value unchanged. */
  public static Map<String, Object> replaceCrash(
      @Nullable BaseTool tool, Map<String, Object> value) {
    return isCrash(tool, value) ? Projection.errorValue(ToolResultMessage.TOOL_FAILED) : value;
  }

  private static FactCodeException refusal(ToolCall call, ErrorCode code, String problem) {
    return new FactCodeException(code, "the result of " + call.name() + " " + problem);
  }
}
