package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import com.datamesh.factcode.adk.message.MessageJson;
import com.google.adk.models.LlmRequest;
import com.google.genai.types.GenerateContentConfig;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Warns when an agent or a plugin puts an instruction or a generation setting into ADK's request.
 * Neither reaches the model, because the transport gets only the host's context.
 */
final class IgnoredSettings {

  /** The sentences that ADK itself adds to each agent's instruction. */
  private static final Pattern IDENTITY =
      Pattern.compile(
          "You are an agent\\. Your internal name is \"[^\"]*\"\\."
              + "( The description about you is \".*?\"\\.(?=\n\n|\\z))?",
          Pattern.DOTALL);

  private static final GenerateContentConfig NO_SETTINGS = GenerateContentConfig.builder().build();

  private final InvocationExecutor executor;
  private volatile boolean instructionLogged;
  private volatile boolean settingsLogged;

  IgnoredSettings(InvocationExecutor executor) {
    this.executor = executor;
  }

  /** Logs each kind of warning at most once in an invocation. */
  void logOnce(LlmRequest request, String systemPrompt) {
    if (!instructionLogged && hasLostInstruction(request, systemPrompt)) {
      instructionLogged = true;
      executor.runHost(Diagnostics::instructionIgnored);
    }
    Set<String> settings = request.config().map(IgnoredSettings::settingNames).orElse(Set.of());
    if (!settingsLogged && !settings.isEmpty()) {
      settingsLogged = true;
      executor.runHost(() -> Diagnostics.settingsIgnored(settings));
    }
  }

  /** Returns the names of what is set, apart from the members that have checks of their own. */
  private static Set<String> settingNames(GenerateContentConfig config) {
    GenerateContentConfig rest =
        config.toBuilder()
            .clearSystemInstruction()
            .clearTools()
            .clearResponseMimeType()
            .clearResponseModalities()
            .build();
    return rest.equals(NO_SETTINGS) ? Set.of() : MessageJson.readObject(rest.toJson()).keySet();
  }

  private static boolean hasLostInstruction(LlmRequest request, String systemPrompt) {
    for (String instruction : request.getSystemInstructions()) {
      String fromHost = IDENTITY.matcher(instruction).replaceFirst("");
      if (fromHost.lines().anyMatch(line -> !systemPrompt.contains(line.strip()))) {
        return true;
      }
    }
    return false;
  }
}
