package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;

/** What the page shows while requests are slow, or are lost. */
class PageRecoveryIT extends PageTestBase {
  private static final String ORDER = "Create a work order for CH-2";

  /** Lets each POST through, and fails each GET until {@link #restoreReads}. */
  private void failReads() {
    browser.executeScript(
        "const real = window.realFetch = fetch; fetch = (url, options) => options.method === 'GET' ? Promise.reject() : real(url, options)");
  }

  private void restoreReads() {
    browser.executeScript("fetch = realFetch");
  }

  @Test
  void answerStaysWhileReadsFailAndThePageCatchesUp() {
    switchTo("engineer");
    failReads();

    ask(ORDER);

    awaitText(".assistant", "Created WO-");
    awaitReady();
    assertThat(texts(".user, .outcome, .problem")).containsExactly(ORDER, "OK");
    assertThat(draft()).isEmpty();

    HOST.engineer.ask(conversationId(), "From another device");
    restoreReads();
    await()
        .ignoreExceptions()
        .untilAsserted(() ->
            assertThat(texts(".user, .outcome, .problem"))
                .containsExactly(ORDER, "OK", "From another device"));
  }

  @Test
  void decisionsResultShowsWhileReadsFail() {
    switchTo("engineer");
    failReads();
    ask("Stop AHU-3");
    awaitText(".approval", "Stop AHU-3");

    click("Approve");

    awaitText(".assistant", "is stopped");
    assertThat(texts(".outcome, .approval, .problem")).containsExactly("OK");
  }

  @Test
  void failureAfterADecisionShowsWhatWasDoneWhileReadsFail() {
    switchTo("engineer");
    ask("Stop AHU-3");
    awaitReady();
    failReads();
    HOST.script().thenFail(new TransportException(TransportFailure.QUOTA_EXCEEDED, "secret"));

    click("Approve");

    awaitText(".problem", "AHU-3 was stopped");
    assertThat(texts(".problem").get(0)).contains("Tell an administrator");
    assertThat(texts(".outcome, .approval")).containsExactly("OK");
  }

  @Test
  void answerShowsAlthoughAnotherTabHasSwitchedTheUser() {
    switchTo("engineer");
    Host.Gate gate = HOST.gate();
    ask(ORDER);
    gate.awaitReached();
    String firstTab = openTab("http://localhost:" + HOST.viewer.port() + "/");
    switchTo("viewer");
    browser.switchTo().window(firstTab);

    gate.open();

    awaitText(".assistant", "Created WO-");
    awaitText(".problem", "Another tab");
    assertThat(texts("#chat").get(0)).doesNotContain("did nothing");
  }

  @Test
  void startPagesAddressWorksInASecondTab() {
    openTab(browser.getCurrentUrl());
    assertThat(texts(".problem")).isEmpty();

    ask("alarms");

    awaitText(".assistant", "Active alarms");
  }

  @Test
  void approvedCallsResultShowsBeforeASlowModelAnswers() {
    switchTo("engineer");
    ask("Stop AHU-3");
    awaitReady();
    Host.Gate gate = HOST.gate();

    click("Approve");

    try {
      awaitText(".outcome", "OK");
      assertThat(texts(".working")).hasSize(1);
      assertThat(texts(".approval, .problem")).isEmpty();
    } finally {
      gate.open();
    }
    awaitText(".assistant", "is stopped");
  }

  @Test
  void longListFitsAPhone() throws IOException {
    IntStream.range(0, 40).forEach(i -> HOST.viewer.ask("same-" + i, "The same question"));
    usePhone();

    click("Conversations");

    await().until(() -> texts("#list a").size() >= 40);
    screenshot("list.png");
    assertThat(browser.findElements(By.cssSelector("#list a")))
        .map(link -> link.getDomProperty("textContent"))
        .doesNotHaveDuplicates();
    assertThat(texts("#list time").get(0)).containsPattern("\\d:\\d\\d");
    var close = browser.findElement(By.cssSelector("#list-dialog button")).getRect();
    assertThat(close.y + close.height).isLessThan(640);
    assertThat(
            browser.findElements(
                By.cssSelector("nav > *, #list a, #list-dialog button, #form button")))
        .allMatch(control -> control.getRect().height >= 44);
  }

  @Test
  void switchingTheUserWhileTheServerIsDownDoesNotBlameThePassword() {
    setOffline(true);

    signIn("engineer", "demo");

    awaitText("#switch-failed", "The server did not answer");
  }
}
