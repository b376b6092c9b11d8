package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.Usage;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values behind an {@link Outcome}, which documents them. */
public record OutcomeValues(
    @Nullable FactCodeException failure,
    StopReason stopReason,
    String text,
    List<Message> messages,
    Usage usage,
    int modelCalls,
    int toolCalls,
    int withheldMessages,
    int trimmedMessages,
    boolean toolBudgetSpent,
    Duration elapsed) {

  public OutcomeValues {
    messages = List.copyOf(messages);
  }

  /** For a run that did nothing, because the invocation had ended or was in use. */
  static OutcomeValues ofRefusedRun(FactCodeException failure, List<Message> messages) {
    return new OutcomeValues(
        failure, stopReasonOf(failure), "", messages, Usage.ZERO, 0, 0, 0, 0, false, Duration.ZERO);
  }

  static StopReason stopReasonOf(FactCodeException failure) {
    return Errors.isRequestedByHost(failure) ? StopReason.ABORTED : StopReason.ERROR;
  }

  OutcomeValues withoutMessages() {
    return new OutcomeValues(
        failure,
        stopReason,
        text,
        List.of(),
        usage,
        modelCalls,
        toolCalls,
        withheldMessages,
        trimmedMessages,
        toolBudgetSpent,
        elapsed);
  }
}
