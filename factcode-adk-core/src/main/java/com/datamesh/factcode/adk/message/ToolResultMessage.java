package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.ErrorValues;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** What came of one tool call. */
public final class ToolResultMessage extends JsonView implements Message {

  /** The error of a call that certainly never started. */
  public static final String NOT_RUN = "NOT_RUN";

  /** The error of a call that may have taken effect, or may yet. */
  public static final String OUTCOME_UNKNOWN = "OUTCOME_UNKNOWN";

  /** The error of a call whose tool threw. */
  public static final String TOOL_FAILED = "TOOL_FAILED";

  /** The error of a call that a person did not approve. */
  public static final String DENIED = "DENIED";

  /** The error of a call whose arguments do not fit its tool. */
  public static final String INVALID_ARGUMENTS = "INVALID_ARGUMENTS";

  /** The error of a call that the user has no right to make. */
  public static final String FORBIDDEN = "FORBIDDEN";

  private static final String HINT_SEPARATOR = ": ";

  /** Spares most results a parse. An escape in the first name could also spell "error". */
  private static final Pattern MAY_BE_ERROR = Pattern.compile("\\s*\\{\\s*\"(error\"|[ero]*\\\\)");

  private final String toolCallId;
  private final String toolName;
  private final boolean isError;
  private final List<Block> content;

  ToolResultMessage(Map<String, Object> json) {
    super(json);
    toolCallId = Members.string(json, "toolCallId", "");
    toolName = Members.string(json, "toolName", "");
    isError = Members.flag(json, "isError");
    content = MessageJson.content(json);
  }

  /**
   * Creates a result from a tool's value, as an invocation would: an error if its only member is a
   * string {@code error}, and otherwise a success that holds its JSON.
   *
   * @throws IllegalArgumentException if the value has no JSON form
   */
  public static ToolResultMessage of(ToolCall call, Map<String, ?> value) {
    return ofJson(call, MessageJson.writeObject(value));
  }

  /** As {@link #of(ToolCall, Map)}, for a value that is already JSON text. */
  public static ToolResultMessage ofJson(ToolCall call, String json) {
    Optional<String> errorText =
        MAY_BE_ERROR.matcher(json).lookingAt()
            ? ErrorValues.getText(MessageJson.readObject(json))
            : Optional.empty();
    return errorText.map(text -> error(call, text)).orElseGet(() -> success(call, json));
  }

  /** Returns {@code {"error": code}}, the value with which a tool tells the model of a failure. */
  public static Map<String, Object> errorValue(String code) {
    return ErrorValues.create(code);
  }

  /**
   * Returns {@code {"error": "CODE: hint"}}. The hint tells the model how to correct its call. It
   * is stored with the conversation, and never becomes a meter's tag.
   */
  public static Map<String, Object> errorValue(String code, String hint) {
    return errorValue(code + HINT_SEPARATOR + hint);
  }

  /** Creates the result of a call that worked. */
  public static ToolResultMessage success(ToolCall call, String text) {
    return create(call, false, text);
  }

  /** Creates the result of a call that failed with a stable code. */
  public static ToolResultMessage error(ToolCall call, String code) {
    return create(call, true, code);
  }

  private static ToolResultMessage create(ToolCall call, boolean isError, String text) {
    return new ToolResultMessage(
        Members.of(
            "role", "toolResult",
            "toolCallId", call.id(),
            "toolName", call.name(),
            "isError", isError,
            "content", List.of(Block.Text.of(text).json)));
  }

  /** Returns a copy with other text. */
  public ToolResultMessage withText(String text) {
    return new ToolResultMessage(Members.with(json, "content", List.of(Block.Text.of(text).json)));
  }

  public String toolCallId() {
    return toolCallId;
  }

  public String toolName() {
    return toolName;
  }

  public boolean isError() {
    return isError;
  }

  /** Returns an error's code without its hint, or nothing for a success. */
  public Optional<String> errorCode() {
    return isError ? Optional.of(text().split(HINT_SEPARATOR, 2)[0]) : Optional.empty();
  }

  @Override
  public List<Block> content() {
    return content;
  }
}
