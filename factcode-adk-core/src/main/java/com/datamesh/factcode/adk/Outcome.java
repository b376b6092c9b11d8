package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.internal.invocation.OutcomeValues;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How an invocation ended, what it added and what it used. Immutable. */
public class Outcome {

  private final OutcomeValues values;

  Outcome(OutcomeValues values) {
    this.values = values;
  }

  /** Creates a copy. */
  protected Outcome(Outcome other) {
    this(other.values);
  }

  /**
   * Returns the answer as ADK and the plugins emitted it, or after a pause the text beside the
   * calls. In a run that is not supervised, it is the reply's own text.
   *
   * @throws FactCodeException if the invocation failed
   */
  public final String text() {
    if (values.failure() != null) {
      throw values.failure();
    }
    return values.text();
  }

  /**
   * Returns what the invocation added after the context, also on failure. Every call but the {@link
   * #pendingCalls()} has a result or a stored refusal, so the messages are safe to store and
   * continue from. Replies are raw: they hold thinking and signatures, and no plugin has redacted
   * them.
   */
  public final List<Message> messages() {
    return values.messages();
  }

  /** Returns the calls that an approval would run, which is none unless the invocation paused. */
  public final List<ToolCall> pendingCalls() {
    if (stopReason() != StopReason.TOOL_USE || messages().isEmpty()) {
      return List.of();
    }
    AssistantMessage reply = (AssistantMessage) messages().getLast();
    return reply.toolCalls().stream().filter(call -> reply.refusal(call).isEmpty()).toList();
  }

  /**
   * Returns {@code STOP} for a whole answer, {@code LENGTH} for one that was cut off, {@code
   * TOOL_USE} for a pause, {@code ABORTED} if the host ended the invocation, and otherwise {@code
   * ERROR}.
   */
  public final StopReason stopReason() {
    return values.stopReason();
  }

  public final Optional<FactCodeException> failure() {
    return Optional.ofNullable(values.failure());
  }

  /** Returns the code of the {@link #failure()}. */
  public final Optional<ErrorCode> error() {
    return failure().map(FactCodeException::code);
  }

  /** Returns the kind of a {@code TRANSPORT_FAILED}, if the transport reported one. */
  public final Optional<TransportFailure> transportFailure() {
    return failure().flatMap(FactCodeException::transportFailure);
  }

  /** Returns the tokens of every billed request, also if its reply was not used. */
  public final Usage usage() {
    return values.usage();
  }

  /** Returns how often the transport was called, or tried again after a billed request. */
  public final int modelCalls() {
    return values.modelCalls();
  }

  /** Returns how many calls were exposed to ADK. */
  public final int toolCalls() {
    return values.toolCalls();
  }

  /**
   * Returns how many of the context's messages the last request left out or replaced, as {@code
   * Withholding} does after a filter or an overflow.
   */
  public final int withheldMessages() {
    return values.withheldMessages();
  }

  /**
   * Returns how many messages {@code Context.trimmedTo} had left out of the context, or shortened.
   */
  public final int trimmedMessages() {
    return values.trimmedMessages();
  }

  /**
   * Returns true if the limits allowed no tool call in the last model call. The model then had to
   * answer, and may have left its work unfinished.
   */
  public final boolean toolBudgetSpent() {
    return values.toolBudgetSpent();
  }

  /** Returns the time from building the adapter to the end. */
  public final Duration elapsed() {
    return values.elapsed();
  }

  @Override
  public final String toString() {
    return getClass().getSimpleName()
        + "["
        + error().map(Enum::name).orElse("OK")
        + ", "
        + messages().size()
        + " messages]";
  }
}
