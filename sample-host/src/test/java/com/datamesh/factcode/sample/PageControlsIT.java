package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.message.ToolCall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The approval box, the Cancel button and the address. */
class PageControlsIT extends PageTestBase {
  private static final Duration TAP_INTERVAL = Duration.ofMillis(600);

  @Test
  void repeatedTapsOnApproveDoNotApproveTheNextBox() {
    switchTo("engineer");
    long initialStopCount = HOST.count("equipment_stop");
    HOST.script()
        .thenCalls(createStopCall("AHU-3"))
        .thenCalls(createStopCall("CH-2"))
        .thenText("Done.");
    // With the chat scrolled to its end, each box has its buttons at the same coordinates.
    ask("Stop both. " + "Now. ".repeat(100));
    usePhone();
    awaitApproveButton();
    browser.executeScript("chat.scrollTop = chat.scrollHeight");

    Actions taps = new Actions(browser).click(awaitApproveButton());
    for (int i = 0; i < 4; i++) {
      taps.pause(TAP_INTERVAL).click();
    }
    taps.perform();

    awaitReady();
    assertThat(texts(".outcome")).containsExactly("OK", "PENDING");
    assertThat(HOST.count("equipment_stop")).isEqualTo(initialStopCount + 1);
    awaitText(".action", "Stop CH-2");

    click("Deny");
    awaitText(".assistant", "Done.");
    assertThat(texts(".outcome")).containsExactly("OK", "DENIED");
  }

  @Test
  void approvalBoxShowsEveryArgumentAsText() throws IOException {
    switchTo("engineer");
    usePhone();
    String summary = "<b>Check</b> the bearing <img src=x>";
    Map<String, Object> order = Map.of("equipmentId", "P-101", "summary", summary, "priority", 1);
    HOST.script().thenCalls(createStopCall("AHU-3"), ToolCall.of("b", "create_work_order", order));

    ask("Stop one and repair the other");

    awaitApproveButton();
    screenshot("approval.png");
    assertThat(browser.findElements(By.cssSelector(".approval dt")))
        .map(name ->
            name.getText() + "=" + name.findElement(By.xpath("following-sibling::dd")).getText())
        .containsExactlyInAnyOrder(
            "equipmentId=AHU-3", "equipmentId=P-101", "summary=" + summary, "priority=1");
    assertThat(texts(".approval b, .approval img")).isEmpty();
  }

  @Test
  void cancelAfterAUserSwitchShowsTheNoticeAndSwitchBackPreselectsTheTabsUser() {
    Host.Gate gate = HOST.gate();
    try {
      ask("alarms");
      gate.awaitReached();
      // No poll completes, so only the response to Cancel can report the switch.
      browser.executeScript(
          "const realFetch = fetch; fetch = (url, options) => options.method === 'GET' ? new Promise(() => {}) : realFetch(url, options)");
      String firstTab = openTab("http://localhost:" + HOST.viewer.port() + "/");
      switchTo("engineer");
      browser.switchTo().window(firstTab);

      click("Cancel");

      awaitText(".problem", "Another tab has switched the user");
      click("Switch back");
      assertThat(browser.findElement(By.id("user")).getDomProperty("value")).isEqualTo("viewer");
      browser.findElement(By.id("password")).sendKeys("demo\n");
      await().ignoreExceptions().until(() -> texts(".problem").isEmpty());
      awaitText(".working", "Working on it");
      click("Cancel");
      awaitText(".problem", "Cancelled");
    } finally {
      gate.open();
    }
  }

  @Test
  void invalidAddressIsReportedAsSuch() {
    for (String id : List.of("a b", "a/b", "..", "a;b", "%", "é", "a".repeat(65))) {
      browser.get("about:blank");
      browser.get("http://localhost:" + HOST.viewer.port() + "/#" + id);

      awaitText(".problem", "not the address of a conversation");
    }
    ask("alarms");
    awaitReady();
    awaitText(".problem", "not the address of a conversation");

    click("New conversation");
    awaitReady();
    ask("alarms");
    awaitText(".assistant", "Active alarms");
  }

  private static ToolCall createStopCall(String equipmentId) {
    return ToolCall.of("stop-" + equipmentId, "stop_equipment", Map.of("equipmentId", equipmentId));
  }

  private WebElement awaitApproveButton() {
    return await()
        .ignoreExceptions()
        .until(
            () -> browser.findElement(By.cssSelector(".approval .primary")), WebElement::isEnabled);
  }
}
