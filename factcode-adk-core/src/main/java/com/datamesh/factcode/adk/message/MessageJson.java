package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.JsonReader;
import com.datamesh.factcode.adk.internal.json.JsonSize;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.JsonWriter;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads, writes and measures conversation JSON. Unknown members, their order, nulls and the exact
 * value of every number are kept.
 *
 * <p>Bad input causes an {@link IllegalArgumentException} that says where the fault is and quotes
 * none of the input.
 */
public final class MessageJson {

  /** A call's arguments lie within a message, its content and a block. */
  private static final int MESSAGE_LEVELS = JsonValues.MAX_DEPTH + 3;

  private MessageJson() {}

  /** Reads a whole conversation. */
  public static Context readContext(String json) {
    return Context.fromJson(document(json, MESSAGE_LEVELS + 2));
  }

  /** Reads one message. */
  public static Message readMessage(String json) {
    return message(document(json, MESSAGE_LEVELS));
  }

  /** Reads strict JSON, such as a call's arguments, into a new mutable map. */
  public static Map<String, Object> readObject(String json) {
    return Members.asObject(JsonReader.read(json), "The value");
  }

  /** Writes a whole conversation as compact JSON. */
  public static String write(Context context) {
    return writeAny(context);
  }

  /** Writes one message as compact JSON. */
  public static String write(Message message) {
    return writeAny(message);
  }

  /** Writes an object, which may hold records, enums and {@code java.time} values. */
  public static String writeObject(Map<String, ?> object) {
    return writeObject(object, Integer.MAX_VALUE).orElseThrow();
  }

  /** Writes an object, or stops and returns nothing once it exceeds {@code maxBytes}. */
  public static Optional<String> writeObject(Map<String, ?> object, int maxBytes) {
    return JsonWriter.writeValue(object, maxBytes);
  }

  /** Returns the UTF-8 size of {@link #write(Context)}, or stops at a number above the limit. */
  public static long size(Context context, int limit) {
    return JsonSize.of(context.toJson(), limit);
  }

  /** Returns the UTF-8 size of {@link #write(Message)}, or stops at a number above the limit. */
  public static long size(Message message, int limit) {
    return JsonSize.of(JsonView.jsonOf(message), limit);
  }

  /** Reads any value of this package for a host's mapper. */
  static <T> T read(String json, Class<T> type) {
    Object value;
    if (type == Context.class) {
      value = readContext(json);
    } else if (type == ToolDefinition.class) {
      value = new ToolDefinition(document(json, MESSAGE_LEVELS));
    } else {
      value =
          Block.class.isAssignableFrom(type)
              ? block(document(json, MESSAGE_LEVELS))
              : readMessage(json);
    }
    if (!type.isInstance(value)) {
      throw new IllegalArgumentException("The JSON is not that of a " + type.getSimpleName());
    }
    return type.cast(value);
  }

  /** Writes any value of this package. */
  static String writeAny(Object value) {
    return JsonWriter.writeDocument(
        value instanceof Context context ? context.toJson() : JsonView.jsonOf(value));
  }

  private static Map<String, Object> document(String json, int levels) {
    return Members.asObject(JsonReader.readStored(json, levels), "The document");
  }

  static Message message(Map<String, Object> json) {
    return switch (Members.string(json, "role")) {
      case "user" -> new UserMessage(json);
      case "assistant" -> new AssistantMessage(json);
      case "toolResult" -> new ToolResultMessage(json);
      default ->
          throw new IllegalArgumentException("\"role\" must be user, assistant or toolResult");
    };
  }

  static List<Block> content(Map<String, Object> message) {
    return message.get("content") instanceof String text
        ? List.of(Block.Text.of(text))
        : Members.list(message, "content", MessageJson::block);
  }

  private static Block block(Map<String, Object> json) {
    return switch (Members.string(json, "type")) {
      case "text" -> new Block.Text(json);
      case "thinking" -> new Block.Thinking(json);
      case "toolCall" -> new ToolCall(json);
      default -> new Block.Other(json);
    };
  }
}
