package com.datamesh.factcode.adk.gateway.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A buffer of compact JSON in UTF-8. An unpaired surrogate, which providers refuse, becomes U+FFFD.
 *
 * <p>Most of a long request is strings. This class reads each string once, and has no branch for
 * the characters that need an escape. With Jackson's generator, a string takes two slower scans.
 */
final class JsonOutput {

  private static final VarHandle LONG_VIEW =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int ASCII_COUNT = 128;
  private static final int REPLACEMENT_CHARACTER = 0xFFFD;

  /** For each ASCII character, the one to six bytes that it has in a JSON string. */
  private static final long[] ESCAPED_BYTES = new long[ASCII_COUNT];

  private static final int[] ESCAPED_LENGTHS = new int[ASCII_COUNT];

  static {
    for (char c = 0; c < ASCII_COUNT; c++) {
      byte[] escaped = escapeAscii(c).getBytes(UTF_8);
      ESCAPED_BYTES[c] = (long) LONG_VIEW.get(Arrays.copyOf(escaped, Long.BYTES), 0);
      ESCAPED_LENGTHS[c] = escaped.length;
    }
  }

  /** A string is copied here in chunks, because a loop over an array is faster than charAt. */
  private final char[] chunk = new char[256];

  private byte[] buffer = new byte[512];
  private int length;

  void writeValue(@Nullable Object value) {
    switch (value) {
      case String text -> writeString(text);
      case Map<?, ?> object -> writeObject(object);
      case List<?> array -> writeArray(array);
      case null, default -> String.valueOf(value).chars().forEach(c -> writeAscii((char) c));
    }
  }

  void writeProperty(Map.Entry<?, ?> property) {
    writeString(property.getKey().toString());
    writeAscii(':');
    writeValue(property.getValue());
  }

  void writeAscii(char character) {
    reserveBytes(1);
    buffer[length++] = (byte) character;
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer, length);
  }

  private void writeObject(Map<?, ?> object) {
    writeAscii('{');
    int start = length;
    for (Map.Entry<?, ?> property : object.entrySet()) {
      if (length > start) {
        writeAscii(',');
      }
      writeProperty(property);
    }
    writeAscii('}');
  }

  private void writeArray(List<?> array) {
    writeAscii('[');
    int start = length;
    for (Object element : array) {
      if (length > start) {
        writeAscii(',');
      }
      writeValue(element);
    }
    writeAscii(']');
  }

  private void writeString(String text) {
    writeAscii('"');
    for (int offset = 0; offset < text.length(); offset += chunk.length) {
      writeChunk(text, offset, Math.min(chunk.length, text.length() - offset));
    }
    writeAscii('"');
  }

  private void writeChunk(String text, int offset, int charCount) {
    text.getChars(offset, offset + charCount, chunk, 0);
    reserveBytes(charCount * Long.BYTES);
    byte[] target = buffer;
    int position = length;
    for (int i = 0; i < charCount; i++) {
      char c = chunk[i];
      if (c < ASCII_COUNT) {
        LONG_VIEW.set(target, position, ESCAPED_BYTES[c]); // The next write replaces the padding.
        position += ESCAPED_LENGTHS[c];
      } else if (!Character.isSurrogate(c)) {
        position = encodeUtf8(c, target, position);
      } else {
        position = encodeSurrogate(text, offset + i, target, position);
      }
    }
    length = position;
  }

  /** A pair is written at its high surrogate. Returns the next position. */
  private static int encodeSurrogate(String text, int index, byte[] target, int position) {
    if (Character.isSupplementaryCodePoint(text.codePointBefore(index + 1))) {
      return position;
    }
    int codePoint = text.codePointAt(index);
    boolean isPaired = Character.isSupplementaryCodePoint(codePoint);
    return encodeUtf8(isPaired ? codePoint : REPLACEMENT_CHARACTER, target, position);
  }

  /** Writes a code point beyond ASCII, and returns the next position. */
  private static int encodeUtf8(int codePoint, byte[] target, int position) {
    if (codePoint < 0x800) {
      target[position++] = (byte) (0xC0 | (codePoint >> 6));
    } else if (codePoint < 0x10000) {
      target[position++] = (byte) (0xE0 | (codePoint >> 12));
      target[position++] = toContinuationByte(codePoint >> 6);
    } else {
      target[position++] = (byte) (0xF0 | (codePoint >> 18));
      target[position++] = toContinuationByte(codePoint >> 12);
      target[position++] = toContinuationByte(codePoint >> 6);
    }
    target[position++] = toContinuationByte(codePoint);
    return position;
  }

  private static byte toContinuationByte(int bits) {
    return (byte) (0x80 | (bits & 0x3F));
  }

  private void reserveBytes(int count) {
    if (count > buffer.length - length) {
      buffer = Arrays.copyOf(buffer, Math.max(2 * buffer.length, length + count));
    }
  }

  private static String escapeAscii(char c) {
    return new String(JsonStringEncoder.getInstance().quoteAsString(String.valueOf(c)));
  }
}
