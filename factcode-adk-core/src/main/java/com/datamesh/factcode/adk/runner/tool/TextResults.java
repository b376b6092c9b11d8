package com.datamesh.factcode.adk.runner.tool;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;

import com.datamesh.factcode.adk.internal.json.JsonReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a result that another library has already turned into text. */
public final class TextResults {
  private TextResults() {}

  /** Returns the JSON value that the text holds, or else the text. */
  public static @Nullable Object parse(@Nullable String text) {
    if (text == null) {
      return null;
    }
    try {
      Object value = JsonReader.read(text);
      // An id such as 4021e581 is a valid number too, but that number is spelled differently.
      return (value instanceof Number && !value.toString().equals(text.strip())) ? text : value;
    } catch (IllegalArgumentException notJson) {
      return text;
    }
  }

  /**
   * Returns an object as it is, an empty object for null, and otherwise {@code {"result": value}}.
   */
  public static Map<String, Object> asObject(@Nullable Object json) {
    return json == null || json instanceof Map<?, ?> ? objectOrEmpty(json) : Map.of("result", json);
  }
}
