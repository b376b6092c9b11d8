package com.datamesh.factcode.adk.internal.json;

import static com.google.common.base.Preconditions.checkArgument;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Spliterator;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes immutable JSON values, in the same form as reading them back would give. */
public final class JsonValues {

  /** How many objects and arrays a value may nest. */
  public static final int MAX_DEPTH = 128;

  private static final int MAX_EXPONENT = 2_000_000_000;

  private JsonValues() {}

  public static Map<String, Object> freezeObject(Map<String, ?> object) {
    return Members.asObject(freeze(object, MAX_DEPTH), "The value");
  }

  public static @Nullable Object freeze(@Nullable Object value, int levels) {
    if (value == null
        || value instanceof String
        || value instanceof Boolean
        || value instanceof Integer
        || (value instanceof BigInteger whole && whole.bitLength() >= Long.SIZE)) {
      return value;
    }
    if (value instanceof Long number) {
      return number == number.intValue() ? (Object) number.intValue() : value;
    }
    if (value instanceof BigDecimal number && number.scale() != 0) {
      // Such a number could be written, but not read again.
      checkArgument(
          Math.abs((long) number.scale()) < MAX_EXPONENT, "A number's exponent is too large");
      return value;
    }
    if (value instanceof Map<?, ?> map) {
      requireLevel(levels);
      // Map.of has another order in each JVM, which would void signatures and prompt caches.
      boolean ordered =
          map.size() < 2 || map.entrySet().spliterator().hasCharacteristics(Spliterator.ORDERED);
      Map<String, @Nullable Object> copy = ordered ? new LinkedHashMap<>() : new TreeMap<>();
      map.forEach((name, member) -> copy.put(name.toString(), freeze(member, levels - 1)));
      return Collections.unmodifiableMap(copy);
    }
    if (value instanceof List<?> list) {
      requireLevel(levels);
      return list.stream().map(element -> freeze(element, levels - 1)).toList();
    }
    return JsonReader.readStored(
        JsonWriter.writeValue(value, Integer.MAX_VALUE).orElseThrow(), levels);
  }

  /** A deep copy of a JSON object that ADK's tools and plugins are free to change. */
  public static Map<String, Object> mutableCopy(Map<?, ?> object) {
    Map<String, Object> copy = new LinkedHashMap<>();
    object.forEach((name, value) -> copy.put(name.toString(), mutableCopyOfValue(value)));
    return copy;
  }

  private static @Nullable Object mutableCopyOfValue(@Nullable Object value) {
    if (value instanceof List<?> list) {
      List<@Nullable Object> copy = new ArrayList<>(list);
      copy.replaceAll(JsonValues::mutableCopyOfValue);
      return copy;
    }
    return value instanceof Map<?, ?> object ? mutableCopy(object) : value;
  }

  private static void requireLevel(int levels) {
    if (levels == 0) {
      throw new IllegalArgumentException(
          "A value is cyclic or nested deeper than " + MAX_DEPTH + " levels");
    }
  }

  /** Compares as JSON. A number's Java type does not matter, and a null member equals none. */
  public static boolean sameMeaning(@Nullable Object a, @Nullable Object b) {
    if (a instanceof Map<?, ?> x && b instanceof Map<?, ?> y) {
      return x.keySet().stream().allMatch(name -> sameMeaning(x.get(name), y.get(name)))
          && y.keySet().stream().allMatch(name -> x.containsKey(name) || y.get(name) == null);
    }
    if (a instanceof List<?> x && b instanceof List<?> y) {
      return x.size() == y.size()
          && IntStream.range(0, x.size()).allMatch(i -> sameMeaning(x.get(i), y.get(i)));
    }
    if (a instanceof Number x && b instanceof Number y && !x.equals(y)) {
      return (x instanceof Double || y instanceof Double)
          ? Double.parseDouble(x.toString()) == Double.parseDouble(y.toString())
          : JsonTypes.decimal(x).compareTo(JsonTypes.decimal(y)) == 0;
    }
    return Objects.equals(a, b);
  }
}
