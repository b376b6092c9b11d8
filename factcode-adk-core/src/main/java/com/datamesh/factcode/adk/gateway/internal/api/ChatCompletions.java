package com.datamesh.factcode.adk.gateway.internal.api;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;
import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** OpenAI's Chat Completions, in the form that the servers which imitate it accept and send. */
public final class ChatCompletions implements Api {

  private static final String REASONING_CONTENT = "reasoning_content";
  private static final List<String> REASONING = List.of(REASONING_CONTENT, "reasoning");
  private static final List<String> SIGNATURES =
      List.of("thinking_blocks", "reasoning_details", "extra_content");

  /** A thinking block's member for the name that it came under. */
  private static final String FIELD = "field";

  @Override
  public String name() {
    return "openai-completions";
  }

  /** Some servers carry meaning in their ids, so a model gets its own ids back. */
  @Override
  public boolean keepsId(String id, boolean own, Set<String> inRequest, List<String> inReply) {
    return own
        ? !id.isBlank() && !inReply.contains(id)
        : PORTABLE_ID.matcher(id).matches() && !inRequest.contains(id);
  }

  /** LiteLLM also puts Claude's thinking in this member, but then with signatures beside it. */
  @Override
  public boolean requiresReasoning(AssistantMessage reply) {
    return reply.content().getFirst() instanceof Block.Thinking thinking
        && fieldOf(thinking, reply).equals(REASONING_CONTENT)
        && reply.member(EXTRA_FIELDS).isEmpty();
  }

  @Override
  public void writeHead(RequestJson out, Context context, @Nullable Object cacheMark) {
    List<Object> tools = new ArrayList<>();
    for (Object function : ToolDeclarations.of(context.tools(), "parameters")) {
      tools.add(Members.nonNull("type", "function", "function", function));
    }
    out.start(Members.nonNull("tools", tools.isEmpty() ? null : tools), "messages");
    if (!context.systemPrompt().isBlank()) {
      out.add(Members.nonNull("role", "system", "content", context.systemPrompt()));
    }
  }

  @Override
  public void writeQuestion(RequestJson out, String text, Suffix suffix) {
    out.add(Members.nonNull("role", "user", "content", suffix.appendTo(text)));
  }

  @Override
  public void writeRound(RequestJson out, Round round, Suffix suffix) {
    AssistantMessage reply = round.reply();
    List<Object> calls = new ArrayList<>();
    for (ToolCall call : reply.toolCalls()) {
      calls.add(call(call, round.ids().get(calls.size()), round.own()));
    }
    Map<String, Object> message = Members.nonNull("role", "assistant");
    String text = reply.text();
    // Some gateways refuse a message without this member, and others refuse an empty string.
    message.put("content", text.isBlank() ? null : text);
    if (!calls.isEmpty()) {
      message.put("tool_calls", calls);
    }
    if (round.own()) {
      addReasoning(message, round);
    }
    if (round.reasoningRequired()) {
      message.putIfAbsent(REASONING_CONTENT, "");
    }
    out.add(message);

    for (int i = 0; i < calls.size(); i++) {
      out.add(
          Members.nonNull(
              "role", "tool",
              "tool_call_id", round.ids().get(i),
              "content", round.resultText(i, suffix)));
    }
  }

  private static Map<String, Object> call(ToolCall call, String id, boolean own) {
    Object function =
        Members.nonNull(
            "name", ToolDeclarations.wireName(call.name()),
            "arguments", RequestJson.text(call.arguments()));
    Map<String, Object> json = Members.nonNull("id", id, "type", "function", "function", function);
    if (own) {
      Api.extraFields(call).forEach(json::putIfAbsent);
    }
    return json;
  }

  private static void addReasoning(Map<String, Object> message, Round round) {
    for (Block block : round.reply().content()) {
      if (block instanceof Block.Thinking thinking) {
        String field = fieldOf(thinking, round.reply());
        if (REASONING.contains(field)) {
          message.putIfAbsent(field, thinking.thinking());
        }
      }
    }
    Api.extraFields(round.reply())
        .forEach((name, value) -> {
          if (round.signaturesValid() || !isSignedByClaude(name, value)) {
            message.putIfAbsent(name, value);
          }
        });
  }

  /** If the name was not stored, it is DeepSeek's, because only DeepSeek insists on reasoning. */
  private static String fieldOf(Block.Thinking thinking, AssistantMessage reply) {
    boolean unnamed = !HistoryWriter.namesItsApi(reply) && !reply.toolCalls().isEmpty();
    return thinking.member(FIELD).orElse(unnamed ? REASONING_CONTENT : "").toString();
  }

  private static boolean isSignedByClaude(String name, Object signatures) {
    return name.equals("thinking_blocks")
        || (name.equals("reasoning_details")
            && signatures instanceof List<?> details
            && details.stream()
                .anyMatch(detail -> detail instanceof Map<?, ?> map && Api.mayBeFromClaude(map)));
  }

  @Override
  public void read(Map<String, Object> body, Reply reply) {
    Reply.checkNoError(body);
    List<Map<String, Object>> choices = Members.objects(body, "choices");
    checkArgument(!choices.isEmpty(), "Not a reply");
    for (Map<String, Object> choice : choices) { // Some gateways spread one reply over several.
      Reply.checkNoError(choice);
      reply.stoppedFor(Members.string(choice, "finish_reason", ""));
      readMessage(reply, Members.object(choice, "message"));
    }
  }

  @Override
  public Usage usage(Map<?, ?> usage) {
    return Tokens.ofOpenAi(usage, "prompt_tokens_details");
  }

  private static void readMessage(Reply reply, Map<String, Object> message) {
    for (String field : REASONING) {
      if (message.get(field) instanceof String reasoning) {
        reply.addLastingThinking(Block.Thinking.of(reasoning).with(FIELD, field));
      }
    }
    for (String field : SIGNATURES) {
      Object signatures = message.get(field);
      if (signatures != null && isSignedByClaude(field, signatures)) {
        reply.addTurnOnlyField(field, signatures);
        reply.bindToHistory();
      } else if (signatures != null) {
        reply.addExtraField(field, signatures);
      }
    }
    if (!listOrEmpty(message.get("images")).isEmpty()
        || !objectOrEmpty(message.get("audio")).isEmpty()) {
      reply.addNonText();
    }
    String text = MessageContent.read(reply, message);
    reply.addParagraph(text.isBlank() ? Members.string(message, "refusal", "") : text);
    for (Map<String, Object> call : Members.objects(message, "tool_calls")) {
      Map<String, Object> function = Members.object(call, "function");
      Object signature = call.get("extra_content");
      reply.addCall(
          call.get("id"),
          Members.string(function, "name", ""),
          function.get("arguments"),
          signature == null ? null : Map.of("extra_content", signature));
    }
  }
}
