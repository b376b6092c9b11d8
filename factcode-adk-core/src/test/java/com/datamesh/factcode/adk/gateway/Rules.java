package com.datamesh.factcode.adk.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What providers refuse, of the strictest kind each. A broken rule is an {@link AssertionError}.
 */
final class Rules {

  private Rules() {}

  static void check(JsonNode request, Dialect api, Set<String> issuedIds) {
    assertThat(request.toString().codePoints().noneMatch(c -> c >= 0xd800 && c <= 0xdfff))
        .as("no half pair")
        .isTrue();
    assertThat(request.has("tools") ? !request.get("tools").isEmpty() : !request.has("tool_choice"))
        .isTrue();
    for (JsonNode tool : request.path("tools")) {
      JsonNode function = api == Dialect.CHAT ? tool.get("function") : tool;
      name(function);
      schema(function.get(api == Dialect.ANTHROPIC ? "input_schema" : "parameters"));
    }
    if (!request.has("tools") && request.path("model").asText().equals("bedrock")) {
      assertThat(request.toString()).doesNotContain("tool_calls", "tool_use", "function_call");
    }
    switch (api) {
      case CHAT -> chatCompletions(request, issuedIds);
      case RESPONSES -> responses(request);
      case ANTHROPIC -> anthropic(request);
    }
  }

  private static void schema(JsonNode schema) {
    assertThat(schema.path("type").asText()).isEqualTo("object");
    assertThat(schema.path("properties").isObject()).isTrue();
    assertThat(Stream.of("anyOf", "oneOf", "allOf", "not", "enum", "$ref")).noneMatch(schema::has);
    assertThat(schema.findParents("type"))
        .noneMatch(nested ->
            nested.get("type").asText().equals("array") && !nested.path("items").isObject());
    for (JsonNode reference : schema.findValues("$ref")) {
      if (reference.asText().startsWith("#/")) {
        String pointer = URLDecoder.decode(reference.asText().substring(1), UTF_8);
        assertThat(schema.at(pointer).isMissingNode()).as("%s dangles", reference).isFalse();
      }
    }
    assertThat(schema.toString())
        .as("64-bit bounds")
        .doesNotContain("imum\":9223372036854775807", "imum\":-9223372036854775808");
  }

  /** A copy without cache marks, which neither a signature nor the cache's key covers. */
  static JsonNode withoutMarks(JsonNode json) {
    JsonNode copy = json.deepCopy();
    copy.findParents("cache_control")
        .forEach(owner -> ((ObjectNode) owner).remove("cache_control"));
    return copy;
  }

  private static void responses(JsonNode request) {
    assertThat(request.path("store").asBoolean(true)).isFalse();
    assertThat(Stream.of("instructions", "messages", "previous_response_id"))
        .noneMatch(request::has);
    request
        .path("tools")
        .forEach(tool -> assertThat(tool.path("strict").asBoolean(true)).isFalse());
    Set<String> ids = new HashSet<>();
    List<String> open = new ArrayList<>();
    String last = "";
    for (JsonNode item : request.get("input")) {
      String kind = item.path("role").asText(item.path("type").asText());
      assertThat(item.has("type")).as("every item has a type").isTrue();
      if (last.equals("reasoning")) {
        assertThat(kind)
            .as("the item after reasoning")
            .isIn("reasoning", "assistant", "function_call");
      }
      assertThat(item.has("id")).as("only reasoning has an id").isEqualTo(kind.equals("reasoning"));
      switch (kind) {
        case "reasoning" -> {
          assertThat(item.path("summary").isArray()).isTrue();
          assertThat(Stream.of("encrypted_content", "content", "signature"))
              .anyMatch(item::hasNonNull);
          assertThat(item.valueStream()).noneMatch(JsonNode::isNull);
        }
        case "function_call" -> {
          String id = item.get("call_id").asText();
          assertThat(id.length() <= 64 && !id.isBlank() && ids.add(id)).as("id %s", id).isTrue();
          assertThat(item.get("arguments").asText()).startsWith("{").endsWith("}");
          open.add(id);
          name(item);
        }
        case "function_call_output" ->
            assertThat(open.remove(item.get("call_id").asText())).isTrue();
        case "assistant" -> assertThat(item.path("type").asText()).isEqualTo("message");
        default -> {
          assertThat(last + " " + kind).isIn(" system", " user", "system user", "assistant user");
          assertThat(open).isEmpty();
        }
      }
      assertThat(item.has("role") && item.get("content").asText().isBlank()).isFalse();
      last = kind;
    }
    assertThat(open).isEmpty();
    assertThat(last).isIn("user", "function_call_output");
  }

  /** What Claude's signature on the message at this index is bound to. */
  static String signature(JsonNode marked, int index) {
    JsonNode request = withoutMarks(marked);
    List<JsonNode> prefix = new ArrayList<>(List.of(request.path("system"), request.path("tools")));
    IntStream.range(0, index).forEach(i -> prefix.add(request.path("messages").get(i)));
    return "sig" + prefix.toString().hashCode();
  }

  private static void chatCompletions(JsonNode request, Set<String> issuedIds) {
    String last = "assistant";
    List<String> open = new ArrayList<>();
    JsonNode messages = request.get("messages");
    for (int i = messages.get(0).get("role").asText().equals("system") ? 1 : 0;
        i < messages.size();
        i++) {
      JsonNode message = messages.get(i);
      String role = message.get("role").asText();
      assertThat(last + " " + role)
          .isIn(
              "assistant user", "user assistant", "assistant tool", "tool tool", "tool assistant");
      assertThat(message.path("content").isNull() || !message.path("content").asText().isEmpty())
          .as("content is null or text")
          .isTrue();
      assertThat(message.has("tool_calls") || !message.path("content").asText().isBlank())
          .as("not empty")
          .isTrue();
      assertThat(
              role.equals("tool")
                  ? open.remove(message.get("tool_call_id").asText())
                  : open.isEmpty())
          .as("paired")
          .isTrue();
      for (JsonNode call : message.path("tool_calls")) {
        String id = call.get("id").asText();
        assertThat(issuedIds.contains(id) || id.matches("[A-Za-z0-9]{9}")).as("id %s", id).isTrue();
        assertThat(open).doesNotContain(id);
        open.add(id);
        name(call.get("function"));
        assertThat(call.at("/function/arguments").asText()).startsWith("{").endsWith("}");
      }
      for (JsonNode block : message.path("thinking_blocks")) {
        bound(block, request, i);
      }
      last = role;
    }
    assertThat(open).isEmpty();
    assertThat(last).isNotEqualTo("assistant");
  }

  private static void anthropic(JsonNode request) {
    assertThat(request.path("max_tokens").asInt()).isPositive();
    List<JsonNode> marks = request.findValues("cache_control");
    assertThat(marks).hasSizeLessThanOrEqualTo(4);
    assertThat(Set.copyOf(marks)).as("marks agree on their lifetime").hasSizeLessThanOrEqualTo(1);
    Set<String> ids = new HashSet<>();
    List<String> open = new ArrayList<>();
    JsonNode messages = request.get("messages");
    for (int i = 0; i < messages.size(); i++) {
      JsonNode content = messages.get(i).get("content");
      assertThat(messages.get(i).get("role").asText()).isEqualTo(i % 2 == 0 ? "user" : "assistant");
      assertThat(content.isArray() ? !content.isEmpty() : !content.asText().isBlank())
          .as("not empty")
          .isTrue();
      for (JsonNode block : content) {
        switch (block.get("type").asText()) {
          case "text" -> {
            assertThat(block.get("text").asText().isBlank()).isFalse();
            assertThat(content.get(0).has("tool_use_id")).as("text after a result").isFalse();
          }
          case "tool_result" -> assertThat(open.remove(block.get("tool_use_id").asText())).isTrue();
          case "tool_use" -> {
            String id = block.get("id").asText();
            assertThat(id.matches("[A-Za-z0-9_-]{1,64}") && ids.add(id)).as("id %s", id).isTrue();
            assertThat(block.get("input").isObject()).isTrue();
            open.add(id);
            name(block);
          }
          default -> bound(block, request, i);
        }
      }
      assertThat(i % 2 == 1 || open.isEmpty()).as("every call is answered at once").isTrue();
    }
    assertThat(messages.size() % 2).isOne();
  }

  private static void bound(JsonNode thinking, JsonNode request, int index) {
    if (thinking.path("signature").asText().startsWith("sig")) {
      assertThat(thinking.get("signature").asText()).isEqualTo(signature(request, index));
    }
  }

  private static void name(JsonNode owner) {
    assertThat(owner.get("name").asText()).matches("[A-Za-z_][A-Za-z0-9_-]{0,63}");
  }
}
