package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.Members;
import java.util.Map;

/** One piece of a message's content. */
@ConversationJson
public sealed interface Block permits Block.Text, Block.Thinking, ToolCall, Block.Other {

  /** Text for people to read. */
  final class Text extends JsonView implements Block {
    private final String text;

    Text(Map<String, Object> json) {
      super(json);
      text = Members.string(json, "text");
    }

    public static Text of(String text) {
      return new Text(Members.of("type", "text", "text", text));
    }

    public String text() {
      return text;
    }
  }

  /** A model's reasoning. It goes back to the transport and never to ADK. */
  final class Thinking extends JsonView implements Block {
    private final String thinking;

    Thinking(Map<String, Object> json) {
      super(json);
      thinking = Members.string(json, "thinking", "");
    }

    public static Thinking of(String thinking) {
      return new Thinking(Members.of("type", "thinking", "thinking", thinking));
    }

    public String thinking() {
      return thinking;
    }

    /** Returns a copy with one more JSON member, such as {@code thinkingSignature}. */
    public Thinking with(String name, Object value) {
      return new Thinking(extend(name, value));
    }
  }

  /** A block of any other type, such as an image. It can be stored, but the adapter refuses it. */
  final class Other extends JsonView implements Block {
    Other(Map<String, Object> json) {
      super(json);
    }
  }
}
