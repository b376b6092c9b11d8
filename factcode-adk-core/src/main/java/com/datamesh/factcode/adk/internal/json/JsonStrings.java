package com.datamesh.factcode.adk.internal.json;

import java.util.Arrays;

/** The size of strings in JSON, and the one escape that Jackson leaves out. */
final class JsonStrings {

  /** For each character below 256, its bytes beyond the first. */
  private static final byte[] EXTRA = new byte[256];

  static {
    Arrays.fill(EXTRA, 0, ' ', (byte) 5);
    "\"\\\b\f\n\r\t".chars().forEach(c -> EXTRA[c] = 1);
    Arrays.fill(EXTRA, 128, 256, (byte) 1);
  }

  private JsonStrings() {}

  /** The UTF-8 bytes of the text as a JSON string, quotes included. */
  static long size(String text) {
    long size = text.length() + 2L;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < EXTRA.length) {
        size += EXTRA[c];
      } else if (Character.isSurrogate(c)) {
        size += isHalfPair(text, i) ? 5 : 1;
      } else {
        size += c < 0x800 ? 1 : 2;
      }
    }
    return size;
  }

  /** Half a surrogate pair has no UTF-8 form, so only an escape keeps it. */
  static String escapeHalfPairs(String json) {
    StringBuilder escaped = new StringBuilder(0);
    int copied = 0;
    for (int i = 0; i < json.length(); i++) {
      char c = json.charAt(i);
      if (Character.isSurrogate(c) && isHalfPair(json, i)) {
        escaped.append(json, copied, i).append("\\u").append(Integer.toHexString(c));
        copied = i + 1;
      }
    }
    return copied == 0 ? json : escaped.append(json, copied, json.length()).toString();
  }

  private static boolean isHalfPair(String text, int surrogate) {
    return Character.isHighSurrogate(text.charAt(surrogate))
        ? !Character.isSupplementaryCodePoint(text.codePointAt(surrogate))
        : !Character.isSupplementaryCodePoint(text.codePointBefore(surrogate + 1));
  }
}
