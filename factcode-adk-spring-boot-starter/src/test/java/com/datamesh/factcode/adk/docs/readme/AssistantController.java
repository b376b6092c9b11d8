package com.datamesh.factcode.adk.docs.readme;

import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.assistant.TurnResult;
import java.security.Principal;
import java.util.Optional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
record AssistantController(FactCodeAssistant assistant) {

  record Reply(String text, Optional<String> error) {}

  @PostMapping(path = "/chat/{id}", consumes = "text/plain")
  Reply sendMessage(Principal user, @PathVariable String id, @RequestBody String text) {
    TurnResult turn = assistant.getConversation(user.getName(), id).sendMessage(text);
    return new Reply(turn.text(), turn.error());
  }
}
