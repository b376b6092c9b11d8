package com.datamesh.factcode.adk.gateway.internal.api;

import static com.datamesh.factcode.adk.TransportFailure.CONTENT_FILTERED;
import static com.datamesh.factcode.adk.TransportFailure.CONTEXT_OVERFLOW;
import static com.datamesh.factcode.adk.TransportFailure.REJECTED;
import static com.datamesh.factcode.adk.TransportFailure.UNAVAILABLE;
import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.internal.json.JsonReader;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.Usage;
import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the parts of a provider's reply, and decides whether the reply can be used. */
public final class Reply {

  /** What the model is told about a call that could not be read. */
  public static final String MALFORMED_CALL =
      "It held a tool call that could not be read. Call a listed tool through the tool interface,"
          + " with one valid JSON object that fits the tool's schema as the arguments.";

  /** Marks the reasoning that {@link Context#trimmedTo} may leave out of an earlier turn. */
  private static final String TURN_ONLY = "turnOnly";

  private static final Set<String> FINISHED =
      Set.of(
          "",
          "null",
          "stop",
          "stop_sequence",
          "end",
          "end_turn",
          "eos",
          "eos_token",
          "eot",
          "complete",
          "completed",
          "finish",
          "finished");
  private static final Pattern FILTERED =
      Pattern.compile(
          "content_filter.*|refusal|safety|sensitive|recitation|prohibited_content|blocklist|spii|guardrail_intervened");

  private final List<ToolDefinition> tools;
  private final int allowedCalls;
  private final List<Block> blocks = new ArrayList<>();
  private final Map<String, Object> members = new LinkedHashMap<>();
  private final Map<String, Object> extraFields = new LinkedHashMap<>();
  private final Set<String> turnOnlyFields = new LinkedHashSet<>();
  private final Set<String> callIds = new HashSet<>();
  private final StringBuilder text = new StringBuilder();
  private StopReason stopReason = StopReason.STOP;
  private Usage usage = Usage.ZERO;
  private @Nullable TransportException failure;
  private boolean boundToHistory;
  private boolean windowIsFull;
  private boolean malformedCall;
  private boolean unknownTool;
  private boolean callInText;

  Reply(List<ToolDefinition> tools, int allowedCalls) {
    this.tools = tools;
    this.allowedCalls = allowedCalls;
  }

  /** Throws {@link IllegalArgumentException} if this part of a response holds an error. */
  static void checkNoError(Map<String, Object> json) {
    Object error = json.get("error");
    checkArgument(error == null || List.of("", false, Map.of()).contains(error), "Not a reply");
  }

  /** Adds text that continues the text before it. */
  void addText(String more) {
    if (!more.isEmpty()) {
      blocks.add(Block.Text.of(more));
      text.append(more);
    }
  }

  /** Adds the text of one of several messages, unless it repeats the earlier text. */
  void addParagraph(String more) {
    if (!more.isBlank() && !more.contentEquals(text)) {
      addText(text.isEmpty() ? more : "\n\n" + more);
    }
  }

  /** Adds thinking that no request after this turn will hold. */
  void addThinking(Block.Thinking thinking) {
    blocks.add(thinking.with(TURN_ONLY, true));
  }

  /** Adds thinking that later turns may send back too. */
  void addLastingThinking(Block.Thinking thinking) {
    blocks.add(thinking);
  }

  void addCall(
      @Nullable Object id, String wireName, @Nullable Object arguments, @Nullable Object extra) {
    String unique = id == null ? "" : id.toString();
    while (unique.isBlank() || !callIds.add(unique)) { // A new id has nine hexadecimal digits.
      unique = Long.toHexString(ThreadLocalRandom.current().nextLong(1L << 32, 1L << 36));
    }
    ToolDefinition tool = findTool(wireName);
    unknownTool |= tool == null;
    try {
      Map<String, Object> written = arguments(arguments);
      ToolCall call =
          tool == null
              ? ToolCall.of(unique, wireName, written)
              : ToolCall.of(
                  unique,
                  tool.name(),
                  Members.objectOrEmpty(
                      ArgumentReader.read(tool.parameters(), written, ArgumentReader.Mode.COERCE)
                          .value()));
      blocks.add(extra == null ? call : call.with(Api.EXTRA_FIELDS, extra));
    } catch (IllegalArgumentException notAnObject) {
      malformedCall = true;
    }
  }

  /** Adds a member of the provider's message that must be sent back unchanged. */
  void addExtraField(String name, Object value) {
    extraFields.putIfAbsent(name, value);
  }

  /** Adds such a member that is sent back only within this turn. */
  void addTurnOnlyField(String name, Object value) {
    addExtraField(name, value);
    turnOnlyFields.add(name);
  }

  void addMember(String name, Object value) {
    members.put(name, value);
  }

  /** Notes that the reply holds a signature which is valid only after the same history. */
  void bindToHistory() {
    boundToHistory = true;
  }

  boolean isBoundToHistory() {
    return boundToHistory;
  }

  /** Takes a finish reason of any API. If there are several, the most serious one counts. */
  void stoppedFor(String reason) {
    String word = reason.toLowerCase(Locale.ROOT);
    switch (word) {
      case "length", "model_length", "max_tokens", "max_output_tokens" ->
          stopReason = StopReason.LENGTH;
      case "model_context_window_exceeded" -> {
        stopReason = StopReason.LENGTH;
        windowIsFull = true;
      }
      case "tool_calls", "tool_call", "tool_use", "function_call" -> expectCalls();
      default -> {
        if (FILTERED.matcher(word).matches()) {
          failure = new TransportException(CONTENT_FILTERED, "A filter stopped the reply");
        } else if (word.endsWith("malformed_function_call")) {
          malformedCall = true;
        } else if (!FINISHED.contains(word)) { // The reply may be incomplete.
          String problem = word.matches("[a-z_]{1,40}") ? "stopped for " + word : "did not finish";
          failure =
              requireNonNullElse(
                  failure, new TransportException(UNAVAILABLE, "The reply " + problem));
        }
      }
    }
  }

  /** Notes that the reply holds an image or other media. The same request would bring it again. */
  void addNonText() {
    if (failure == null || failure.kind() == UNAVAILABLE) {
      failure = new TransportException(REJECTED, "The reply has a part that is not text");
    }
  }

  /** Ends the collecting. */
  void finish(Usage counted, @Nullable Object rawUsage) {
    usage = counted;
    if (rawUsage instanceof Map<?, ?> raw && !raw.isEmpty()) {
      members.put("rawUsage", raw);
    }
    if (!extraFields.isEmpty()) {
      members.put(Api.EXTRA_FIELDS, extraFields);
    }
    if (!turnOnlyFields.isEmpty()) {
      members.put(TURN_ONLY, List.copyOf(turnOnlyFields));
    }
    callInText = callIds.isEmpty() && CallMarkup.isCall(text.toString(), tools);
    if (!callIds.isEmpty() || malformedCall || callInText) {
      expectCalls();
    }
    if (windowIsFull && failure == null && (!hasText() || !callIds.isEmpty())) {
      failure =
          new TransportException(CONTEXT_OVERFLOW, "The model's window left no room to answer");
    }
  }

  public Usage usage() {
    return usage;
  }

  /** Returns what to tell the model, if the reply is unusable and a second try can correct that. */
  public Optional<String> problem() {
    if (failure != null || stopReason == StopReason.LENGTH) {
      return Optional.empty();
    } else if (callInText) {
      return Optional.of(
          "It wrote a tool call as text. Call tools only through the tool interface. To quote such"
              + " markup in an answer, put it in a code block.");
    } else if (malformedCall || (stopReason == StopReason.TOOL_USE && callIds.isEmpty())) {
      return Optional.of(MALFORMED_CALL);
    } else if (unknownTool) {
      return Optional.of(
          "It called a tool that does not exist. Write a tool's name exactly as it is listed, with"
              + " no prefix.");
    } else if (callIds.size() > allowedCalls) {
      return Optional.of(
          "It had too many tool calls: it asked for %d, and the number left for this question is %d."
              .formatted(callIds.size(), allowedCalls));
    }
    return callIds.isEmpty() && !hasText() ? Optional.of("It was empty.") : Optional.empty();
  }

  /**
   * Returns the message for the adapter, which refuses any {@link #problem()} under its own code.
   *
   * @throws TransportException if the reply was filtered or did not finish
   */
  public AssistantMessage toMessage() {
    if (failure != null) {
      throw failure.withUsage(usage);
    }
    AssistantMessage message =
        AssistantMessage.of(stopReason, malformedCall || callInText ? List.of() : blocks);
    if (members.containsKey("rawUsage")) {
      message = message.withUsage(usage);
    }
    for (Map.Entry<String, Object> member : members.entrySet()) {
      message = message.with(member.getKey(), member.getValue());
    }
    return message;
  }

  private boolean hasText() {
    return !CharMatcher.whitespace().matchesAllOf(text);
  }

  private void expectCalls() {
    stopReason = stopReason == StopReason.LENGTH ? stopReason : StopReason.TOOL_USE;
  }

  private @Nullable ToolDefinition findTool(String wireName) {
    for (ToolDefinition tool : tools) {
      if (tool.name().equals(wireName) || ToolDeclarations.wireName(tool.name()).equals(wireName)) {
        return tool;
      }
    }
    return null;
  }

  /** Arguments come as an object, as JSON text, as JSON text of JSON text, or not at all. */
  private static Map<String, Object> arguments(@Nullable Object value) {
    if (value instanceof String json) {
      return arguments(json.isBlank() ? null : JsonReader.readArguments(json));
    }
    return value == null ? Map.of() : Members.asObject(value, "The arguments");
  }
}
