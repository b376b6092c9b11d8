package com.datamesh.factcode.adk.internal.json;

import java.io.IOException;
import java.io.Writer;

/** Collects text up to a length, so that an endless value cannot fill the heap. */
final class BoundedWriter extends Writer {
  @SuppressWarnings("serial")
  static final class Overflow extends IOException {}

  private final StringBuilder text = new StringBuilder();
  private final int maxChars;
  private boolean overflowed;

  BoundedWriter(int maxChars) {
    this.maxChars = maxChars;
  }

  @Override
  public void write(char[] chars, int offset, int length) throws IOException {
    if (length > maxChars - text.length()) {
      overflowed = true;
      throw new Overflow();
    }
    text.append(new String(chars, offset, length)); // Copied in bulk, unlike a char[].
  }

  /** This is true even if a host's serializer has swallowed the exception. */
  boolean overflowed() {
    return overflowed;
  }

  @Override
  public String toString() {
    return text.toString();
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
