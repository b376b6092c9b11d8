package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;

/** The page never invites a second work order when the network fails after the first. */
class PageOutageIT extends PageTestBase {
  private static final String ORDER = "Create a work order for CH-2";
  private static final String REWORDED_ORDER = "Please create a work order for CH-2";

  private long initialOrderCount;

  @BeforeEach
  void signInAsEngineer() {
    switchTo("engineer");
    initialOrderCount = HOST.count("work_order");
    // `isBlocked(method)` fails a request before it is sent, or else its response.
    browser.executeScript(
        """
        const realFetch = fetch;
        window.isBlocked = () => false;
        fetch = async (url, options) => {
          if (isBlocked(options.method)) throw new TypeError();
          const response = await realFetch(url, options);
          if (isBlocked(options.method)) throw new TypeError();
          return response;
        };\
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {ORDER, REWORDED_ORDER})
  void reconnectingWithdrawsTheButtonAndTheDraftOfARepeatedOrder(String repeatedOrder) {
    orderAndDisconnect();
    askWhileDisconnected("alarms");
    askWhileDisconnected(repeatedOrder);

    browser.executeScript("isBlocked = () => false");

    awaitText(".assistant", "Created WO-");
    assertThat(texts("#status button")).isEmpty();
    assertThat(texts("#chat").getFirst()).doesNotContain("Try again");
    assertThat(draft()).isEmpty();
    assertThat(HOST.count("work_order")).isEqualTo(initialOrderCount + 1);
  }

  @Test
  void repeatedOrderKeepsItsKeyAfterAnotherQuestion() {
    orderAndDisconnect();
    askWhileDisconnected("alarms");
    askWhileDisconnected(ORDER);
    browser.executeScript("isBlocked = (method) => method === 'GET'");

    click("Try again");

    awaitText(".assistant", "Created WO-");
    assertThat(HOST.count("work_order")).isEqualTo(initialOrderCount + 1);
  }

  @Test
  void tryAgainBeforeTheNextPollDoesNotSendARewordedOrder() {
    orderAndDisconnect();
    askWhileDisconnected(REWORDED_ORDER);

    browser.executeScript(
        "isBlocked = () => false; document.querySelector('#status button').click()");

    awaitText(".problem", "was created for CH-2");
    assertThat(texts(".note")).containsExactly("Withdrawn: " + REWORDED_ORDER);
    assertThat(texts("#status button")).isEmpty();
    assertThat(draft()).isEmpty();
    assertThat(HOST.count("work_order")).isEqualTo(initialOrderCount + 1);
  }

  @Test
  void orderCanBeRepeatedOnceThePageHasShownItsResult() {
    orderAndDisconnect();
    browser.executeScript("isBlocked = () => false");
    awaitText(".assistant", "Created WO-");

    ask(ORDER);

    await().until(() -> texts(".assistant").size() == 2);
    assertThat(HOST.count("work_order")).isEqualTo(initialOrderCount + 2);
  }

  @Test
  void failedReadOfARunningTurnNamesItsOrder() {
    Host.Gate gate = HOST.gate();
    try {
      ask(ORDER);
      gate.awaitReached();
      browser.navigate().refresh();
      awaitText(".outcome", "OK");

      setOffline(true);

      awaitText(".problem", "was created for CH-2");
      assertThat(texts("#chat").getFirst()).doesNotContain("Try again", "Working on it");
    } finally {
      gate.open();
    }
    setOffline(false);
    awaitText(".assistant", "Created WO-");
    assertThat(texts(".problem")).isEmpty();
  }

  /** Sends {@link #ORDER}, and blocks its response and every later request. */
  private void orderAndDisconnect() {
    browser.executeScript("let checkCount = 0; isBlocked = () => checkCount++ > 0");
    askWhileDisconnected(ORDER);
  }

  private void askWhileDisconnected(String question) {
    browser.findElement(By.id("question")).clear();
    ask(question);
    awaitReady();
    awaitText(".problem", "did not answer");
    assertThat(draft()).isEqualTo(question);
  }
}
