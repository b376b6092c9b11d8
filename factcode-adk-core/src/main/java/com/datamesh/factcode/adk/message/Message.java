package com.datamesh.factcode.adk.message;

import java.util.List;
import java.util.StringJoiner;

/** One entry of a conversation. */
@ConversationJson
public sealed interface Message permits UserMessage, AssistantMessage, ToolResultMessage {

  /** Returns the blocks, in order. Content stored as a string is one text block. */
  List<Block> content();

  /**
   * Returns the text blocks, joined. Thinking is not text. A model may split one sentence over
   * blocks, so nothing stands between those of a reply. Other blocks are separated by a line break.
   */
  default String text() {
    if (content().size() == 1 && content().getFirst() instanceof Block.Text only) {
      return only.text();
    }
    StringJoiner text = new StringJoiner(this instanceof AssistantMessage ? "" : "\n");
    for (Block block : content()) {
      if (block instanceof Block.Text part) {
        text.add(part.text());
      }
    }
    return text.toString();
  }
}
