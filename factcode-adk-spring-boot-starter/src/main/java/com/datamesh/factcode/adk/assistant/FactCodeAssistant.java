package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.internal.InvocationLabels;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.plugins.Plugin;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Runs conversations and stores them in the host's {@code DataSource}. It creates one adapter for
 * each turn, and disposes of it. Immutable and thread-safe: build it once from the {@link Builder}
 * bean, and keep it.
 *
 * <p>Every assistant of an application uses the same tables, so a conversation can be continued by
 * any of them. Database work runs in its own transactions, never in the caller's.
 */
public final class FactCodeAssistant {

  private final FactCodeLlmFactory factory;
  private final ConversationStore store;
  private final AssistantSettings settings;

  private FactCodeAssistant(
      FactCodeLlmFactory factory, ConversationStore store, AssistantSettings settings) {
    this.factory = factory;
    this.store = store;
    this.settings = settings;
  }

  /**
   * Returns a handle, without a query. The first message creates the conversation.
   *
   * @param owner the authenticated user. Never take it from the request's parameters.
   * @throws ConversationException {@code INVALID_INPUT} if a parameter is blank, is longer than 255
   *     characters, or contains NUL or an unpaired surrogate
   */
  public Conversation getConversation(String owner, String conversationId) {
    Inputs.checkIdentifier("owner", owner);
    Inputs.checkIdentifier("conversationId", conversationId);
    ConversationName name = new ConversationName(owner, conversationId);
    return new Conversation(name, store, new TurnRunner(factory, store, settings, name));
  }

  /** Returns one page of the owner's conversations, the one with the newest turn first. */
  public List<ConversationSummary> listConversations(String owner, int offset, int maxCount) {
    Inputs.checkIdentifier("owner", owner);
    Inputs.checkNotNegative("offset", offset);
    Inputs.checkNotNegative("maxCount", maxCount);
    return store.database().call(tables -> tables.conversations().list(owner, offset, maxCount));
  }

  /** Returns the tokens of the owner's ended turns. Deleted conversations no longer count. */
  public Map<Model, Usage> sumUsageByModel(String owner) {
    Inputs.checkIdentifier("owner", owner);
    return store.database().call(tables -> tables.turns().sumUsageByModel(owner));
  }

  /** Returns a builder with this assistant's settings. It is cheap enough for each request. */
  public Builder mutate() {
    return new Builder(factory, store, settings);
  }

  /** Configures an assistant. Only the model is required. Not thread-safe. */
  public static final class Builder {
    private final FactCodeLlmFactory factory;
    private final ConversationStore store;
    private final List<Plugin> plugins = new ArrayList<>();
    private final List<InvocationListener> listeners = new ArrayList<>();
    private String name = InvocationLabels.DEFAULT.agentName();
    private @Nullable Model model;
    private String systemPrompt = "";
    private Toolbox tools = Toolbox.of(List.of());
    private Function<Toolbox, ToolExecutor> executorFactory = toolbox -> toolbox;
    private @Nullable Predicate<ToolCall> requiresApproval;
    private Limits limits;

    Builder(FactCodeLlmFactory factory, ConversationStore store) {
      this.factory = factory;
      this.store = store;
      limits = factory.limits();
    }

    private Builder(
        FactCodeLlmFactory factory, ConversationStore store, AssistantSettings settings) {
      this.factory = factory;
      this.store = store;
      name = settings.name();
      model = settings.model();
      systemPrompt = settings.systemPrompt();
      tools = settings.tools();
      executorFactory = settings.executorFactory();
      requiresApproval = settings.requiresApproval();
      limits = settings.limits();
      plugins.addAll(settings.plugins());
      listeners.addAll(settings.listeners());
    }

    /** Sets {@code gen_ai.agent.name} on meters and spans. The default is {@code factcode}. */
    @CanIgnoreReturnValue
    public Builder name(String name) {
      if (name.isBlank()) {
        throw new IllegalArgumentException("name must not be blank.");
      }
      this.name = name;
      return this;
    }

    @CanIgnoreReturnValue
    public Builder model(Model model) {
      Inputs.checkIdentifier("model.provider", model.provider());
      Inputs.checkIdentifier("model.id", model.id());
      this.model = model;
      return this;
    }

    @CanIgnoreReturnValue
    public Builder systemPrompt(String systemPrompt) {
      this.systemPrompt = requireNonNull(systemPrompt, "systemPrompt");
      return this;
    }

    /** Sets the tools, in place of any earlier toolbox. */
    @CanIgnoreReturnValue
    public Builder tools(Toolbox tools) {
      this.tools = requireNonNull(tools, "tools");
      return this;
    }

    /**
     * Sets the function that wraps the toolbox for each turn, in place of any earlier function. The
     * executor gets a call only after that call has been stored. It should pass {@link
     * ToolExecutor#refusal} on to the toolbox.
     */
    @CanIgnoreReturnValue
    public Builder toolExecutor(Function<Toolbox, ToolExecutor> executorFactory) {
      this.executorFactory = requireNonNull(executorFactory, "executorFactory");
      return this;
    }

    /** Pauses a turn before any batch with a call that this or an earlier predicate matches. */
    @CanIgnoreReturnValue
    public Builder requireApproval(Predicate<ToolCall> predicate) {
      requireNonNull(predicate, "predicate");
      requiresApproval = requiresApproval == null ? predicate : requiresApproval.or(predicate);
      return this;
    }

    /** Sets the limits of each turn. A property that is set still lowers its limit. */
    @CanIgnoreReturnValue
    public Builder limits(Limits limits) {
      this.limits = requireNonNull(limits, "limits");
      return this;
    }

    /** Adds an ADK plugin. All turns share it, and it is never closed. */
    @CanIgnoreReturnValue
    public Builder addPlugin(Plugin plugin) {
      plugins.add(requireNonNull(plugin, "plugin"));
      return this;
    }

    /** Adds a listener to each turn's invocation. */
    @CanIgnoreReturnValue
    public Builder addListener(InvocationListener listener) {
      listeners.add(requireNonNull(listener, "listener"));
      return this;
    }

    /**
     * Builds the assistant. The application's first call checks the tables, and creates them if
     * {@code factcode.adk.jdbc.initialize-schema} allows it.
     *
     * @throws IllegalStateException if no model is set, or if the database cannot be used
     */
    public FactCodeAssistant build() {
      if (model == null) {
        throw new IllegalStateException("model is not set. Call model(...) before build().");
      }
      store.initialize();
      AssistantSettings settings =
          new AssistantSettings(
              name,
              model,
              systemPrompt,
              tools,
              executorFactory,
              requiresApproval,
              limits,
              List.copyOf(plugins),
              List.copyOf(listeners));
      return new FactCodeAssistant(factory, store, settings);
    }
  }
}
