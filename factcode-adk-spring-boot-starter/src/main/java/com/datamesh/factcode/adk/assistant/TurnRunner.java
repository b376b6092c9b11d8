package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.internal.InvocationLabels;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import java.util.function.Function;

/** Runs one conversation's turns: start, create the adapter, run, dispose and store. */
final class TurnRunner {

  private final FactCodeLlmFactory factory;
  private final ConversationStore store;
  private final AssistantSettings settings;
  private final ConversationName name;

  TurnRunner(
      FactCodeLlmFactory factory,
      ConversationStore store,
      AssistantSettings settings,
      ConversationName name) {
    this.factory = factory;
    this.store = store;
    this.settings = settings;
    this.name = name;
  }

  TurnResult runTurn(Function<TurnStarter, TurnStart> request) {
    // The history may fill half of the size limit. The other half is for what the turn adds.
    int maxHistoryBytes =
        Math.min(settings.limits().maxJsonBytes(), factory.limits().maxJsonBytes()) / 2;
    TurnStart start =
        store
            .database()
            .call(tables ->
                request.apply(new TurnStarter(tables, name, settings.model(), maxHistoryBytes)));
    return switch (start) {
      case TurnStart.Replay(TurnResult result) -> result;
      case TurnStart.Started turn -> store.trackTurn(() -> runStartedTurn(turn, maxHistoryBytes));
    };
  }

  private TurnResult runStartedTurn(TurnStart.Started turn, int maxHistoryBytes) {
    TurnWriter writer = new TurnWriter(store, turn.id(), turn.openingMessages());
    TurnRecorder recorder = new TurnRecorder(turn, writer);
    try {
      InvocationResult result;
      try {
        result = runInvocation(turn, maxHistoryBytes, recorder);
      } catch (FactCodeException refusal) {
        return recorder.finishWithoutInvocation(refusal.code(), refusal.getMessage());
      } catch (RuntimeException hostFailure) {
        var _ =
            recorder.finishWithoutInvocation(
                ErrorCode.RUN_FAILED, "The invocation could not be started.");
        throw hostFailure;
      }
      return recorder.finish(result.messages(), TurnOutcome.fromInvocation(result));
    } finally {
      store.leaseMonitor().unregister(turn.id());
    }
  }

  private InvocationResult runInvocation(
      TurnStart.Started turn, int maxHistoryBytes, TurnRecorder recorder) {
    Context context =
        Context.builder()
            .systemPrompt(settings.systemPrompt())
            .tools(settings.tools().definitions())
            .messages(turn.history())
            .messages(turn.openingMessages())
            .build()
            .trimmedTo(maxHistoryBytes);
    FactCodeLlm llm =
        new InvocationLabels(settings.name(), name.conversationId())
            .applyTo(() -> factory.create(settings.model(), context, settings.limits()));
    try {
      store.leaseMonitor().register(turn.id(), llm::cancel);
      recorder.attachTo(llm);
      settings.listeners().forEach(llm::addListener);
      ToolExecutor tools = settings.executorFactory().apply(settings.tools());
      // Only the context of an approval ends with a paused reply.
      FactCodeRunner runner =
          new FactCodeRunner(recorder.guardTools(tools), settings.plugins()).resuming(_ -> true);
      if (settings.requiresApproval() != null) {
        runner = runner.pausingBefore(settings.requiresApproval());
      }
      return runner.run(llm);
    } finally {
      llm.dispose();
    }
  }
}
