package com.datamesh.factcode.adk.internal.json;

import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Counts the UTF-8 bytes that {@link JsonWriter} would write, without writing them. */
public final class JsonSize implements BiConsumer<Object, @Nullable Object> {

  private final long limit;
  private long size;

  private JsonSize(long limit) {
    this.limit = limit;
  }

  /** The size of a JSON value if that is at most {@code limit}, or else some larger number. */
  public static long of(Object value, long limit) {
    JsonSize counter = new JsonSize(limit);
    counter.add(value);
    return counter.size;
  }

  private void add(@Nullable Object value) {
    switch (value) {
      case String text ->
          size += text.length() > limit - size ? text.length() : JsonStrings.size(text);
      case Map<?, ?> object -> {
        size += Math.max(2 * object.size() + 1, 2); // Braces, colons and commas.
        object.forEach(this);
      }
      case List<?> array -> {
        size += Math.max(array.size() + 1, 2); // Brackets and commas.
        for (int i = 0; i < array.size() && size <= limit; i++) {
          add(array.get(i));
        }
      }
      case null, default -> size += String.valueOf(value).length();
    }
  }

  /** Adds one member of an object. */
  @Override
  public void accept(Object name, @Nullable Object value) {
    if (size <= limit) {
      add(name);
      add(value);
    }
  }
}
