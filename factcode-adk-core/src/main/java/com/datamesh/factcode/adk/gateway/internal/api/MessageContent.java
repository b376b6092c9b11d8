package com.datamesh.factcode.adk.gateway.internal.api;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.Block;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a message's {@code content} on either of OpenAI's APIs, as any server sends it. */
final class MessageContent {

  /**
   * Thinking at the start of the content. The closing tag is missing if the reply was cut off, and
   * the opening tag is missing if the chat template wrote it. A closing tag without an opening tag
   * counts only if it is alone on its line.
   */
  private static final Pattern THINKING =
      Pattern.compile(
          "(?s)\\s*<(think|thought)>(?<tagged>.*?)(</\\1>\\s*|\\z)|\\A(?!.*<think>)(?<prefilled>.*?)(?m:^\\h*</think>\\h*$)\\s*");

  private MessageContent() {}

  /** Returns the message's text, and adds any thinking within the content to the reply. */
  static String read(Reply reply, Map<String, Object> message) {
    return withoutThinking(reply, content(reply, message, "content"));
  }

  /**
   * Returns the text of a string, a part or a list of parts, and adds any thinking to the reply.
   */
  private static String content(Reply reply, Map<String, Object> owner, String member) {
    if (owner.get(member) instanceof List<?> parts) {
      return parts.stream()
          .map(part -> content(reply, Members.nonNull(member, part), member))
          .collect(Collectors.joining());
    }
    if (!(owner.get(member) instanceof Map<?, ?>)) {
      return Members.string(owner, member, "");
    }
    Map<String, Object> part = Members.object(owner, member);
    return switch (Members.string(part, "type", "")) {
      case "text", "output_text", "" -> Members.string(part, "text", "");
      case "refusal" -> Members.string(part, "refusal", "");
      case "thinking", "reasoning" -> {
        String holder = part.containsKey("thinking") ? "thinking" : "text";
        reply.addThinking(Block.Thinking.of(content(reply, part, holder)));
        yield "";
      }
      case "reference" -> ""; // Mistral's citation marks.
      default -> {
        reply.addNonText();
        yield "";
      }
    };
  }

  /** Returns the answer, and adds any thinking before it to the reply. */
  private static String withoutThinking(Reply reply, String content) {
    Matcher thinking = THINKING.matcher(content).useAnchoringBounds(false);
    int answer = 0;
    while (content.indexOf('<', answer) >= 0
        && thinking.region(answer, content.length()).lookingAt()) {
      String prefilled = thinking.group("prefilled");
      if (prefilled != null && endsInCodeBlock(prefilled)) {
        break; // The answer only quotes the tag.
      }
      reply.addThinking(Block.Thinking.of(requireNonNullElse(prefilled, thinking.group("tagged"))));
      answer = thinking.end();
    }
    return content.substring(answer);
  }

  private static boolean endsInCodeBlock(String text) {
    return text.lines().filter(line -> line.matches("\\s*(```|~~~).*")).count() % 2 == 1;
  }
}
