package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.Map;

/** A model's request to run one tool. */
public final class ToolCall extends JsonView implements Block {

  private final String id;
  private final String name;
  private final Map<String, Object> arguments;

  ToolCall(Map<String, Object> json) {
    super(json);
    id = Members.string(json, "id", "");
    name = Members.string(json, "name", "");
    arguments = Members.object(json, "arguments");
  }

  /** Creates a call with a deep copy of the arguments. */
  public static ToolCall of(String id, String name, Map<String, ?> arguments) {
    Map<String, Object> copy = JsonValues.freezeObject(arguments);
    return new ToolCall(Members.of("type", "toolCall", "id", id, "name", name, "arguments", copy));
  }

  /** Returns the provider's id, which another reply may use again. */
  public String id() {
    return id;
  }

  public String name() {
    return name;
  }

  /**
   * Returns the arguments, deeply immutable. A value is null, a {@code String}, a {@code Boolean},
   * an {@code Integer}, {@code Long} or {@code BigInteger}, a {@code BigDecimal}, a {@code List} or
   * a {@code Map}.
   */
  public Map<String, Object> arguments() {
    return arguments;
  }

  /** Returns a copy with other arguments. */
  public ToolCall withArguments(Map<String, ?> arguments) {
    return new ToolCall(Members.with(json, "arguments", JsonValues.freezeObject(arguments)));
  }

  /** Returns a copy with one more JSON member, such as a signature. */
  public ToolCall with(String name, Object value) {
    return new ToolCall(extend(name, value));
  }
}
