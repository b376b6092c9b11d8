package com.datamesh.factcode.adk.internal.json;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.WriterBasedJsonGenerator;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.google.common.base.Suppliers;
import com.google.common.base.Utf8;
import com.google.common.collect.ForwardingMap;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A tool's value that has been written as a JSON object, so that nobody has to write it again.
 *
 * <p>It is also a map, because a host's executor or a plugin may read or change it. Most values are
 * never read, so the text is parsed only on first use.
 */
public final class SerializedResult extends ForwardingMap<String, Object>
    implements JsonSerializable {
  private final String json;
  private final int bytes;
  private final Supplier<Map<String, Object>> parsed;
  private @Nullable Map<String, Object> copy; // Guarded by this.

  private SerializedResult(String json, int bytes, Supplier<Map<String, Object>> parsed) {
    this.json = json;
    this.bytes = bytes;
    this.parsed = parsed;
  }

  /**
   * Writes a value once. A value that is not an object becomes the property {@code result}.
   *
   * @return nothing if the value's JSON is larger than {@code maxBytes}
   * @throws IllegalArgumentException if the value has no JSON form
   */
  public static Optional<SerializedResult> write(
      ValueWriter writer, @Nullable Object value, int maxBytes) {
    // An error keeps its exact form, whatever the settings of the application's mapper are.
    boolean isError = ErrorValues.getText(value).isPresent();
    return JsonWriter.writeValue(isError ? ValueMappers::writeWithDefault : writer, value, maxBytes)
        .map(SerializedResult::asObject)
        .map(SerializedResult::of)
        .filter(written -> written.fitsIn(maxBytes));
  }

  private static SerializedResult of(String json) {
    JsonReader.checkResult(json);
    return new SerializedResult(
        json,
        Utf8.encodedLength(json),
        Suppliers.memoize(() -> objectOrEmpty(JsonReader.readResult(json))));
  }

  private static String asObject(String json) {
    return json.startsWith("{") ? json : "{\"result\":" + json + "}";
  }

  public String json() {
    return json;
  }

  public boolean fitsIn(int maxBytes) {
    return bytes <= maxBytes;
  }

  /** Returns whether the given value has the same members as this JSON. */
  public boolean isJsonOf(Map<String, Object> value) {
    return (value instanceof SerializedResult other && other.isUnchanged())
        ? json.equals(other.json)
        : parsed.get().equals(value);
  }

  /** Returns whether nobody has changed this map, so that its JSON is still true. */
  public synchronized boolean isUnchanged() {
    return copy == null || parsed.get().equals(copy);
  }

  /** Returns a map of the same JSON, which can be changed without changing this one. */
  public SerializedResult mutableCopy() {
    return new SerializedResult(json, bytes, parsed);
  }

  /** ADK asks this of each result, which must not cause a parse. */
  @Override
  public synchronized boolean isEmpty() {
    boolean hasMember = copy == null && json.startsWith("{\"");
    return !hasMember && super.isEmpty();
  }

  @Override
  protected synchronized Map<String, Object> delegate() {
    if (copy == null) {
      copy = JsonValues.mutableCopy(parsed.get());
    }
    return copy;
  }

  /** ADK writes each result for its span, even without a tracer. This lets it copy the text. */
  @Override
  public void serialize(JsonGenerator out, SerializerProvider provider) throws IOException {
    if (out instanceof WriterBasedJsonGenerator && isUnchanged()) {
      out.writeRawValue(json);
    } else {
      provider.defaultSerializeValue(delegate(), out);
    }
  }

  @Override
  public void serializeWithType(
      JsonGenerator out, SerializerProvider provider, TypeSerializer typeIds) throws IOException {
    provider.defaultSerializeValue(delegate(), out);
  }
}
