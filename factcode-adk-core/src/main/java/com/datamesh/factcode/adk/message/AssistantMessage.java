package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.Members;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A model's reply, as the transport gave it. */
public final class AssistantMessage extends JsonView implements Message {
  private static final String TURN_ONLY = "turnOnly";
  private static final String REFUSALS = "refusals";
  private static final String EXTRA_FIELDS = "extraFields";

  private final List<Block> content;
  private final List<ToolCall> toolCalls;
  private final StopReason stopReason;
  private final @Nullable Usage usage;

  AssistantMessage(Map<String, Object> json) {
    super(json);
    content = MessageJson.content(json);
    List<ToolCall> calls = new ArrayList<>();
    for (Block block : content) {
      if (block instanceof ToolCall call) {
        calls.add(call);
      }
    }
    toolCalls = List.copyOf(calls);
    stopReason = StopReason.fromJson(Members.string(json, "stopReason", "stop"));
    usage = json.get("usage") == null ? null : Usage.fromJson(Members.object(json, "usage"));
  }

  private AssistantMessage(Map<String, Object> json, AssistantMessage same) {
    super(json);
    content = same.content;
    toolCalls = same.toolCalls;
    stopReason = same.stopReason;
    usage = same.usage;
  }

  /** Creates a finished answer. */
  public static AssistantMessage of(String text) {
    return of(StopReason.STOP, List.of(Block.Text.of(text)));
  }

  public static AssistantMessage of(StopReason stopReason, List<? extends Block> content) {
    return new AssistantMessage(
        Members.of(
            "role",
            "assistant",
            "stopReason",
            stopReason.jsonName(),
            "content",
            jsonOfAll(content)));
  }

  @Override
  public List<Block> content() {
    return content;
  }

  /** Returns the calls among the blocks, in order. */
  public List<ToolCall> toolCalls() {
    return toolCalls;
  }

  public StopReason stopReason() {
    return stopReason;
  }

  public Optional<Usage> usage() {
    return Optional.ofNullable(usage);
  }

  /** Returns a copy with these token counts. */
  public AssistantMessage withUsage(Usage usage) {
    return with("usage", usage.toJson());
  }

  /**
   * Returns the error that one of this paused reply's calls got before the pause. That call never
   * runs.
   */
  public Optional<ToolResultMessage> refusal(ToolCall call) {
    return Optional.ofNullable(Members.objectOrEmpty(json.get(REFUSALS)).get(call.id()))
        .map(text -> ToolResultMessage.error(call, text.toString()));
  }

  /** Returns a copy that stores {@code result} as the {@link #refusal} of its call. */
  public AssistantMessage withRefusal(ToolResultMessage result) {
    return with(
        REFUSALS,
        Members.with(
            Members.objectOrEmpty(json.get(REFUSALS)), result.toolCallId(), result.text()));
  }

  /** Returns a copy with one more JSON member, such as {@code errorMessage}. */
  public AssistantMessage with(String name, Object value) {
    boolean viewed = name.equals("content") || name.equals("stopReason") || name.equals("usage");
    return viewed
        ? new AssistantMessage(extend(name, value))
        : new AssistantMessage(extend(name, value), this);
  }

  /**
   * Returns this reply without the reasoning that its transport sends back only within its turn.
   * That is how {@link Context#trimmedTo} counts a reply of an earlier turn.
   *
   * <p>{@code HttpTransport} marks such reasoning with the member {@code turnOnly}. Reasoning
   * without the mark always stays.
   */
  public AssistantMessage withoutTurnOnlyReasoning() {
    Map<String, Object> rest = json;
    if (content.stream().anyMatch(AssistantMessage::isTurnOnly)) {
      rest =
          Members.with(
              rest,
              "content",
              jsonOfAll(content.stream().filter(block -> !isTurnOnly(block)).toList()));
    }
    if (json.get(TURN_ONLY) instanceof List<?> names
        && json.get(EXTRA_FIELDS) instanceof Map<?, ?> fields) {
      Map<?, ?> lasting = new LinkedHashMap<>(fields);
      names.forEach(lasting::remove);
      rest = Members.with(rest, EXTRA_FIELDS, Collections.unmodifiableMap(lasting));
    }
    return rest.equals(json) ? this : new AssistantMessage(rest);
  }

  private static boolean isTurnOnly(Block block) {
    return block instanceof Block.Thinking thinking
        && Objects.equals(thinking.json.get(TURN_ONLY), true);
  }
}
