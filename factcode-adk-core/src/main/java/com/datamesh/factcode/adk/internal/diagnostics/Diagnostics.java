package com.datamesh.factcode.adk.internal.diagnostics;

import static java.util.stream.Collectors.joining;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Outcome;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that the adapter logs. A host's exception appears by its class name, never by its text. */
public final class Diagnostics {

  private static final Logger log = LoggerFactory.getLogger(FactCodeLlm.class);

  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 5;

  private static final int MAX_FRAMES = 64;

  private Diagnostics() {}

  public static void ended(Outcome outcome, @Nullable Throwable cause) {
    outcome.failure().ifPresent(failure -> failed(failure, cause));
    if (outcome.toolBudgetSpent() && outcome.failure().isEmpty()) {
      log.warn(
          "The tool budget was spent after {} tool calls and {} model calls, so the model had to answer without further tools",
          outcome.toolCalls(),
          outcome.modelCalls());
    }
    if (outcome.withheldMessages() > 0) {
      log.warn(
          "Earlier messages were withheld from the model after a filter or an overflow: {}",
          outcome.withheldMessages());
    }
  }

  public static void failed(FactCodeException failure, @Nullable Throwable cause) {
    String causeName = cause == null ? "none" : cause.getClass().getName();
    if (Errors.isRequestedByHost(failure)) {
      log.debug("Invocation ended: {}", failure.getMessage());
    } else {
      log.warn("Invocation failed: {} (cause: {})", failure.getMessage(), causeName);
    }
  }

  public static void toolFailed(String toolName, String code, Throwable cause) {
    String stackTrace =
        Stream.iterate(cause, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .map(Diagnostics::formatWithoutMessage)
            .collect(joining("\nCaused by: "));
    log.warn("Tool {} failed: {}\n{}", toolName, code, stackTrace);
  }

  private static String formatWithoutMessage(Throwable failure) {
    return Stream.of(failure.getStackTrace())
        .limit(MAX_FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(joining("", failure.getClass().getName(), ""));
  }

  public static void instructionIgnored() {
    log.warn(
        "An instruction from the agent or a plugin does not reach the model."
            + " Put it in the Context's systemPrompt.");
  }

  public static void settingsIgnored(Set<String> names) {
    log.warn(
        "The generation settings {} from the agent or a plugin do not reach the model."
            + " Set them on the transport, for example with HttpTransport.withOption.",
        names);
  }

  /** Runs host code whose failure must not affect the invocation, and logs such a failure. */
  public static void ignoringFailure(Runnable hostCode) {
    try {
      hostCode.run();
    } catch (Throwable failure) {
      log.warn(
          "Ignored {} from a listener, a cancel callback or a task decorator",
          failure.getClass().getName());
    }
  }
}
