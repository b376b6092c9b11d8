package com.datamesh.factcode.adk.gateway.internal.api;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Anthropic's Messages API. */
public final class AnthropicMessages implements Api {

  private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,64}");

  // Members of a thinking block.
  private static final String SIGNATURE = "thinkingSignature";
  private static final String REDACTED = "redacted";

  @Override
  public String name() {
    return "anthropic-messages";
  }

  @Override
  public Map.Entry<String, String> keyHeader(String key) {
    return Map.entry("x-api-key", key);
  }

  @Override
  public boolean keepsId(String id, boolean own, Set<String> inRequest, List<String> inReply) {
    return ID.matcher(id).matches() && !inRequest.contains(id);
  }

  @Override
  public Object noToolChoice() {
    return Map.of("type", "none");
  }

  @Override
  public void writeHead(RequestJson out, Context context, @Nullable Object cacheMark) {
    Map<String, Object> head = new LinkedHashMap<>();
    String prompt = context.systemPrompt();
    if (!prompt.isBlank()) {
      head.put("system", cacheMark == null ? prompt : List.of(marked(text(prompt), cacheMark)));
    }
    if (!context.tools().isEmpty()) {
      head.put("tools", ToolDeclarations.of(context.tools(), "input_schema"));
    }
    out.start(head, "messages");
  }

  /** A question is always a list of blocks, so that it keeps its form when the mark moves on. */
  @Override
  public void writeQuestion(RequestJson out, String text, Suffix suffix) {
    List<Map<String, Object>> blocks = new ArrayList<>(List.of(text(text)));
    if (!suffix.note().isEmpty()) {
      blocks.add(text(suffix.note()));
    }
    writeUser(out, blocks, suffix);
  }

  @Override
  public void writeRound(RequestJson out, Round round, Suffix suffix) {
    List<Object> blocks = new ArrayList<>();
    List<Map<String, Object>> results = new ArrayList<>();
    for (Block block : round.reply().content()) {
      if (block instanceof Block.Text text && !text.text().isBlank()) {
        blocks.add(text(text.text()));
      } else if (block instanceof Block.Thinking thinking && shouldReplay(thinking, round)) {
        blocks.add(thinking(thinking));
      } else if (block instanceof ToolCall call) {
        blocks.add(call(call, round.ids().get(results.size())));
        results.add(result(round, results.size(), suffix));
      }
    }
    out.add(Members.nonNull("role", "assistant", "content", blocks));
    if (!results.isEmpty()) {
      writeUser(out, results, suffix);
    }
  }

  private static void writeUser(RequestJson out, List<Map<String, Object>> blocks, Suffix suffix) {
    int last = blocks.size() - 1;
    if (suffix.cacheMark() != null) {
      blocks.set(last, marked(blocks.get(last), suffix.cacheMark()));
    }
    out.add(Members.nonNull("role", "user", "content", blocks));
  }

  /** Marks go on blocks, because some compatible gateways refuse one at the top of the request. */
  private static Map<String, Object> marked(Map<String, Object> block, Object cacheMark) {
    return Members.with(block, "cache_control", cacheMark);
  }

  private static Map<String, Object> text(String text) {
    return Members.nonNull("type", "text", "text", text);
  }

  private static Object thinking(Block.Thinking thinking) {
    Object signature = thinking.member(SIGNATURE).orElse(null);
    return thinking.member(REDACTED).orElse(false).equals(true)
        ? Members.nonNull("type", "redacted_thinking", "data", signature)
        : Members.nonNull(
            "type", "thinking", "thinking", thinking.thinking(), "signature", signature);
  }

  private static Object call(ToolCall call, String id) {
    String name = ToolDeclarations.wireName(call.name());
    return Members.nonNull("type", "tool_use", "id", id, "name", name, "input", call.arguments());
  }

  /** A note goes inside the last result. As a block after it, it would cause empty replies. */
  private static Map<String, Object> result(Round round, int call, Suffix suffix) {
    ToolResultMessage result = round.result(call);
    Map<String, Object> block =
        Members.nonNull(
            "type",
            "tool_result",
            "tool_use_id",
            round.ids().get(call),
            "content",
            round.withNote(call, result.text(), suffix));
    if (result.isError()) {
      block.put("is_error", true);
    }
    return block;
  }

  /** Unsigned thinking is sent back only to a server that is known to have sent it unsigned. */
  private static boolean shouldReplay(Block.Thinking thinking, Round round) {
    boolean signed = !thinking.member(SIGNATURE).orElse("").equals("");
    return round.own()
        && round.signaturesValid()
        && (signed || HistoryWriter.namesItsApi(round.reply()));
  }

  @Override
  public void read(Map<String, Object> body, Reply reply) {
    Reply.checkNoError(body);
    checkArgument(body.get("content") != null || body.get("stop_reason") != null, "Not a reply");
    reply.stoppedFor(Members.string(body, "stop_reason", ""));
    for (Map<String, Object> block : Members.objects(body, "content")) {
      switch (Members.string(block, "type", "")) {
        case "text" -> reply.addText(Members.string(block, "text", ""));
        case "thinking" ->
            addThinking(
                reply,
                Block.Thinking.of(Members.string(block, "thinking", "")),
                block,
                "signature");
        case "redacted_thinking" ->
            addThinking(reply, Block.Thinking.of("").with(REDACTED, true), block, "data");
        case "tool_use" ->
            reply.addCall(
                block.get("id"), Members.string(block, "name", ""), block.get("input"), null);
        case "fallback" -> {} // It only says that another model has taken over.
        default -> reply.addNonText();
      }
    }
  }

  @Override
  public Usage usage(Map<?, ?> usage) {
    return new Usage(
        Tokens.count(usage, "input_tokens"),
        Tokens.count(usage, "output_tokens"),
        Tokens.count(usage, "cache_read_input_tokens"),
        Tokens.count(usage, "cache_creation_input_tokens"));
  }

  private static void addThinking(
      Reply reply, Block.Thinking thinking, Map<String, Object> block, String signatureMember) {
    String signature = Members.string(block, signatureMember, "");
    reply.addThinking(
        block.get(signatureMember) == null ? thinking : thinking.with(SIGNATURE, signature));
    if (!signature.isEmpty()) {
      reply.bindToHistory();
    }
  }
}
