package com.datamesh.factcode.adk.internal.json;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The JSON of a tool's error: an object whose only property is the string {@code error}. */
public final class ErrorValues {
  private static final String NAME = "error";

  private ErrorValues() {}

  public static Map<String, Object> create(String text) {
    return Map.of(NAME, text);
  }

  /** Returns the error's text, or nothing if {@code value} is not an error. */
  public static Optional<String> getText(@Nullable Object value) {
    // A lookup by name would throw in a sorted map with other keys than strings.
    return value instanceof Map<?, ?> map
            && map.size() == 1
            && map.keySet().iterator().next() instanceof String name
            && name.equals(NAME)
            && map.get(NAME) instanceof String text
        ? Optional.of(text)
        : Optional.empty();
  }
}
