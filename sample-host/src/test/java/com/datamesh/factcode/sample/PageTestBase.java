package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Opens the page in headless Chromium, and acts as its user. */
abstract class PageTestBase {

  /** All tests of the page share this host, which ends with the JVM. */
  static final Host HOST = new Host();

  @AutoClose("quit")
  final ChromeDriver browser = chromium();

  private static ChromeDriver chromium() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Programs.find("chromium").toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost",
                "--window-size=940,930");
    if (Programs.IS_ROOT) {
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder()
            .usingDriverExecutable(Programs.find("chromedriver").toFile())
            .build(),
        options);
  }

  @BeforeEach
  void open() {
    HOST.useDemoModel();
    browser.get("http://viewer:demo@localhost:" + HOST.viewer.port() + "/");
    awaitReady();
    // A user's address holds no password, so a reload depends on what the browser remembers.
    browser.get("http://localhost:" + HOST.viewer.port() + "/");
    awaitReady();
  }

  String conversationId() {
    return URI.create(browser.getCurrentUrl()).getFragment();
  }

  /** Opens an address in a new tab, and returns the tab that was open before. */
  String openTab(String address) {
    String before = browser.getWindowHandle();
    browser.switchTo().newWindow(WindowType.TAB).get(address);
    awaitReady();
    return before;
  }

  void setOffline(boolean offline) {
    browser.executeCdpCommand("Network.enable", Map.of());
    browser.executeCdpCommand(
        "Network.setBlockedURLs", Map.of("urls", offline ? List.of("*/api/*") : List.of()));
  }

  /** Lets the next request reach the server, and keeps its reply from the page. */
  void loseNextReply() {
    browser.executeScript(
        "const real = fetch; fetch = (...args) => { fetch = real; return real(...args).then(() => Promise.reject()); }");
  }

  void usePhone() {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 360, "height", 640, "deviceScaleFactor", 1, "mobile", true));
  }

  String draft() {
    return browser.findElement(By.id("question")).getDomProperty("value");
  }

  void awaitText(String selector, String part) {
    await()
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(texts(selector)).singleElement().asString().contains(part));
  }

  void ask(String question) {
    browser.findElement(By.id("question")).sendKeys(question + "\n");
  }

  void click(String text) {
    By control = By.xpath("//*[self::button or self::a or self::span][text()='" + text + "']");
    await().ignoreExceptions().untilAsserted(() -> browser.findElement(control).click());
  }

  void signIn(String user, String password) {
    click("Switch user");
    browser.findElement(By.id("user")).sendKeys(user);
    browser.findElement(By.id("password")).sendKeys(password + "\n");
  }

  void switchTo(String user) {
    signIn(user, "demo");
    await().ignoreExceptions().until(() -> texts("#setup").get(0).startsWith(user));
    awaitReady();
  }

  void reload() {
    browser.navigate().refresh();
    awaitReady();
  }

  void screenshot(String name) throws IOException {
    Files.write(Path.of("target", name), browser.getScreenshotAs(OutputType.BYTES));
  }

  void awaitReady() {
    await().until(() -> browser.findElement(By.id("send")).isEnabled());
  }

  List<String> texts(String selector) {
    return browser.findElements(By.cssSelector(selector)).stream()
        .map(WebElement::getText)
        .toList();
  }
}
