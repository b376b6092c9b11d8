package com.datamesh.factcode.adk.gateway.internal.api;

import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.common.base.CharMatcher;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognizes a call that a model wrote as text, because its server did not parse the call. The
 * markup is never turned into a call: the model is asked again.
 */
final class CallMarkup {

  /** How the chat templates of open models start a call. */
  private static final Pattern START =
      Pattern.compile(
          String.join(
              "|",
              "<(\\w+:)?(tool|function)_(calls?|use)>\\s*([{\\[<]|[\\w.-]+\\s*[<{(])",
              "<function=[\\w.-]+",
              "<(\\w+:)?invoke name=",
              "\\[TOOL_CALLS]\\s*[\\w.-]*[\\[{]",
              "<[|\uFF5C](python_tag|tool.call|DSML)[^>]*>\\s*[{<\\w]",
              "\\A\\[?\\s*\\{\\s*\"name\"\\s*:\\s*\"(?<bare>[\\w.-]+)\"\\s*,\\s*\"(arguments|parameters)\""));

  /** Code blocks, inline code and quoted lines. */
  private static final Pattern QUOTATION =
      Pattern.compile("(?s:(```|~~~).*?(\\1|\\z))|`[^`\\n]*`|(?m:^>.*)");

  private static final CharMatcher OPENING = CharMatcher.anyOf("<[{");
  private static final CharMatcher CLOSING = CharMatcher.anyOf(">]}");

  private CallMarkup() {}

  /**
   * Markup outside a quotation is a call if it starts the text, or if it ends the text and names a
   * tool on offer. Markup in the middle of a sentence is only mentioned.
   */
  static boolean isCall(String text, List<ToolDefinition> tools) {
    if (tools.isEmpty() || OPENING.matchesNoneOf(text)) {
      return false;
    }
    String unquoted = QUOTATION.matcher(text).replaceAll("'").strip();
    Matcher markup = START.matcher(unquoted);
    if (!markup.find()) {
      return false;
    }
    String rest = unquoted.substring(markup.start());
    boolean namesTool =
        tools.stream().anyMatch(tool -> rest.contains(ToolDeclarations.wireName(tool.name())));
    boolean startsText = markup.start() == 0 && markup.group("bare") == null;
    boolean endsText = CLOSING.matches(rest.charAt(rest.length() - 1));
    return startsText ? endsText || namesTool : endsText && namesTool;
  }
}
