package com.datamesh.factcode.adk.docs.readme;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.web.context.WebApplicationContext;

@SpringBootTest
class AssistantControllerTest {

  private static final ScriptedTransport MODEL = new ScriptedTransport();

  @TestBean(methodName = "getScriptedModel")
  CompletionTransport gateway;

  static CompletionTransport getScriptedModel() {
    return MODEL;
  }

  @Test
  void answersWithToolResult(@Autowired WebApplicationContext context) {
    MODEL.reset();
    MODEL
        .thenCalls(ToolCall.of("call_1", "get_status", Map.of("id", "P-101")))
        .thenText("It is running.");

    var request = MockMvcTester.from(context).post().uri("/chat/c1").principal(() -> "viewer");

    assertThat(request.contentType("text/plain").content("How is P-101?"))
        .bodyJson()
        .extractingPath("text")
        .isEqualTo("It is running.");
    assertThat(MODEL.requests().getLast().context().messages().getLast().text())
        .isEqualTo("{\"id\":\"P-101\",\"running\":true}");
    MODEL.assertUsedUp();
  }
}
