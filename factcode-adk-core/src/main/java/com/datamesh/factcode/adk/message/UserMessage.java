package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.Members;
import java.util.List;
import java.util.Map;

/** What a user said. */
public final class UserMessage extends JsonView implements Message {

  private final List<Block> content;

  UserMessage(Map<String, Object> json) {
    super(json);
    content = MessageJson.content(json);
  }

  public static UserMessage of(String text) {
    return new UserMessage(Members.of("role", "user", "content", text));
  }

  @Override
  public List<Block> content() {
    return content;
  }
}
