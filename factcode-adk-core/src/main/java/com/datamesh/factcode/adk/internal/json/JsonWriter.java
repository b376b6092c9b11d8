package com.datamesh.factcode.adk.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Throwables;
import com.google.common.base.Utf8;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Writes compact JSON that survives encoding as UTF-8. */
public final class JsonWriter {

  private static final ObjectMapper DOCUMENTS = new JsonMapper();

  private JsonWriter() {}

  /** Writes a value that holds only JSON values, such as a message or a context. */
  public static String writeDocument(Object json) {
    try {
      return JsonStrings.escapeHalfPairs(DOCUMENTS.writeValueAsString(json));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a host's object, or gives up as soon as it is larger than {@code maxBytes}. */
  public static Optional<String> writeValue(Object value, int maxBytes) {
    return writeValue(ValueMappers::writeWithDefault, value, maxBytes)
        // No character takes more than three bytes.
        .filter(json -> json.length() <= maxBytes / 3 || Utf8.encodedLength(json) <= maxBytes);
  }

  /** Gives up at {@code maxChars}. The text may still be more bytes than that. */
  static Optional<String> writeValue(ValueWriter writer, @Nullable Object value, int maxChars) {
    BoundedWriter out = new BoundedWriter(maxChars);
    try {
      writer.write(out, value);
    } catch (RuntimeException | StackOverflowError e) {
      if (out.overflowed() || Throwables.getRootCause(e) instanceof BoundedWriter.Overflow) {
        return Optional.empty();
      }
      if (Throwables.getRootCause(e) instanceof UnsupportedTypeException unsupported) {
        throw unsupported;
      }
      throw new IllegalArgumentException(
          "A value has no JSON form. Look for NaN, a cycle, a getter that throws, or a value nested deeper than "
              + JsonValues.MAX_DEPTH
              + " levels.",
          e);
    }
    String json = JsonStrings.escapeHalfPairs(out.toString());
    return out.overflowed() ? Optional.empty() : Optional.of(json);
  }
}
