package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.JsonSize;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of one immutable JSON object. The object is the only state, so members that the view
 * does not know are kept, in their order.
 */
@ConversationJson
public abstract sealed class JsonView
    permits UserMessage,
        AssistantMessage,
        ToolResultMessage,
        Block.Text,
        Block.Thinking,
        Block.Other,
        ToolCall,
        ToolDefinition {

  final Map<String, Object> json;

  JsonView(Map<String, Object> json) {
    this.json = json;
  }

  /** Returns a member of this value's JSON, such as one that a provider added. */
  public Optional<Object> member(String name) {
    return Optional.ofNullable(json.get(name));
  }

  /** This JSON with a host's value as one more member. */
  final Map<String, Object> extend(String name, Object value) {
    if (name.equals("role") || name.equals("type")) {
      throw new IllegalArgumentException("\"" + name + "\" cannot be changed");
    }
    return Members.with(json, name, JsonValues.freeze(value, JsonValues.MAX_DEPTH));
  }

  /** The JSON of a message, block or tool. */
  static Map<String, Object> jsonOf(Object view) {
    return ((JsonView) view).json;
  }

  static List<Map<String, Object>> jsonOfAll(List<?> views) {
    List<Map<String, Object>> all = new ArrayList<>(views.size());
    for (Object view : views) {
      all.add(jsonOf(view));
    }
    return List.copyOf(all);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof JsonView view
        && getClass() == view.getClass()
        && json.equals(view.json);
  }

  @Override
  public final int hashCode() {
    return json.hashCode();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName() + "[" + JsonSize.of(json, Integer.MAX_VALUE) + " bytes]";
  }
}
