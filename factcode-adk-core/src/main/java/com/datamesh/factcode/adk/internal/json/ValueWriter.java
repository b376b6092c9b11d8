package com.datamesh.factcode.adk.internal.json;

import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Writes a host's object as JSON. */
@FunctionalInterface
public interface ValueWriter {
  void write(Writer out, @Nullable Object value);
}
