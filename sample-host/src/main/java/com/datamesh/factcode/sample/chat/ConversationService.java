package com.datamesh.factcode.sample.chat;

import com.datamesh.factcode.adk.assistant.Conversation;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.sample.tools.Caller;
import com.datamesh.factcode.sample.tools.PlatformExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.Authentication;
import org.springframework.stereotype.Service;

/** Runs the turns of stored conversations, with tools that act for the authenticated user. */
@Service
public class ConversationService {

  private final FactCodeAssistant assistant;
  private final PlatformExecutor platform;
  private final RetryScopes retryScopes;

  ConversationService(
      FactCodeAssistant assistant, PlatformExecutor platform, RetryScopes retryScopes) {
    this.assistant = assistant;
    this.platform = platform;
    this.retryScopes = retryScopes;
  }

  public TurnResult sendMessage(
      Authentication user, String id, String text, @Nullable String idempotencyKey) {
    return runTurn(user, id, conversation -> conversation.sendMessage(text, idempotencyKey));
  }

  public TurnResult approveCalls(Authentication user, String id, String approvalId) {
    return runTurn(user, id, conversation -> conversation.approveCalls(approvalId));
  }

  public TurnResult denyCalls(Authentication user, String id, String approvalId) {
    return runTurn(user, id, conversation -> conversation.denyCalls(approvalId));
  }

  private TurnResult runTurn(
      Authentication user, String id, Function<Conversation, TurnResult> request) {
    String owner = user.getName();
    // The function runs under the turn's lease, and does not run when a stored result is replayed.
    AtomicBoolean started = new AtomicBoolean();
    FactCodeAssistant audited =
        assistant
            .mutate()
            .toolExecutor(tools -> {
              started.set(true);
              return platform.actingFor(
                  new Caller(user, id, retryScopes.loadScope(owner, id)), tools);
            })
            .build();
    TurnResult turn = request.apply(audited.getConversation(owner, id));
    if (started.get()) {
      retryScopes.advanceIfSuccessful(owner, id, turn);
    }
    return turn;
  }
}
