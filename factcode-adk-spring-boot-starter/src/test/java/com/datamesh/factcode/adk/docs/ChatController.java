package com.datamesh.factcode.adk.docs;

import com.datamesh.factcode.adk.assistant.ConversationException;
import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.assistant.TurnResult;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/chat/{id}")
record ChatController(FactCodeAssistant assistant) {

  record Reply(
      String text, Optional<String> error, Optional<String> approvalId, List<Call> pendingCalls) {}

  record Call(String name, Map<String, Object> arguments) {}

  @PostMapping(consumes = "text/plain")
  Reply sendMessage(
      Principal user,
      @PathVariable String id,
      @RequestHeader(name = "Idempotency-Key", required = false) String key,
      @RequestBody String text) {
    return toReply(assistant.getConversation(user.getName(), id).sendMessage(text, key));
  }

  @PostMapping("/approvals/{approvalId}")
  Reply approveCalls(Principal user, @PathVariable String id, @PathVariable String approvalId) {
    return toReply(assistant.getConversation(user.getName(), id).approveCalls(approvalId));
  }

  @PostMapping("/cancel")
  void cancelTurn(Principal user, @PathVariable String id) {
    assistant.getConversation(user.getName(), id).cancelTurn();
  }

  @ExceptionHandler
  ProblemDetail mapRefusal(ConversationException e) {
    return ProblemDetail.forStatusAndDetail(
        HttpStatusCode.valueOf(e.code().httpStatus()), e.getMessage());
  }

  private static Reply toReply(TurnResult turn) {
    List<Call> calls =
        turn.pendingCalls().stream().map(call -> new Call(call.name(), call.arguments())).toList();
    return new Reply(turn.text(), turn.error(), turn.approvalId(), calls);
  }
}
