package com.datamesh.factcode.sample.api;

import static java.util.concurrent.CompletableFuture.supplyAsync;

import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.assistant.Conversation;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.assistant.TurnResult;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.sample.chat.ConversationService;
import com.datamesh.factcode.sample.chat.SingleQuestionService;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.security.core.Authentication;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping(path = "/api", produces = MediaType.APPLICATION_JSON_VALUE)
class ConversationController {

  private static final int MAX_LISTED_CONVERSATIONS = 100;

  private final SingleQuestionService questions;
  private final ConversationService conversations;
  private final FactCodeAssistant assistant;
  private final Limits limits;
  private final Model model;

  /** Questions run here, so that the server's own threads stay free to take a cancel. */
  private final Executor executor;

  ConversationController(
      SingleQuestionService questions,
      ConversationService conversations,
      FactCodeAssistant assistant,
      FactCodeLlmFactory factory,
      Model model,
      Executor applicationTaskExecutor) {
    this.questions = questions;
    this.conversations = conversations;
    this.assistant = assistant;
    this.limits = factory.limits();
    this.model = model;
    this.executor = applicationTaskExecutor;
  }

  @PostMapping(path = "/questions", consumes = MediaType.APPLICATION_JSON_VALUE)
  CompletableFuture<Views.Answer> answerQuestion(InputStream body) throws IOException {
    String text = Requests.readQuestion(body, limits.maxJsonBytes() / 2);
    return supplyAsync(() -> Views.toAnswer(questions.answerQuestion(text)), executor);
  }

  @PostMapping(path = "/conversations/{id}/messages", consumes = MediaType.APPLICATION_JSON_VALUE)
  CompletableFuture<Views.Answer> sendMessage(
      @PathVariable String id,
      @RequestHeader(name = "Idempotency-Key", required = false) @Nullable String key,
      InputStream body,
      Authentication user)
      throws IOException {
    Requests.checkId(id);
    Requests.checkKey(key);
    String text = Requests.readQuestion(body, limits.maxJsonBytes() / 2);
    return supplyAsync(
        () -> Views.toAnswer(conversations.sendMessage(user, id, text, key)), executor);
  }

  @PostMapping("/conversations/{id}/approvals/{approvalId}/{decision:approve|deny}")
  CompletableFuture<Views.Answer> decideApproval(
      @PathVariable String id,
      @PathVariable long approvalId,
      @PathVariable String decision,
      Authentication user) {
    Requests.checkId(id);
    String approval = Long.toString(approvalId);
    return supplyAsync(
        () ->
            Views.toAnswer(
                decision.equals("approve")
                    ? conversations.approveCalls(user, id, approval)
                    : conversations.denyCalls(user, id, approval)),
        executor);
  }

  @GetMapping("/conversations")
  List<Views.Title> listConversations(Authentication user) {
    return assistant.listConversations(user.getName(), 0, MAX_LISTED_CONVERSATIONS).stream()
        .map(Views::toTitle)
        .toList();
  }

  @GetMapping("/conversations/{id}")
  Views.History loadHistory(
      @PathVariable String id,
      @RequestParam(defaultValue = "" + Long.MAX_VALUE) long before,
      Authentication user) {
    Requests.checkId(id);
    Conversation conversation = assistant.getConversation(user.getName(), id);
    TurnResult newestTurn = requireNewestTurn(conversation);
    int beforeTurnNumber = Math.clamp(before, 0, Integer.MAX_VALUE);
    HistoryPage page = HistoryPage.load(conversation, newestTurn, beforeTurnNumber);
    return Views.toHistory(id, page, newestTurn);
  }

  @DeleteMapping("/conversations/{id}/invocation")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  void cancelTurn(@PathVariable String id, Authentication user) {
    Requests.checkId(id);
    Conversation conversation = assistant.getConversation(user.getName(), id);
    requireNewestTurn(conversation);
    conversation.cancelTurn();
  }

  @GetMapping("/setup")
  Views.Setup setup(Authentication user) {
    return new Views.Setup(
        user.getName(),
        model.provider() + " / " + model.id(),
        limits.maxModelCalls(),
        limits.maxToolCalls(),
        limits.timeout().toMillis());
  }

  /**
   * Runs before each request. All tabs of a browser share one sign-in, so the page names the user
   * that it shows, and a tab cannot act as a user that another tab has switched to.
   */
  @ModelAttribute
  void requireExpectedUser(
      @RequestHeader(name = "Expected-User", required = false) @Nullable String expected,
      Authentication user) {
    if (expected != null && !expected.equals(user.getName())) {
      throw Problems.of("USER_CHANGED", "You are not signed in as the Expected-User.");
    }
  }

  private static TurnResult requireNewestTurn(Conversation conversation) {
    return conversation.loadRecentTurns(1).stream()
        .findFirst()
        .orElseThrow(() -> Problems.of("NOT_FOUND", "You have no conversation with this id."));
  }
}
