package com.datamesh.factcode.adk.internal.json;

/** Names a type that is not read or written. The message holds no value, so it is safe to show. */
@SuppressWarnings("serial")
public final class UnsupportedTypeException extends IllegalArgumentException {
  public UnsupportedTypeException(Class<?> type, String reason) {
    super("The type " + type.getName() + " " + reason + ".");
  }
}
