package com.datamesh.factcode.adk.internal.schema;

import static com.datamesh.factcode.adk.internal.json.JsonTypes.decimal;
import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;

import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The keywords that apply to a value itself, and not to its properties or elements. */
public final class ValueKeywords {
  public static final String DATE_EXAMPLE = "2026-01-31";
  public static final String DATE_TIME_EXAMPLE = "2026-01-31T09:30:00Z";

  private ValueKeywords() {}

  /** Applies {@code type}, {@code enum} and {@code const}. */
  static Reading checkType(Map<String, Object> schema, @Nullable Object value) {
    if (!JsonTypes.allows(schema, value)) {
      return Reading.invalid(value, "must be of type " + join(JsonTypes.namedBy(schema), " or "));
    }
    List<?> constants = getConstants(schema);
    return constants.isEmpty()
            || constants.stream().anyMatch(each -> JsonValues.sameMeaning(each, value))
        ? Reading.valid(value)
        : Reading.invalid(value, "must be one of " + join(constants, ", "));
  }

  /** Applies {@code minimum}, {@code maximum}, the date formats and a {@link ScalarRule}. */
  static Reading checkRange(Map<String, Object> schema, @Nullable Object value) {
    if (value instanceof Number number) {
      if (schema.get("minimum") instanceof Number min
          && decimal(number).compareTo(decimal(min)) < 0) {
        return Reading.invalid(value, "must be at least " + min);
      }
      if (schema.get("maximum") instanceof Number max
          && decimal(number).compareTo(decimal(max)) > 0) {
        return Reading.invalid(value, "must be at most " + max);
      }
    } else if (value instanceof String text && schema.get("format") instanceof String format) {
      if (format.equals("date") && !canParse(DateTimeFormatter.ISO_LOCAL_DATE, text)) {
        return Reading.invalid(value, "must be a date such as " + DATE_EXAMPLE);
      }
      if (format.equals("date-time") && !canParse(DateTimeFormatter.ISO_DATE_TIME, text)) {
        return Reading.invalid(value, "must be a date and time such as " + DATE_TIME_EXAMPLE);
      }
    }
    return value != null && schema.get(ScalarRule.KEYWORD) instanceof ScalarRule rule
        ? rule.apply(value)
        : Reading.valid(value);
  }

  static List<?> getConstants(Map<String, Object> schema) {
    return schema.containsKey("const")
        ? Collections.singletonList(schema.get("const"))
        : listOrEmpty(schema.get("enum"));
  }

  private static boolean canParse(DateTimeFormatter format, String text) {
    try {
      format.parse(text);
      return true;
    } catch (DateTimeParseException _) {
      return false;
    }
  }

  private static String join(List<?> values, String separator) {
    return values.stream().map(String::valueOf).collect(Collectors.joining(separator));
  }
}
