package com.datamesh.factcode.adk.message;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.json.JsonSize;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that a model is sent: a system prompt, the tools on offer and the conversation so far. */
@ConversationJson
public final class Context {

  /** The size of the largest context that any invocation accepts: 256 KiB. */
  public static final int MAX_BYTES = 256 * 1024;

  /** The JSON object, with {@code messages} empty but in its place. */
  private final Map<String, Object> frame;

  private final String systemPrompt;
  private final List<ToolDefinition> tools;
  private final List<Message> messages;

  private final TrimMetadata trimMetadata;

  private Context(Map<String, Object> frame, List<ToolDefinition> tools, List<Message> messages) {
    this(frame, tools, messages, TrimMetadata.NONE);
  }

  private Context(
      Map<String, Object> frame,
      List<ToolDefinition> tools,
      List<Message> messages,
      TrimMetadata trimMetadata) {
    this.trimMetadata = trimMetadata;
    this.frame = frame;
    this.systemPrompt = Members.string(frame, "systemPrompt", "");
    this.tools = List.copyOf(tools);
    this.messages = List.copyOf(messages);
  }

  public static Builder builder() {
    return new Builder();
  }

  static Context fromJson(Map<String, Object> json) {
    if (json.get("messages") == null) {
      throw new IllegalArgumentException("\"messages\" must be an array");
    }
    return new Context(
        Members.with(json, "messages", List.of()),
        Members.list(json, "tools", ToolDefinition::new),
        Members.list(json, "messages", MessageJson::message));
  }

  Map<String, Object> toJson() {
    return Members.with(frame, "messages", JsonView.jsonOfAll(messages));
  }

  /** Returns the system prompt, which is empty if there is none. */
  public String systemPrompt() {
    return systemPrompt;
  }

  public List<ToolDefinition> tools() {
    return tools;
  }

  public List<Message> messages() {
    return messages;
  }

  /** Returns a copy with more messages at the end. */
  public Context plus(List<? extends Message> more) {
    List<Message> all = new ArrayList<>(messages);
    all.addAll(more);
    return new Context(frame, tools, all, trimMetadata);
  }

  /** Returns a copy with other messages. */
  public Context withMessages(List<? extends Message> others) {
    return new Context(frame, tools, List.copyOf(others));
  }

  /**
   * Returns a copy in which each reply is followed by one result for each of its calls, in call
   * order, and no other result is left. A result answers the latest reply that used its id. A call
   * with none gets {@code OUTCOME_UNKNOWN}, or is left out if its reply failed or it has no name.
   */
  public Context paired() {
    return new Context(frame, tools, History.pair(messages));
  }

  /**
   * Returns a copy that providers accept, for a transport to send and never to store. It is {@link
   * #paired()}, has no blank message or failed answer, and starts with the user. Where roles would
   * not alternate, a short note stands in for the missing turn.
   */
  public Context mended() {
    return new Context(frame, tools, History.mend(messages));
  }

  /** Returns the index of the last user message, where the current turn starts, or -1. */
  public int lastQuestionIndex() {
    int index = messages.size() - 1;
    while (index >= 0 && !(messages.get(index) instanceof UserMessage)) {
      index--;
    }
    return index;
  }

  /**
   * Drops the oldest turns so that the JSON fits. A turn runs from one user message to the next.
   * The system prompt, the tools and the last turn always stay, even if they alone are too large.
   *
   * <p>As a conversation grows, the result keeps the same first message for as long as it fits.
   * Then turns are dropped until at most 60% of {@code maxBytes} is used. Providers can therefore
   * cache the history, and signatures that depend on the history stay valid.
   *
   * <p>Before it drops any turn, it leaves out the {@linkplain
   * AssistantMessage#withoutTurnOnlyReasoning() reasoning of earlier turns} that is never sent
   * again.
   *
   * <p>If the three most recent turns are larger than those 60%, the cut goes to 50%, and their
   * tool results of more than 1 KiB are first replaced with a placeholder, oldest turn first. The
   * last turn is never changed.
   *
   * <p>The replies to the result record where it starts. So a host may pass only the newest part of
   * a long conversation, if that part is at least {@code maxBytes} long and has no gaps. The model
   * remembers more if the part is that long without such reasoning, and most if the host leaves out
   * only the {@linkplain TrimMetadata#droppedMessages() dropped messages}.
   */
  public Context trimmedTo(int maxBytes) {
    if (maxBytes < 0) {
      throw new IllegalArgumentException("maxBytes must not be negative, but is " + maxBytes);
    }
    Trimming.Result kept =
        new Trimming(messages, maxBytes, JsonSize.of(frame, Integer.MAX_VALUE), lastQuestionIndex())
            .trim();
    return kept.messages().equals(messages)
        ? this
        : new Context(frame, tools, kept.messages(), kept.metadata());
  }

  /**
   * Returns what {@link #trimmedTo} has left out. {@link #plus} keeps it, and other copies do not.
   */
  public TrimMetadata trimMetadata() {
    return trimMetadata;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Context context
        && frame.equals(context.frame)
        && messages.equals(context.messages);
  }

  @Override
  public int hashCode() {
    return Objects.hash(frame, messages);
  }

  @Override
  public String toString() {
    return "Context[" + messages.size() + " messages, " + tools.size() + " tools]";
  }

  /** Collects the parts of a {@link Context}. Not thread-safe. */
  public static final class Builder {
    private String systemPrompt = "";
    private final List<ToolDefinition> tools = new ArrayList<>();
    private final List<Message> messages = new ArrayList<>();

    private Builder() {}

    public Builder systemPrompt(String systemPrompt) {
      this.systemPrompt = requireNonNull(systemPrompt, "systemPrompt");
      return this;
    }

    /** Adds tools. */
    public Builder tools(List<ToolDefinition> tools) {
      this.tools.addAll(tools);
      return this;
    }

    /** Adds messages at the end. */
    public Builder messages(List<? extends Message> messages) {
      this.messages.addAll(messages);
      return this;
    }

    /** Adds a message at the end. */
    public Builder message(Message message) {
      messages.add(message);
      return this;
    }

    public Context build() {
      Map<String, Object> frame =
          Members.of(
              "systemPrompt", systemPrompt,
              "tools", JsonView.jsonOfAll(tools),
              "messages", List.of());
      return new Context(frame, tools, messages);
    }
  }
}
