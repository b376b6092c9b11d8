package com.datamesh.factcode.adk.runner.tool.mcp;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;
import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.ErrorValues;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.JsonWriter;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.tool.TextResults;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Content;
import io.modelcontextprotocol.spec.McpSchema.EmbeddedResource;
import io.modelcontextprotocol.spec.McpSchema.ResourceLink;
import io.modelcontextprotocol.spec.McpSchema.TextContent;
import io.modelcontextprotocol.spec.McpSchema.TextResourceContents;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns an MCP server's result into a tool's value. No text is lost, and none is sent twice. */
public final class McpResults {
  private McpResults() {}

  public static Map<String, Object> toValue(CallToolResult result) {
    List<String> texts =
        requireNonNullElse(result.content(), List.<Content>of()).stream()
            .map(McpResults::textOf)
            .toList();
    Object value =
        result.structuredContent() == null
            ? fromTexts(texts)
            : combine(result.structuredContent(), texts);
    if (!Boolean.TRUE.equals(result.isError())) {
      // Only isError makes an error. Data that looks like one moves down a level.
      return ErrorValues.getText(value).isPresent()
          ? Map.of("result", value)
          : TextResults.asObject(value);
    }
    if (value == null) {
      return ToolResultMessage.errorValue(ToolResultMessage.TOOL_FAILED);
    }
    String hint = result.structuredContent() == null ? String.join("\n", texts) : toText(value);
    return ToolResultMessage.errorValue(ToolResultMessage.TOOL_FAILED, hint);
  }

  static String toText(Object json) {
    return json instanceof String text ? text : JsonWriter.writeDocument(json);
  }

  private static Object combine(Object structured, List<String> texts) {
    // Servers wrap a text, a number or a list in an object, and also send it as text.
    Collection<Object> members = objectOrEmpty(structured).values();
    List<?> elements = listOrEmpty(members.size() == 1 ? members.iterator().next() : structured);
    Object data = structured;
    List<String> others = new ArrayList<>();
    for (int i = 0; i < texts.size(); i++) {
      String text = texts.get(i);
      if (repeats(text, structured)) {
        data =
            read(text); // The text has the exact numbers. The SDK has read the others as doubles.
      } else if (members.stream().noneMatch(member -> repeats(text, member))
          && !(i < elements.size() && repeats(text, elements.get(i)))) {
        others.add(text);
      }
    }
    return others.isEmpty() ? data : Members.nonNull("result", data, "text", fromTexts(others));
  }

  private static boolean repeats(String text, @Nullable Object json) {
    return text.equals(json) || JsonValues.sameMeaning(TextResults.parse(text), json);
  }

  private static @Nullable Object fromTexts(List<String> texts) {
    return switch (texts.size()) {
      case 0 -> null;
      case 1 -> read(texts.getFirst());
      default -> texts.stream().map(McpResults::read).toList();
    };
  }

  /** Only an object or an array is read as JSON. */
  private static Object read(String text) {
    Object json = TextResults.parse(text);
    return json instanceof Map || json instanceof List ? json : text;
  }

  private static String textOf(Content content) {
    if (content instanceof TextContent text) {
      return requireNonNullElse(text.text(), "");
    }
    if (content instanceof EmbeddedResource embedded
        && embedded.resource() instanceof TextResourceContents resource) {
      return resource.text();
    }
    if (content instanceof ResourceLink link) {
      return link.uri();
    }
    return "[Content of type " + content.type() + " was left out, because it is not text.]";
  }
}
