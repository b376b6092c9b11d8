package com.datamesh.factcode.adk.runner.tool;

import com.datamesh.factcode.adk.internal.schema.Reading;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Ends a call with an error that the model may read. Only a listener gets the cause. */
@SuppressWarnings("serial")
public final class ToolException extends Exception {

  private final String code;
  private final @Nullable String hint;

  public ToolException(String code, @Nullable String hint, @Nullable Throwable cause) {
    super(code, cause, false, false);
    this.code = code;
    this.hint = hint;
  }

  /** Throws {@code INVALID_ARGUMENTS} if there is any error. Each error starts with its path. */
  public static void throwIfInvalid(List<String> validationErrors) throws ToolException {
    if (!validationErrors.isEmpty()) {
      throw ofInvalidArguments(validationErrors);
    }
  }

  public static ToolException ofInvalidArguments(List<String> validationErrors) {
    String hint =
        validationErrors.stream()
            .limit(Reading.MAX_ERRORS)
            .map(CharMatcher.anyOf(". ")::trimLeadingFrom)
            .collect(Collectors.joining("; "));
    return new ToolException(ToolResultMessage.INVALID_ARGUMENTS, hint, null);
  }

  /** Tells the listeners of the cause, and returns the error for the model. */
  Map<String, Object> report(ToolCall call, ToolLink link) {
    if (getCause() != null) {
      link.reportFailure(call, code, getCause());
    }
    return hint == null
        ? ToolResultMessage.errorValue(code)
        : ToolResultMessage.errorValue(code, hint);
  }
}
