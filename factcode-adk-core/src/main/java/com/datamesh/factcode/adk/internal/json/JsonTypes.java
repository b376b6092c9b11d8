package com.datamesh.factcode.adk.internal.json;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types of JSON Schema. */
public final class JsonTypes {
  private JsonTypes() {}

  /** Returns the names in a schema's keyword {@code type}, which may be one name or a list. */
  public static List<?> namedBy(Map<?, ?> schema) {
    return schema.get("type") instanceof String name
        ? List.of(name)
        : listOrEmpty(schema.get("type"));
  }

  /** Returns whether the value has one of the types that the schema names, if it names any. */
  public static boolean allows(Map<?, ?> schema, @Nullable Object value) {
    List<?> types = namedBy(schema);
    return types.isEmpty() || types.stream().anyMatch(type -> hasType(value, type));
  }

  public static BigDecimal decimal(Number number) {
    return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
  }

  private static boolean hasType(@Nullable Object value, @Nullable Object type) {
    return switch (String.valueOf(type)) {
      case "string" -> value instanceof String;
      case "boolean" -> value instanceof Boolean;
      case "number" -> value instanceof Number;
      case "integer" -> value instanceof Number number && isWhole(decimal(number));
      case "array" -> value instanceof List;
      case "object" -> value instanceof Map;
      case "null" -> value == null;
      default -> true;
    };
  }

  /** In JSON Schema, 2.0 is an integer. */
  private static boolean isWhole(BigDecimal number) {
    return number.scale() <= 0 || number.stripTrailingZeros().scale() <= 0;
  }
}
