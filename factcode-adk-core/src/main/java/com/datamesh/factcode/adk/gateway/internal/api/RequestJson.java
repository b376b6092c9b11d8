package com.datamesh.factcode.adk.gateway.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;

/** A request's JSON, written one message at a time and in one or more parts. */
public final class RequestJson {

  private final JsonOutput out = new JsonOutput();
  private boolean hasMessages;

  /** Starts a part, given whether the earlier parts hold a message. */
  RequestJson(boolean hasMessages) {
    this.hasMessages = hasMessages;
  }

  /** A value as JSON text, for where the API wants JSON within a string. */
  static String text(Object value) {
    JsonOutput json = new JsonOutput();
    json.writeValue(value);
    return new String(json.toBytes(), UTF_8);
  }

  /** Writes the properties that come before the messages, and opens the array of messages. */
  void start(Map<String, Object> properties, String arrayName) {
    out.writeAscii('{');
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      out.writeProperty(property);
      out.writeAscii(',');
    }
    out.writeValue(arrayName);
    out.writeAscii(':');
    out.writeAscii('[');
  }

  void add(Object message) {
    if (hasMessages) {
      out.writeAscii(',');
    }
    out.writeValue(message);
    hasMessages = true;
  }

  /** Closes the array of messages, and writes the properties that come after it. */
  void finish(Map<String, Object> properties) {
    out.writeAscii(']');
    for (Map.Entry<String, Object> property : properties.entrySet()) {
      out.writeAscii(',');
      out.writeProperty(property);
    }
    out.writeAscii('}');
  }

  boolean hasMessages() {
    return hasMessages;
  }

  byte[] toBytes() {
    return out.toBytes();
  }
}
