package com.datamesh.factcode.adk.internal.tool;

import com.google.adk.tools.FunctionTool;
import java.lang.reflect.Field;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the fields of ADK's and Spring AI's tools that have no public getter. */
public final class PrivateFields {
  private PrivateFields() {}

  public static @Nullable Object read(Class<?> type, String name, Object instance) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(instance);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This version of " + type.getName() + " is not supported", e);
    }
  }

  public static boolean requiresConfirmation(FunctionTool tool) {
    return Objects.equals(read(FunctionTool.class, "requireConfirmation", tool), true);
  }
}
