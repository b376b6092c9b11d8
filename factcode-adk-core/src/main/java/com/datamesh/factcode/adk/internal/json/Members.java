package com.datamesh.factcode.adk.internal.json;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Builds JSON objects and reads their members. A member of the wrong type causes an {@link
 * IllegalArgumentException} that names the member, never its value.
 */
public final class Members {

  private Members() {}

  /** An immutable object of alternating names and values, which must be immutable JSON. */
  public static Map<String, Object> of(Object... namesAndValues) {
    Map<String, Object> json = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      json.put((String) namesAndValues[i], requireNonNull(namesAndValues[i + 1]));
    }
    return Collections.unmodifiableMap(json);
  }

  /** A mutable object of alternating names and values, without the members that are null. */
  public static Map<String, Object> nonNull(@Nullable Object... namesAndValues) {
    Map<String, Object> json = new LinkedHashMap<>(8);
    for (int i = 0; i < namesAndValues.length; i += 2) {
      if (namesAndValues[i + 1] != null) {
        json.put((String) namesAndValues[i], namesAndValues[i + 1]);
      }
    }
    return json;
  }

  /** A copy with one member set to an immutable JSON value. */
  public static Map<String, Object> with(
      Map<String, Object> json, String name, @Nullable Object value) {
    Map<String, Object> copy = new LinkedHashMap<>(json);
    copy.put(name, value);
    return Collections.unmodifiableMap(copy);
  }

  public static String string(Map<String, Object> json, String name) {
    if (json.get(name) instanceof String text) {
      return text;
    }
    throw mustBe(name, "a string");
  }

  public static String string(Map<String, Object> json, String name, String ifAbsent) {
    return json.get(name) == null ? ifAbsent : string(json, name);
  }

  public static boolean flag(Map<String, Object> json, String name) {
    Object value = json.get(name);
    if (value != null && !(value instanceof Boolean)) {
      throw mustBe(name, "true or false");
    }
    return Boolean.TRUE.equals(value);
  }

  public static long count(Map<String, Object> json, String name) {
    Object value = json.get(name);
    if (value == null) {
      return 0;
    }
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value instanceof Number number
        && number.doubleValue() == (double) (long) number.doubleValue()) {
      return (long) number.doubleValue();
    }
    throw mustBe(name, "a whole number");
  }

  public static Map<String, Object> object(Map<String, Object> json, String name) {
    Object value = json.get(name);
    return value == null ? Map.of() : asObject(value, "\"" + name + "\"");
  }

  public static List<Map<String, Object>> objects(Map<String, Object> json, String name) {
    return list(json, name, Function.identity());
  }

  /** Reads an array of objects. An error gains the array's name and the index. */
  public static <T> List<T> list(
      Map<String, Object> json, String name, Function<Map<String, Object>, T> reader) {
    Object value = json.get(name);
    if (value == null) {
      return List.of();
    }
    if (!(value instanceof List<?> elements)) {
      throw mustBe(name, "an array");
    }
    List<T> result = new ArrayList<>(elements.size());
    try {
      for (Object element : elements) {
        result.add(reader.apply(asObject(element, "the element")));
      }
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(name + "[" + result.size() + "]: " + e.getMessage());
    }
    return List.copyOf(result);
  }

  @SuppressWarnings("unchecked") // The names in a JSON object are strings.
  public static Map<String, Object> asObject(@Nullable Object value, String what) {
    if (value instanceof Map<?, ?> map) {
      return (Map<String, Object>) map;
    }
    throw new IllegalArgumentException(what + " must be a JSON object");
  }

  private static IllegalArgumentException mustBe(String name, String kind) {
    return new IllegalArgumentException("\"" + name + "\" must be " + kind);
  }

  /** For JSON that is read leniently: any other value counts as an empty object. */
  public static Map<String, Object> objectOrEmpty(@Nullable Object value) {
    return value instanceof Map<?, ?> ? asObject(value, "The value") : Map.of();
  }

  /** For JSON that is read leniently: any other value counts as an empty array. */
  public static List<?> listOrEmpty(@Nullable Object value) {
    return value instanceof List<?> list ? list : List.of();
  }
}
