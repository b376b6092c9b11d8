package com.datamesh.factcode.adk.gateway.internal.api;

import com.datamesh.factcode.adk.internal.json.JsonReader;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.JsonView;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The mapping between a conversation and one provider API's JSON. */
public sealed interface Api permits ChatCompletions, OpenAiResponses, AnthropicMessages {

  /** The member of a reply, a call or thinking that holds what must be sent back unchanged. */
  String EXTRA_FIELDS = "extraFields";

  /** The form of a call's id that the strictest servers demand. */
  Pattern PORTABLE_ID = Pattern.compile("[A-Za-z0-9]{9}");

  /**
   * A past reply with the results of its calls.
   *
   * @param ids for each call, the id to send
   * @param own whether this very model gave the reply, so that its reasoning may be sent back
   * @param signaturesValid whether the reply is in the current turn, after the same history that it
   *     was given. Signed and encrypted reasoning is sent back only then.
   * @param reasoningRefused whether the provider has refused reasoning that is as old as this reply
   * @param reasoningRequired whether the provider refuses this reply without its reasoning
   */
  record Round(
      AssistantMessage reply,
      List<String> ids,
      List<Message> results,
      boolean own,
      boolean signaturesValid,
      boolean reasoningRefused,
      boolean reasoningRequired) {

    ToolResultMessage result(int call) {
      return (ToolResultMessage) results.get(call);
    }

    /** A result for an API that has no error flag, with any note after the last result. */
    String resultText(int call, Suffix suffix) {
      ToolResultMessage result = result(call);
      String text =
          result.isError()
              ? RequestJson.text(ToolResultMessage.errorValue(result.text()))
              : result.text();
      return withNote(call, text, suffix);
    }

    String withNote(int call, String text, Suffix suffix) {
      return call == results.size() - 1 ? suffix.appendTo(text) : text;
    }
  }

  /**
   * What is added to a question, or to the last result of a round.
   *
   * @param note words for the model, or an empty string. A note is not a message of its own,
   *     because some servers refuse a user message after a result or after another user message.
   * @param cacheMark the {@code cache_control} that marks the end of the request
   */
  record Suffix(String note, @Nullable Object cacheMark) {
    static final Suffix NONE = new Suffix("", null);

    String appendTo(String text) {
      return note.isEmpty() ? text : text + "\n\n" + note;
    }
  }

  /** The conversation format allows these fields as an object or as JSON text. */
  static Map<String, Object> extraFields(JsonView view) {
    Object stored = view.member(EXTRA_FIELDS).orElse(Map.of());
    return Members.asObject(
        stored instanceof String json ? JsonReader.read(json) : stored, EXTRA_FIELDS);
  }

  /**
   * Whether a piece of reasoning from a gateway, such as OpenRouter, may have Claude's signature.
   */
  static boolean mayBeFromClaude(Map<?, ?> reasoning) {
    return (reasoning.get("format") instanceof String format && !format.equals("unknown"))
        ? format.startsWith("anthropic")
        : reasoning.get("signature") != null;
  }

  /** The {@code api} member of this API's replies. */
  String name();

  default Map.Entry<String, String> keyHeader(String key) {
    return Map.entry("Authorization", "Bearer " + key);
  }

  /** Members that a host must not set, besides those that every API reserves. */
  default Set<String> reservedOptions() {
    return Set.of();
  }

  /** The {@code tool_choice} that allows no call. */
  default Object noToolChoice() {
    return "none";
  }

  /** Whether a call's id may go as it is, given those already in the request and in its reply. */
  boolean keepsId(String id, boolean own, Set<String> inRequest, List<String> inReply);

  /** Whether a model's own reply shows that the model wants reasoning on every reply. */
  default boolean requiresReasoning(AssistantMessage reply) {
    return false;
  }

  /** Writes the system prompt and the tools, and opens the array of messages. */
  void writeHead(RequestJson out, Context context, @Nullable Object cacheMark);

  void writeQuestion(RequestJson out, String text, Suffix suffix);

  void writeRound(RequestJson out, Round round, Suffix suffix);

  /** Reads a response's JSON, or throws {@link IllegalArgumentException} if that is no reply. */
  void read(Map<String, Object> body, Reply reply);

  /** Reads a response's {@code usage} member. */
  Usage usage(Map<?, ?> usage);
}
