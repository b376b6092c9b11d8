package com.datamesh.factcode.adk.internal.schema;

import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value as one schema reads it.
 *
 * @param value the same object that was read, if nothing has changed
 * @param errors up to {@link #MAX_ERRORS} validation errors. Each starts with its path below the
 *     value, such as {@code .lines[0]}, and never quotes a value.
 */
public record Reading(@Nullable Object value, List<String> errors) {
  public static final int MAX_ERRORS = 10;
  private static final int MAX_NAME_LENGTH = 64;

  public static Reading valid(@Nullable Object value) {
    return new Reading(value, List.of());
  }

  public static Reading invalid(@Nullable Object value, String error) {
    return new Reading(value, List.of(" " + error));
  }

  /**
   * Returns the path segment of a property. The model chose the name, so a long one is truncated.
   */
  public static String toPathSegment(Object name) {
    return "." + Ascii.truncate(name.toString(), MAX_NAME_LENGTH, "...");
  }

  public boolean isValid() {
    return errors.isEmpty();
  }

  /** Adds these errors to those of the enclosing value, with {@code path} as their prefix. */
  void addErrorsTo(List<String> enclosingErrors, String path) {
    for (int i = 0; i < errors.size() && enclosingErrors.size() < MAX_ERRORS; i++) {
      enclosingErrors.add(path + errors.get(i));
    }
  }

  /** Returns the next reading's value, with the errors of both readings. */
  Reading andThen(Reading next) {
    if (isValid()) {
      return next;
    }
    List<String> allErrors = new ArrayList<>(errors);
    next.addErrorsTo(allErrors, "");
    return new Reading(next.value, allErrors);
  }
}
