package com.datamesh.factcode.adk.gateway.internal.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** OpenAI's Responses API, used without any state at the provider. */
public final class OpenAiResponses implements Api {

  private static final int MAX_ID_LENGTH = 64;
  private static final String ENCRYPTED = "encrypted_content";

  /** The member that tells a preamble from the answer. A preamble is stored as thinking. */
  private static final String PHASE = "phase";

  private static final String COMMENTARY = "commentary";

  @Override
  public String name() {
    return "openai-responses";
  }

  @Override
  public Set<String> reservedOptions() {
    return Set.of(
        "input",
        "instructions",
        "prompt",
        "store",
        "background",
        "conversation",
        "context_management",
        "previous_response_id");
  }

  @Override
  public boolean keepsId(String id, boolean own, Set<String> inRequest, List<String> inReply) {
    boolean valid =
        own ? !id.isBlank() && id.length() <= MAX_ID_LENGTH : PORTABLE_ID.matcher(id).matches();
    return valid && !inRequest.contains(id);
  }

  @Override
  public void writeHead(RequestJson out, Context context, @Nullable Object cacheMark) {
    List<Object> tools = new ArrayList<>();
    for (Map<String, Object> function : ToolDeclarations.of(context.tools(), "parameters")) {
      // Without "strict": false, the provider would make optional arguments required.
      Map<String, Object> declaration = Members.nonNull("type", "function", "strict", false);
      declaration.putAll(function);
      tools.add(declaration);
    }
    out.start(Members.nonNull("store", false, "tools", tools.isEmpty() ? null : tools), "input");
    if (!context.systemPrompt().isBlank()) { // Newer models do not cache "instructions".
      out.add(message("system", context.systemPrompt(), null));
    }
  }

  @Override
  public void writeQuestion(RequestJson out, String text, Suffix suffix) {
    out.add(message("user", suffix.appendTo(text), null));
  }

  @Override
  public void writeRound(RequestJson out, Round round, Suffix suffix) {
    if (round.own()) {
      writeOwnReply(out, round);
    } else {
      // Text comes first, because DeepSeek cannot pair calls that have text between them.
      if (!round.reply().text().isBlank()) {
        out.add(message("assistant", round.reply().text(), null));
      }
      for (int i = 0; i < round.ids().size(); i++) {
        out.add(call(round.reply().toolCalls().get(i), round.ids().get(i)));
      }
    }
    for (int i = 0; i < round.ids().size(); i++) {
      out.add(
          Members.nonNull(
              "type", "function_call_output",
              "call_id", round.ids().get(i),
              "output", round.resultText(i, suffix)));
    }
  }

  /** Keeps the items' order. Reasoning is refused unless the item that followed it is sent too. */
  private static void writeOwnReply(RequestJson out, Round round) {
    Object answerPhase = Api.extraFields(round.reply()).get(PHASE);
    Iterator<String> ids = round.ids().iterator();
    List<Object> reasoning = new ArrayList<>();
    for (Block block : round.reply().content()) {
      Object item = null;
      if (block instanceof ToolCall call) {
        item = call(call, ids.next());
      } else if (block instanceof Block.Text text && !text.text().isBlank()) {
        item = message("assistant", text.text(), answerPhase);
      } else if (block instanceof Block.Thinking thinking && thinking.member(PHASE).isPresent()) {
        item = message("assistant", thinking.thinking(), COMMENTARY);
      } else if (block instanceof Block.Thinking thinking && shouldReplay(thinking, round)) {
        reasoning.add(Api.extraFields(thinking));
      }
      if (item != null) {
        reasoning.forEach(out::add);
        reasoning.clear();
        out.add(item);
      }
    }
  }

  /**
   * Signed or encrypted reasoning is sent back only within its turn, because a change of history,
   * account or region makes it invalid. An item with no form of content only refers to state that
   * is not stored.
   */
  private static boolean shouldReplay(Block.Thinking thinking, Round round) {
    Map<String, Object> item = Api.extraFields(thinking);
    boolean sealed = item.containsKey(ENCRYPTED) || item.containsKey("signature");
    return sealed
        ? round.signaturesValid() || (isPlain(item) && round.reasoningRequired())
        : isPlain(item) && !round.reasoningRefused();
  }

  /** Whether the item has reasoning as unsigned text, which stays valid after its turn. */
  private static boolean isPlain(Map<String, Object> item) {
    return item.containsKey("content") && !item.containsKey("signature");
  }

  /** Some servers need the type. An item's own id is left out, because it demands its reasoning. */
  private static Object message(String role, String text, @Nullable Object phase) {
    return Members.nonNull("type", "message", "role", role, PHASE, phase, "content", text);
  }

  private static Object call(ToolCall call, String id) {
    return Members.nonNull(
        "type",
        "function_call",
        "call_id",
        id,
        "name",
        ToolDeclarations.wireName(call.name()),
        "arguments",
        RequestJson.text(call.arguments()));
  }

  @Override
  public void read(Map<String, Object> body, Reply reply) {
    Reply.checkNoError(body);
    checkArgument(body.get("output") != null || body.get("status") != null, "Not a reply");
    String reason = Members.string(Members.object(body, "incomplete_details"), "reason", "");
    reply.stoppedFor(reason.isEmpty() ? Members.string(body, "status", "") : reason);
    for (Map<String, Object> item : Members.objects(body, "output")) {
      if ("incomplete".equals(item.get("status"))) {
        reply.stoppedFor("max_output_tokens");
      }
      switch (Members.string(item, "type", "")) {
        case "message" -> readMessage(reply, item);
        case "reasoning" -> readReasoning(reply, item);
        case "function_call" ->
            reply.addCall(
                item.get("call_id"), Members.string(item, "name", ""), item.get("arguments"), null);
        case "compaction",
            "configuration_update",
            "current_time_reminder" -> {} // These only inform.
        default -> reply.addNonText();
      }
    }
  }

  @Override
  public Usage usage(Map<?, ?> usage) {
    return Tokens.ofOpenAi(usage, "input_tokens_details");
  }

  private static void readMessage(Reply reply, Map<String, Object> item) {
    String text = MessageContent.read(reply, item);
    String phase = Members.string(item, PHASE, "");
    if (!phase.equals(COMMENTARY)) {
      reply.addParagraph(text);
      if (!phase.isEmpty()) {
        reply.addExtraField(PHASE, phase);
      }
    } else if (!text.isBlank()) {
      reply.addLastingThinking(Block.Thinking.of(text).with(PHASE, COMMENTARY));
    }
  }

  /** The item is stored in the form in which it is sent back. Servers refuse empty members. */
  private static void readReasoning(Reply reply, Map<String, Object> item) {
    Map<String, Object> stored = new LinkedHashMap<>(item);
    stored.values().removeIf(value -> value == null || value.equals("") || value.equals(List.of()));
    stored.put("summary", Members.objects(item, "summary"));
    Block.Thinking thinking = Block.Thinking.of("").with(EXTRA_FIELDS, stored);
    if (isPlain(stored)) {
      reply.addLastingThinking(thinking);
    } else {
      reply.addThinking(thinking);
    }
    if (Api.mayBeFromClaude(stored)) {
      reply.bindToHistory();
    }
  }
}
