package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Named.named;

import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.datamesh.factcode.sample.tools.Plant;
import com.google.adk.tools.Annotations.Schema;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.core.context.SecurityContextHolder;
import tools.jackson.databind.JsonNode;

class ApiTest {

  static class TestTools {
    @Schema
    boolean late() throws InterruptedException {
      return PERMITS.tryAcquire(1, TimeUnit.MINUTES);
    }

    @Schema
    String who() {
      return SecurityContextHolder.getContext().getAuthentication().getName();
    }

    @Schema(name = "throws")
    int crash() {
      return Integer.parseInt("secret");
    }

    @Schema
    String large() {
      return "x".repeat(70_000);
    }
  }

  /** Lets one waiting tool go on. */
  private static final Semaphore PERMITS = new Semaphore(0);

  @AutoClose
  private static final Host HOST =
      new Host(
          beans ->
              beans.registerBean(
                  "allTools",
                  Toolbox.class,
                  () ->
                      beans
                          .getBean("tools", Toolbox.class)
                          .plus(beans.getBean(ToolboxFactory.class).create(new TestTools())),
                  bean -> bean.setPrimary(true)),
          "sample.tool-timeout=2",
          "server.tomcat.threads.max=4",
          "server.tomcat.threads.min-spare=1");

  private final String id = UUID.randomUUID().toString();
  private final String messages = "/api/conversations/" + id + "/messages";

  @BeforeEach
  void useDemoModel() {
    HOST.useDemoModel();
  }

  @Test
  void demoModelAnswersFromTheToolsAndShowsInTheMetrics() {
    Client.Reply reply = HOST.viewer.ask(id, "Which alarms are active?");

    assertThat(reply.json().propertyNames())
        .containsExactly("text", "stopReason", "toolCalls", "usage");
    assertThat(reply.at("/text")).contains("demo model", "Active alarms: 2", "P-101 (high)");
    assertThat(
            List.of(
                reply.at("/stopReason"),
                reply.at("/toolCalls/0/name"),
                reply.at("/usage/modelCalls")))
        .containsExactly("stop", "list_alarms", "2");
    assertThat(HOST.viewer.ask(id, "And ch-2 or X-9?").at("/text"))
        .contains("Chiller CH-2 is running", "The plant has no equipment with this id.");
    assertThat(HOST.viewer.get("/actuator/metrics").body())
        .contains(
            "factcode.adk.invocation\"",
            "factcode.adk.model.call\"",
            "factcode.adk.token.usage",
            "factcode.adk.invocations.open");
  }

  @Test
  void singleQuestionUsesToolsAndStoresNothing() {
    List<String> tables = List.of("factcode_message", "tool_audit", "successful_turn");
    List<Long> rowCounts = tables.stream().map(HOST::count).toList();

    Client.Reply reply = HOST.viewer.askSingleQuestion("Any alarms, and how is CH-2?");

    assertThat(reply.json().propertyNames())
        .containsExactly("text", "stopReason", "toolCalls", "usage");
    assertThat(reply.at("/text")).contains("Active alarms: 2", "Chiller CH-2");
    assertThat(reply.outcomes()).containsExactly("OK", "OK");
    assertThat(tables.stream().map(HOST::count)).isEqualTo(rowCounts);
  }

  @Test
  void singleQuestionRunsNoWritingTool() {
    long stopCount = HOST.count("equipment_stop");
    assertThat(HOST.engineer.askSingleQuestion("Stop P-101").at("/text")).contains("Ask about");
    ScriptedTransport model =
        HOST.script().thenCalls(ToolCall.of("a", "stop_equipment", Map.of("equipmentId", "P-101")));

    assertThat(HOST.engineer.askSingleQuestion("go").status()).isEqualTo(502);
    assertThat(model.requests().getFirst().context().tools())
        .extracting(ToolDefinition::name)
        .containsExactlyInAnyOrder("list_alarms", "get_equipment_status");
    assertThat(HOST.count("equipment_stop")).isEqualTo(stopCount);
  }

  @Test
  void singleQuestionAppliesToolTimeout() {
    Host.Gate tool = HOST.gateBefore("plantService", "alarms");
    Client.Reply reply = HOST.viewer.askSingleQuestion("alarms");
    tool.open();

    assertThat(reply.outcomes()).containsExactly("TIMEOUT");
  }

  @Test
  void otherDataGivesAnotherAnswer() {
    Plant other = new Plant(List.of(), List.of(new Plant.Alarm("B-7", "high", "Flame out")));
    try (Host host =
        new Host(beans ->
            beans.registerBean("other", Plant.class, () -> other, bean -> bean.setPrimary(true)))) {
      assertThat(host.viewer.ask(id, "Which alarms are active?").at("/text"))
          .contains("Active alarms: 1", "B-7 (high): Flame out");
    }
  }

  @Test
  void onlyTheEngineerCreatesWorkOrders() {
    assertThat(HOST.viewer.ask(id, "Create a work order for P-101").at("/toolCalls/0/outcome"))
        .isEqualTo("FORBIDDEN");
    assertThat(HOST.engineer.ask(id + "2", "Create a work order for P-101").at("/text"))
        .contains("Created WO-");
    assertThat(HOST.audit(id)).containsExactly("viewer FORBIDDEN");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          create_work_order    | {"equipmentId":"P-101","summary":"s","priority":1}       | OK
          create_work_order    | {"equipmentId":"P-101","summary":"s","priority":2.0}     | OK
          create_work_order    | {"equipmentId":"P-101","summary":"s","priority":1.9}     | INVALID_ARGUMENTS
          create_work_order    | {"equipmentId":"P-101","summary":"s","priority":"1"}     | INVALID_ARGUMENTS
          create_work_order    | {"equipmentId":"P-101","summary":"s","priority":4}       | INVALID_ARGUMENTS
          create_work_order    | {"equipmentId":"P-101","summary":7,"priority":1}         | INVALID_ARGUMENTS
          create_work_order    | {"equipmentId":"P-101","summary":"s"}                    | INVALID_ARGUMENTS
          get_equipment_status | {"equipmentId":null}                                     | INVALID_ARGUMENTS
          list_alarms          | {"area":"north"}                                         | INVALID_ARGUMENTS
          get_equipment_status | {"equipmentId":" "}                                      | INVALID_ARGUMENTS
          get_equipment_status | {"equipmentId":"X-9"}                                    | NOT_FOUND
          throws               | {}                                                       | TOOL_FAILED
          """)
  void everyAttemptIsCheckedAndAudited(String tool, String arguments, String outcome) {
    HOST.script()
        .thenCalls(ToolCall.of("a", tool, MessageJson.readObject(arguments)))
        .thenText("ok");

    assertThat(HOST.engineer.ask(id, "go").at("/toolCalls/0/outcome")).isEqualTo(outcome);
    assertThat(HOST.audit(id)).containsExactly("engineer " + outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"equipmentId":"P-101","summary":"s","priority":1.9}            | priority
          {"equipmentId":"P-101","summary":"s","priority":1e300}          | priority
          {"equipmentId":"P-101","summary":"s","priority":4294967297}     | priority
          {"equipmentId":"P-101","summary":"s","priority":4}              | priority
          {"equipmentId":"P-101","summary":"s"}                           | priority
          {"equipmentId":"P-101","summary":7.0,"priority":1}              | summary
          {"summary":"s","priority":1}                                    | equipmentId
          {"equipmentId":"P-101","summary":"s","priority":1,"area":"x"}   | area
          """)
  void modelIsToldWhichArgumentIsInvalid(String arguments, String field) {
    ScriptedTransport model =
        HOST.script()
            .thenCalls(ToolCall.of("a", "create_work_order", MessageJson.readObject(arguments)))
            .thenText("ok");

    assertThat(HOST.engineer.ask(id, "go").outcomes()).containsExactly("INVALID_ARGUMENTS");
    assertThat(model.requests().get(1).context().messages().get(2).text())
        .startsWith("INVALID_ARGUMENTS: " + field + " ");
  }

  @Test
  void toolThatOutlastsItsTimeoutIsNotInterruptedAndIsAuditedAsSuch() {
    HOST.script().thenCalls(ToolCall.of("a", "late", Map.of())).thenText("ok");

    assertThat(HOST.viewer.ask(id, "go").at("/toolCalls/0/outcome")).isEqualTo("TIMEOUT");
    assertThat(HOST.audit(id)).containsExactly("viewer TIMEOUT");
    PERMITS.release();
    await()
        .untilAsserted(() -> assertThat(HOST.audit(id)).containsExactly("viewer OK_AFTER_TIMEOUT"));
  }

  @ParameterizedTest
  @CsvSource({"Accept,406", "Content-Type,415"})
  void wrongMediaTypeIsRefusedBeforeAnythingRuns(String header, int status) {
    Client.Reply reply =
        HOST.viewer.send("POST", messages, "{\"text\":\"alarms\"}", header, "text/plain").join();

    assertThat(reply.statusAndCode())
        .isEqualTo(status + " " + org.springframework.http.HttpStatus.valueOf(status).name());
    assertThat(HOST.audit(id)).isEmpty();
  }

  @Test
  void failedInvocationIsAProblemWithItsCode() {
    HOST.script().thenFail(new IOException("secret"));
    Client.Reply reply = HOST.viewer.ask(id, "go");

    assertThat(reply.statusAndCode()).isEqualTo("502 TRANSPORT_FAILED");
    assertThat(reply.contentType()).isEqualTo("application/problem+json");
    assertThat(reply.body()).doesNotContain("secret");
    assertThat(HOST.viewer.read(id).at("/messages/0/ending/code")).isEqualTo("TRANSPORT_FAILED");
  }

  @Test
  void contextOverTheOperatorsLimitIsAProblem() {
    try (Host host = new Host("factcode.adk.max-json-size=500")) {
      assertThat(host.viewer.ask(id, "go").statusAndCode()).isEqualTo("413 CONTEXT_TOO_LARGE");
      assertThat(host.viewer.askSingleQuestion("go").statusAndCode())
          .isEqualTo("413 CONTEXT_TOO_LARGE");
    }
  }

  @Test
  void historyShowsNoThinkingOrSignature() {
    Block thinking = Block.Thinking.of("secret").with("thinkingSignature", "secret");
    HOST.script()
        .thenReply(
            AssistantMessage.of(
                StopReason.TOOL_USE,
                List.of(
                    thinking,
                    ToolCall.of("a", "list_alarms", Map.of()).with("signature", "secret"))))
        .thenReply(AssistantMessage.of(StopReason.LENGTH, List.of(thinking, Block.Text.of("cut"))));

    assertThat(HOST.viewer.ask(id, "go").body()).contains("\"length\"").doesNotContain("secret");
    assertThat(HOST.viewer.read(id).body()).contains("list_alarms", "cut").doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                      | 400 MISSING_TEXT
          {}                      | 400 MISSING_TEXT
          {"text":" "}            | 400 MISSING_TEXT
          {"text":7}              | 400 MISSING_TEXT
          {"text":                | 400 MALFORMED_BODY
          {"text":"a"} x          | 400 MALFORMED_BODY
          {"text":"a","text":"b"} | 400 MALFORMED_BODY
          """)
  void badBodyIsRefusedAndNothingIsStored(String body, String problem) {
    assertThat(HOST.viewer.send("POST", messages, body).join().statusAndCode()).isEqualTo(problem);
    assertThat(HOST.viewer.read(id).status()).isEqualTo(404);
  }

  @Test
  void oversizedBodyAndOddIdAreRefused() {
    assertThat(HOST.viewer.ask(id, "x".repeat(140_000)).statusAndCode())
        .isEqualTo("413 BODY_TOO_LARGE");
    assertThat(HOST.viewer.ask("x".repeat(65), "go").statusAndCode()).isEqualTo("400 INVALID_ID");
  }

  @Test
  void nobodyTouchesAnothersConversation() {
    HOST.engineer.ask(id, "private");

    assertThat(List.of(HOST.viewer.read(id), HOST.viewer.cancel(id)))
        .allMatch(reply -> reply.status() == 404);
    assertThat(new Client(HOST.viewer.port(), "engineer:wrong").read(id).status()).isEqualTo(401);
    assertThat(HOST.engineer.read(id).json().get("messages")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "Origin,https://other.example,403",
    "Origin,null,403",
    "Origin,http://localhost:1,403",
    "Sec-Fetch-Site,same-site,403",
    "Content-Type,text/plain,415",
    "Sec-Fetch-Site,same-origin,200"
  })
  void anotherSitesPageCannotActForAUser(String header, String value, int status) {
    assertThat(
            HOST.engineer
                .send("POST", messages, "{\"text\":\"alarms\"}", header, value)
                .join()
                .status())
        .isEqualTo(status);
  }

  @Test
  void demoPasswordsWorkOnlyUnderALoopbackHostName() throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), HOST.viewer.port())) {
      socket
          .getOutputStream()
          .write("GET /actuator/health HTTP/1.0\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 400");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"server.address=0.0.0.0", "server.address=", "management.server.port=0"})
  void demoPasswordsStayOnLoopback(String property) {
    assertThatThrownBy(() -> new Host(property, "sample.passwords.viewer=changed").close())
        .rootCause()
        .hasMessageContaining("must be a loopback address");
  }

  @Test
  void realPasswordsAllowAnyAddress() {
    var environment =
        new org.springframework.mock.env.MockEnvironment()
            .withProperty("server.address", "0.0.0.0")
            .withProperty("sample.passwords.viewer", "one")
            .withProperty("sample.passwords.engineer", "two");

    assertThat(new DemoAccounts(environment).haveDemoPassword()).isFalse();
  }

  @Test
  void toolRunsInItsUsersSecurityContext() {
    ToolCall who = ToolCall.of("a", "who", Map.of());
    HOST.script().thenCalls(who).thenText("ok").thenCalls(who).thenText("ok");

    assertThat(HOST.engineer.ask(id, "go").at("/toolCalls/0/result")).contains("engineer");
    assertThat(HOST.viewer.ask(id + "2", "go").at("/toolCalls/0/result")).contains("viewer");
  }

  @Test
  void modelIsToldItsBudgetAndTheToolsSchemas() {
    ScriptedTransport model = HOST.script().thenText("ok");
    HOST.viewer.ask(id, "go");

    Context context = model.requests().get(0).context();
    assertThat(context.systemPrompt()).contains("at most 3 tool calls");
    assertThat(MessageJson.write(context))
        .contains(
            "\"required\":[\"equipmentId\",\"summary\",\"priority\"]",
            "\"maxLength\":500",
            "\"type\":\"integer\"",
            "Such as P-101",
            "\"additionalProperties\":false");
  }

  @Test
  void cancelGetsThroughMoreOpenQuestionsThanTheServerHasThreads() {
    ScriptedTransport model = HOST.script();
    IntStream.range(0, 12).forEach(i -> model.thenHang());
    var open = IntStream.range(0, 12).mapToObj(i -> HOST.viewer.startAsking(id + i, "go")).toList();
    await().until(() -> model.requests().size() == 12);

    IntStream.range(0, 12).forEach(i -> HOST.viewer.cancel(id + i));

    assertThat(open)
        .extracting(reply -> reply.join().statusAndCode())
        .containsOnly("409 CANCELLED");
  }

  @Test
  void listHoldsOnesOwnConversationsNewestFirst() {
    HOST.viewer.ask(id + "a", "first of a");
    HOST.viewer.ask(id + "b", "🔧".repeat(200));
    HOST.viewer.ask(id + "a", "second of a");
    HOST.engineer.ask(id + "c", "not yours");

    JsonNode list = HOST.viewer.get("/api/conversations").json();
    assertThat(list.findValuesAsString("id"))
        .startsWith(id + "a", id + "b")
        .doesNotContain(id + "c");
    assertThat(list.findValuesAsString("title")).startsWith("first of a", "🔧".repeat(80));
  }

  @Test
  void badKeyCursorOrDecisionIsRefused() {
    HOST.viewer.ask(id, "hello", "k");

    assertThat(HOST.viewer.ask(id, "go", "k".repeat(256)).statusAndCode())
        .isEqualTo("400 INVALID_KEY");
    assertThat(HOST.viewer.ask(id, "other", "k").statusAndCode()).isEqualTo("422 KEY_REUSED");
    assertThat(HOST.viewer.read(id + "?before=x").statusAndCode()).isEqualTo("400 BAD_REQUEST");
    assertThat(HOST.viewer.decide(id, "1", "maybe").join().status()).isEqualTo(404);
    assertThat(HOST.viewer.decide(id, "1", "approve").join().statusAndCode())
        .isEqualTo("409 NOT_PENDING");
    assertThat(HOST.viewer.read(id).json().get("messages")).hasSize(2);
  }

  @Test
  void viewerIsRefusedAStopWithoutBeingAsked() {
    Client.Reply reply = HOST.viewer.ask(id, "Stop P-101");

    assertThat(reply.outcomes()).containsExactly("FORBIDDEN");
    assertThat(reply.json().has("approvalId")).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"equipmentId":"X-999"} | NOT_FOUND
          {"equipmentId":7}       | INVALID_ARGUMENTS
          {}                      | INVALID_ARGUMENTS
          """)
  void argumentsAreCheckedBeforeApprovalIsAskedFor(String arguments, String outcome) {
    HOST.script()
        .thenCalls(ToolCall.of("a", "stop_equipment", MessageJson.readObject(arguments)))
        .thenText("ok");
    Client.Reply reply = HOST.engineer.ask(id, "go");

    assertThat(reply.outcomes()).containsExactly(outcome);
    assertThat(reply.json().has("approvalId")).isFalse();
    assertThat(HOST.audit(id)).containsExactly("engineer " + outcome);
  }

  @Test
  void callThatPassesItsCheckOnlyLaterDoesNotRunWithoutApproval() {
    HOST.script()
        .thenCalls(ToolCall.of("a", "stop_equipment", Map.of("equipmentId", "P-101")))
        .thenText("ok");
    long stopsBefore = HOST.count("equipment_stop");
    HOST.once(
        "dryRuns",
        "stop",
        invocation -> {
          throw new AccessDeniedException("Not yet");
        });

    assertThat(HOST.engineer.ask(id, "go").outcomes()).containsExactly("FORBIDDEN");
    assertThat(HOST.count("equipment_stop")).isEqualTo(stopsBefore);
  }

  @Test
  void toolWhoseResultIsTooLargeIsAuditedAsFinished() {
    HOST.script().thenCalls(ToolCall.of("a", "large", Map.of())).thenText("ok");

    assertThat(HOST.viewer.ask(id, "go").outcomes()).containsExactly("TOOL_RESULT_TOO_LARGE");
    assertThat(HOST.audit(id)).containsExactly("viewer OK");
  }

  @Test
  void requestThatExpectsAnotherUserDoesNothing() {
    Client.Reply reply = HOST.engineer.startAsking(id, "alarms", "Expected-User", "viewer").join();

    assertThat(reply.statusAndCode()).isEqualTo("409 USER_CHANGED");
    assertThat(HOST.engineer.read(id).status()).isEqualTo(404);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<script>alert(1)</script>",
        "a <img src=x onerror=alert(1)>",
        "![picture](https://example.com/a.png)",
        "[link](javascript:alert(1))",
        "[link](JaVa&#115;cript:alert(1))",
        "[link](data:text/html,x)",
        "[link](//example.com)",
        "[link](/api/setup)",
        "<javascript:alert(1)>",
        "[link][r]\n\n[r]: vbscript:x"
      })
  void answersHtmlHasNoRawHtmlImageOrUnsafeLink(String markdown) {
    HOST.script().thenText(markdown);

    assertThat(HOST.viewer.ask(id, "go").at("/text")).isEqualTo(markdown);
    assertThat(HOST.viewer.read(id).at("/messages/1/html")).matches("<p>[^<]+</p>\n");
  }

  @ParameterizedTest
  @MethodSource
  void extremeMarkdownLeavesTheConversationReadable(String markdown) {
    HOST.script().thenText(markdown);
    HOST.viewer.ask(id, "go");

    Client.Reply stored = HOST.viewer.read(id);
    assertThat(stored.status()).isEqualTo(200);
    assertThat(stored.at("/messages/1/text").equals(markdown)).isTrue();
    assertThat(stored.body().length()).isLessThan(20 * markdown.length());
  }

  static Stream<Named<String>> extremeMarkdownLeavesTheConversationReadable() {
    return Stream.of(
        named("deep quotes", ">".repeat(20_000) + "a"),
        named("deep emphasis", "*".repeat(20_000) + "a" + "*".repeat(20_000)),
        named("deep images", "![".repeat(5_000) + "a" + "](b)".repeat(5_000)),
        named("huge table", "|a".repeat(3_000) + "\n" + "|-".repeat(3_000) + "\n|a".repeat(3_000)),
        named(
            "repeated long link",
            "[a] ".repeat(3_000) + "\n\n[a]: https://example.com/" + "a".repeat(10_000)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          Are there any open work orders for P-101?                | get_equipment_status P-101
          Open work orders for P-101                               | get_equipment_status P-101
          Do not create a work order for CH-2                      | get_equipment_status CH-2
          Don't go and create a work order for CH-2                | get_equipment_status CH-2
          Did you create a work order for CH-2?                    | get_equipment_status CH-2
          If it is hot, create a work order for CH-2               | get_equipment_status CH-2
          Create a work order for CH-2 if it is hot                | get_equipment_status CH-2
          Create a work order for CH-2?                            | get_equipment_status CH-2
          Why did P-101 stop?                                      | get_equipment_status P-101
          Never stop P-101                                         | get_equipment_status P-101
          请查看P-101的状态                                          | get_equipment_status P-101
          Create a work order for P-101: not as loud as CH-2       | create_work_order P-101 not as loud as CH-2
          Create a work order for p-101 and CH-2                   | create_work_order P-101 Create a work order for p-101 and CH-2
          Create a work order for P-101 at 10:30                   | create_work_order P-101 Create a work order for P-101 at 10:30
          Create a work order for P-101: call at 10:30             | create_work_order P-101 call at 10:30
          Could you please open a work order for the pump P-101?   | create_work_order P-101 Could you please open a work order for the pump P-101?
          Raise a work order for P-101, not CH-2                   | create_work_order P-101 Raise a work order for P-101, not CH-2
          Create a work order for P-101：检查轴承                    | create_work_order P-101 检查轴承
          Create a work order for P-101.2, near CH-2               | get_equipment_status CH-2
          Please stop CH-2                                         | stop_equipment CH-2
          """)
  void demoModelWritesOnlyWhenPlainlyAsked(String question, String call) {
    assertThat(HOST.engineer.ask(id, question).json().get("toolCalls"))
        .extracting(made ->
            String.join(
                    " ",
                    made.get("name").asString(),
                    made.at("/arguments/equipmentId").asString(),
                    made.at("/arguments/summary").asString(""))
                .strip())
        .containsExactly(call);
  }

  @Test
  void demoModelKeepsToItsBudgetAndSaysSo() {
    Client.Reply reply = HOST.viewer.ask(id, "Alarms, P-101, CH-2, AHU-3 and X-9");

    assertThat(reply.outcomes()).containsExactly("OK", "OK", "OK");
    assertThat(reply.at("/text")).contains("left out 2");
  }

  @Test
  void demoModelTakesItsTimeWithNoToolToCall() {
    var reply = HOST.viewer.startAsking(id, "take your time");
    await().until(() -> HOST.viewer.read(id).body().contains("take your time"));

    assertThat(HOST.viewer.read(id).at("/running")).isEqualTo("true");
    HOST.viewer.cancel(id);
    assertThat(reply.join().statusAndCode()).isEqualTo("409 CANCELLED");
  }
}
