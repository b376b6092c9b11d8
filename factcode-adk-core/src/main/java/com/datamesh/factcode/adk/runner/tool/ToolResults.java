package com.datamesh.factcode.adk.runner.tool;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.internal.json.ErrorValues;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.internal.json.ValueWriter;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.common.base.Ascii;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a result that the invocation will accept, so that the model can always go on. */
final class ToolResults {
  private static final int MAX_BYTES = Limits.defaults().maxToolResultBytes();

  /** An error with a hint of this length always fits. */
  private static final int SHORT_ERROR_CHARS = 200;

  private static final Map<String, Object> TOO_LARGE =
      ToolResultMessage.errorValue(
          ErrorCode.TOOL_RESULT_TOO_LARGE.name(),
          "The tool did finish, but its result is too large. Ask for less, and repeat no change.");
  private static final String UNWRITABLE =
      "The tool did finish, but its result cannot be shown. Do not repeat the call.";

  private ToolResults() {}

  static Map<String, Object> of(
      ToolCall call, @Nullable Object value, ValueWriter writer, ToolLink link) {
    Optional<SerializedResult> written;
    try {
      written = SerializedResult.write(writer, value, MAX_BYTES);
    } catch (IllegalArgumentException noJsonForm) {
      Throwable cause = requireNonNullElse(noJsonForm.getCause(), noJsonForm);
      return new ToolException(ErrorCode.INVALID_TOOL_RESULT.name(), UNWRITABLE, cause)
          .report(call, link);
    }
    if (written.isPresent() && link.tryReserveBytes(call, written.get())) {
      return written.get();
    }
    // An error that is too large keeps its code, because the tool may not have run.
    return ErrorValues.getText(value)
        .map(text -> ErrorValues.create(Ascii.truncate(text, SHORT_ERROR_CHARS, "...")))
        .orElse(TOO_LARGE);
  }

  static Map<String, Object> ofError(ToolCall call, Map<String, Object> error, ToolLink link) {
    return of(call, error, ValueMappers::writeWithDefault, link);
  }
}
