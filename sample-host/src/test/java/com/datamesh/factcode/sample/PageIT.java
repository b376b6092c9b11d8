package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;

/** The page in headless Chromium. */
class PageIT extends PageTestBase {
  @Test
  void suggestedQuestionsShowCallsOutcomesAndBudget() throws IOException {
    for (WebElement suggestion :
        browser.findElements(By.cssSelector("#suggestions button")).subList(0, 3)) {
      suggestion.click();
      awaitReady();
    }

    assertThat(texts("#setup")).containsExactly("viewer · offline / rule-based-demo");
    assertThat(texts(".call summary").get(1))
        .contains("get_equipment_status {\"equipmentId\":\"P-101\"}");
    assertThat(texts(".outcome")).containsExactly("OK", "OK", "OK", "FORBIDDEN");
    assertThat(texts(".budget").get(1))
        .matches(
            "2 of 6 model calls · 2 of 3 tool calls · [\\d.]+ of 60 s · \\d+ tokens in, \\d+ out");
    assertThat(browser.switchTo().activeElement().getDomAttribute("id")).isEqualTo("question");
  }

  @Test
  void textStaysTextAndACutOffAnswerIsMarkedAlsoAfterReload() {
    String markup = "<img src=x onerror=alert(1)><b>bold</b>";
    HOST.script()
        .thenCalls(ToolCall.of("a", "list_alarms", Map.of(markup, 9007199254740993L)))
        .thenReply(AssistantMessage.of(StopReason.LENGTH, List.of(Block.Text.of(markup))));
    ask(markup);

    for (int load = 0; load < 2; load++) {
      awaitReady();
      assertThat(texts(".user, .assistant")).containsExactly(markup, markup);
      assertThat(texts(".call summary").get(0)).contains(markup, "9007199254740993");
      assertThat(texts(".cut-off")).hasSize(1);
      assertThat(texts("#chat img, #chat b")).isEmpty();
      browser.navigate().refresh();
    }
    click("Conversations");
    await().untilAsserted(() -> assertThat(texts("#list .title")).startsWith(markup));
  }

  @Test
  void reloadShowsThePendingQuestionWhichCanBeCancelledAndTheReasonStays() {
    Host.Gate gate = HOST.gate();
    ask("alarms");
    gate.awaitReached();
    assertThat(texts(".working")).hasSize(1);

    browser.navigate().refresh();
    await().untilAsserted(() -> assertThat(texts(".user, .problem")).containsExactly("alarms"));
    click("Cancel");
    awaitReady();
    reload();

    assertThat(texts(".problem")).singleElement().asString().startsWith("Cancelled");
    assertThat(texts(".outcome")).containsExactly("OK");
    assertThat(texts(".budget")).hasSize(1);
  }

  @Test
  void answerArrivesAfterAReload() {
    Host.Gate gate = HOST.gate();
    ask("alarms");
    gate.awaitReached();
    browser.navigate().refresh();
    await().until(() -> texts(".working").size() == 1);

    gate.open();

    awaitReady();
    assertThat(texts(".assistant, .problem")).singleElement().asString().contains("Active alarms");
  }

  @Test
  void eachKindOfFailureHasItsOwnPlainWords() {
    ScriptedTransport model = HOST.script();
    for (TransportFailure kind : TransportFailure.values()) {
      model.thenFail(new TransportException(kind, "secret"));
      ask("go");
      awaitReady();
    }
    model.thenCalls(
        Stream.of("a", "b", "c", "d")
            .map(id -> ToolCall.of(id, "list_alarms", Map.of()))
            .toArray(ToolCall[]::new));
    ask("go");
    awaitReady();

    assertThat(texts(".problem"))
        .hasSize(TransportFailure.values().length + 1)
        .doesNotHaveDuplicates()
        .noneMatch(words -> words.matches(".*(_|secret|factcode|went wrong).*"));
  }

  @Test
  void doubleClickMakesOneOrder() {
    switchTo("engineer");
    long before = HOST.count("work_order");
    WebElement suggestion = browser.findElements(By.cssSelector("#suggestions button")).get(2);
    browser.executeAsyncScript(
        """
        const [button, done] = arguments;
        button.click();
        new MutationObserver((changes, observer) => {
          if (button.disabled) return;
          observer.disconnect();
          done(button.dispatchEvent(new MouseEvent('click', { detail: 2, bubbles: true })));
        }).observe(button, { attributes: true });\
        """,
        suggestion);
    awaitReady();
    assertThat(HOST.count("work_order")).isEqualTo(before + 1);
  }

  @Test
  void stopWaitsForApproveOrDenyAlsoAfterAReload() throws IOException {
    long stopsBefore = HOST.count("equipment_stop");
    switchTo("engineer");
    for (String question :
        List.of(
            "Which alarms are active?",
            "Create a work order for P-101: check the bearing",
            "Stop P-101")) {
      click(question);
      awaitReady();
    }
    reload();
    assertThat(texts(".outcome")).containsExactly("OK", "OK", "PENDING");
    screenshot("page.png");

    click("Deny");
    awaitReady();
    ask("Stop AHU-3");
    click("Approve");
    awaitReady();

    assertThat(texts(".outcome")).containsExactly("OK", "OK", "DENIED", "OK");
    assertThat(texts(".approval")).isEmpty();
    assertThat(HOST.count("equipment_stop")).isEqualTo(stopsBefore + 1);
  }

  @Test
  void onAPhoneAWarningIsInItsPlaceAndALongAnswerOpensAtItsStart() throws IOException {
    usePhone();
    HOST.script()
        .thenReply(
            AssistantMessage.of(
                StopReason.TOOL_USE,
                List.of(
                    Block.Text.of("Mind the pump."), ToolCall.of("a", "list_alarms", Map.of()))))
        .thenText("Start.\n" + "More.\n".repeat(100));
    ask("go");
    awaitReady();
    screenshot("phone.png");

    assertThat(texts(".assistant, .outcome")).startsWith("Mind the pump.", "OK");
    int top = browser.findElement(By.id("chat")).getRect().y;
    assertThat(browser.findElements(By.className("assistant")).get(1).getRect().y)
        .isBetween(top, top + 20);
    assertThat(browser.findElement(By.id("suggestions")).isDisplayed()).isFalse();
  }

  @Test
  void failedFirstReadsGiveANoticeAndAWayOn() {
    ask("alarms");
    awaitReady();
    setOffline(true);
    browser.navigate().refresh();
    await().until(() -> texts(".problem").size() == 1);
    assertThat(texts("body").get(0)).doesNotContain("undefined");

    setOffline(false);
    click("Try again");

    awaitReady();
    assertThat(texts(".user, .problem")).containsExactly("alarms");
  }

  @Test
  void afterSwitchingTheUserCanAskAndTheOtherUsersListLeadsBack() {
    ask("mine alone");
    awaitReady();
    String viewers = conversationId();
    switchTo("engineer");
    assertThat(texts(".user, .problem")).isEmpty();

    ask("alarms");
    awaitText(".assistant", "Active alarms");
    reload();
    assertThat(texts(".user, .problem")).containsExactly("alarms");
    assertThat(conversationId()).isEqualTo(viewers);

    switchTo("viewer");
    click("New conversation");
    await().until(() -> conversationId() != null && !conversationId().equals(viewers));
    awaitReady();
    click("Conversations");
    click("mine alone");

    await()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(texts(".user")).containsExactly("mine alone"));
  }

  @Test
  void wrongPasswordSaysSoAndChangesNoUser() {
    signIn("engineer", "wrong");

    await().until(() -> browser.findElement(By.id("switch-failed")).isDisplayed());
    browser.findElement(By.cssSelector("#switch-dialog [method=dialog] button")).click();
    ask("alarms");
    awaitText(".assistant", "Active alarms");
    reload();
    assertThat(texts("#setup").get(0)).startsWith("viewer");
  }

  @Test
  void earlierMessagesLoadOnRequest() {
    for (int i = 0; i < 13; i++) {
      HOST.viewer.ask("long", "word ".repeat(20_000));
    }
    browser.get("http://localhost:" + HOST.viewer.port() + "/#long");
    await().until(() -> browser.findElements(By.className("user")).size() == 11);

    click("Show earlier messages");

    await().until(() -> browser.findElements(By.className("user")).size() == 13);
    assertThat(browser.findElement(By.id("earlier")).isDisplayed()).isFalse();
  }

  @Test
  void failureAfterAnOrderNamesTheOrderAndDoesNotAdviseRepeatingIt() {
    switchTo("engineer");
    Map<String, Object> order = Map.of("equipmentId", "P-101", "summary", "Fix", "priority", 1);
    HOST.script()
        .thenCalls(ToolCall.of("a", "create_work_order", order))
        .thenCalls(ToolCall.of("b", "list_alarms", Map.of()))
        .thenFail(new TransportException(TransportFailure.UNAVAILABLE, "secret"));
    ask("Order a repair");
    awaitReady();
    long number = HOST.jdbc().sql("select max(id) from work_order").query(Long.class).single();

    for (int load = 0; load < 2; load++) {
      assertThat(texts(".problem"))
          .singleElement()
          .asString()
          .contains("WO-" + number + " ")
          .doesNotContain("Ask again", "Try again");
      reload();
    }
  }

  @Test
  void tabNeverActsAsAUserThatItDoesNotShow() {
    long before = HOST.count("work_order");
    String firstTab = openTab("http://localhost:" + HOST.viewer.port() + "/");
    switchTo("engineer");

    browser.switchTo().window(firstTab);
    ask("Create a work order for P-101");
    awaitReady();

    assertThat(HOST.count("work_order")).isEqualTo(before);
    assertThat(texts("#setup").get(0)).startsWith("viewer");
    awaitText(".problem", "Another tab");
    click("Reload");
    awaitText("#setup", "engineer");
  }

  @Test
  void markdownIsRenderedAndFitsAPhone() throws IOException {
    usePhone();
    HOST.script()
        .thenText(
            """
            ## Equipment

            | Id | Name | State | Latest reading | Alarm |
            |---|---|---|---|--:|
            | P-101 | Feed pump | **running** | vibration 7.4 mm/s | high |
            | CH-2 | Chiller | running | supply water 9.5 °C | low |

            1. Read [the manual](https://example.com/manual).
            2. Skip [this](javascript:alert(1)), ![that](https://example.com/a.png) and <i>these</i>.

            ```
            a long line of code that is much wider than the screen of a phone
            ```
            """);
    ask("**go**");
    awaitReady();
    screenshot("markdown.png");

    assertThat(texts(".user")).containsExactly("**go**");
    assertThat(texts(".assistant h2, .assistant strong")).containsExactly("Equipment", "running");
    assertThat(texts(".assistant td")).hasSize(10);
    assertThat(texts(".assistant a")).containsExactly("the manual");
    assertThat(texts(".assistant li").get(1)).isEqualTo("Skip this, that and <i>these</i>.");
    assertThat(texts(".assistant img, .assistant i")).isEmpty();
    assertThat(browser.executeScript("return chat.scrollWidth <= chat.clientWidth"))
        .isEqualTo(true);
  }

  @Test
  void lostReplyLeavesTheAnswerAndNoErrorAndNothingToResend() {
    switchTo("engineer");
    long before = HOST.count("work_order");
    loseNextReply();
    ask("Create a work order for CH-2");
    awaitReady();

    assertThat(texts(".assistant, .problem")).singleElement().asString().contains("Created WO-");
    assertThat(draft()).isEmpty();
    assertThat(HOST.count("work_order")).isEqualTo(before + 1);
  }

  @Test
  void resendingAfterALostReplyWhileOfflineMakesOneOrder() {
    switchTo("engineer");
    long before = HOST.count("work_order");
    browser.executeScript(
        """
        const real = fetch;
        let posts = 0;
        fetch = async (url, options) => {
          if (options.method === 'POST') posts++;
          const response = await real(url, options);
          return posts < 2 ? Promise.reject() : response;
        };\
        """);
    ask("Create a work order for CH-2");
    awaitText(".problem", "did not answer");
    ask("");
    awaitText(".assistant", "Created WO-");

    assertThat(HOST.count("work_order")).isEqualTo(before + 1);
    assertThat(texts(".user")).hasSize(1);
    assertThat(texts(".problem")).isEmpty();
  }

  @Test
  void lostReplyToADecisionLeavesNoError() {
    switchTo("engineer");
    ask("Stop CH-2");
    awaitReady();
    loseNextReply();
    click("Deny");
    awaitReady();

    assertThat(texts(".outcome")).containsExactly("DENIED");
    assertThat(texts(".problem")).isEmpty();
  }

  @Test
  void tryAgainSendsAQuestionThatWasAskedOffline() {
    setOffline(true);
    ask("alarms");
    awaitText(".problem", "did not answer");

    setOffline(false);
    click("Try again");

    awaitText(".assistant", "Active alarms");
    assertThat(texts(".user, .problem")).containsExactly("alarms");
    assertThat(draft()).isEmpty();
  }

  @Test
  void questionThatACrashInterruptedIsSentAgain() {
    HOST.script().thenFail(new IOException());
    browser.executeScript(
        """
        const real = window.realFetch = fetch;
        fetch = (...args) => real(...args).then(() => Promise.reject());\
        """);
    ask("alarms");
    awaitText(".problem", "did not answer");
    // A crash leaves the question with this ending.
    HOST.jdbc()
        .sql(
            """
            update factcode_turn set outcome = '{"error":"INTERRUPTED"}' where conversation_key in
              (select conversation_key from factcode_conversation where conversation_id = ?)\
            """)
        .param(conversationId())
        .update();
    HOST.useDemoModel();
    browser.executeScript("fetch = realFetch");

    awaitText(".problem", "The server stopped");
    click("Try again");

    awaitText(".assistant", "Active alarms");
    assertThat(texts(".user")).containsExactly("alarms", "alarms");
    assertThat(texts("#status button")).isEmpty();
    assertThat(draft()).isEmpty();
  }

  @Test
  void crashAfterAnOrderNamesTheOrderAndOffersNoRepeat(@TempDir Path folder) throws IOException {
    try (HostProcess host = new HostProcess(folder)) {
      browser.get("http://engineer:demo@localhost:" + host.engineer.port() + "/");
      awaitReady();
      ask("Create a work order for P-101: take your time");
      awaitText(".outcome", "OK");

      host.close();

      awaitText(".problem", "WO-1 was created");
      assertThat(texts("#chat").getFirst()).doesNotContain("Try again", "Working on it");

      host.killAndRestart();

      await()
          .atMost(Duration.ofSeconds(40))
          .ignoreExceptions()
          .until(() -> texts("#messages .problem").get(0).contains("The server stopped"));
      awaitText(".problem", "WO-1 was created");
      assertThat(texts("#status button")).isEmpty();
      assertThat(draft()).isEmpty();
    }
  }

  @Test
  void decisionInASecondTabIsToldThatTheCallWasDecided() {
    switchTo("engineer");
    ask("Stop AHU-3");
    awaitReady();
    String firstTab = openTab(browser.getCurrentUrl());
    Host.Gate gate = HOST.gate();
    click("Approve");
    gate.awaitReached();

    browser.switchTo().window(firstTab);
    click("Deny");

    try {
      awaitText(".problem", "already been decided");
    } finally {
      gate.open();
    }
    awaitReady();
    assertThat(texts(".outcome")).containsExactly("OK");
  }

  @Test
  void viewerIsToldInPlainWordsWhoMayCreateAWorkOrder() {
    ask("Create a work order for P-101");
    awaitReady();

    assertThat(texts(".assistant"))
        .singleElement()
        .asString()
        .contains("engineer")
        .doesNotContain("FORBIDDEN", "create_work_order");
  }

  @Test
  void spentQuotaDoesNotAdviseWaiting() {
    HOST.script().thenFail(new TransportException(TransportFailure.QUOTA_EXCEEDED, "secret"));
    ask("go");
    awaitReady();

    assertThat(texts(".problem"))
        .singleElement()
        .asString()
        .contains("quota", "administrator")
        .doesNotContain("Wait", "again");
  }

  @Test
  void answersFromLessThanTheWholeHistorySaySoOnceAlsoAfterAReload() {
    ask("alarms");
    awaitReady();
    HOST.use((model, context, signal) -> {
      signal.reportWithheld(2);
      return CompletableFuture.completedFuture(AssistantMessage.of("ok"));
    });
    for (int i = 0; i < 3; i++) {
      ask("more");
      awaitReady();
    }

    for (int load = 0; load < 2; load++) {
      assertThat(texts(".withheld")).singleElement().asString().contains("2 messages");
      reload();
    }
  }

  @Test
  void listMarksTheCurrentConversation() {
    ask("this one");
    awaitReady();
    HOST.viewer.ask(conversationId() + "-other", "another one");
    click("Conversations");

    awaitText("#list [aria-current=page]", "this one");
  }

  @Test
  void switchUserKeepsTheAddress() {
    HOST.engineer.ask("shared-link", "for the engineer");
    browser.get("http://localhost:" + HOST.viewer.port() + "/#shared-link");
    awaitText(".note", "another user");

    switchTo("engineer");

    assertThat(conversationId()).isEqualTo("shared-link");
    assertThat(texts(".user, .problem")).containsExactly("for the engineer");
  }

  @Test
  void switchUserAlsoWorksWhenTheAddressHeldAPassword() {
    browser.get("http://viewer:demo@localhost:" + HOST.viewer.port() + "/");
    awaitReady();
    String id = conversationId();

    switchTo("engineer");
    reload();

    assertThat(texts("#setup").get(0)).startsWith("engineer");
    assertThat(conversationId()).isEqualTo(id);
    assertThat(texts(".problem")).isEmpty();
  }
}
