package com.datamesh.factcode.adk.runner;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Collects what every logger writes during a test, with the stack traces. */
final class CapturedLog extends AppenderBase<ILoggingEvent>
    implements BeforeEachCallback, AfterEachCallback {

  private final Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final StringBuilder text = new StringBuilder();

  synchronized String text() {
    return text.toString();
  }

  @Override
  protected void append(ILoggingEvent event) {
    text.append(
        event.getLoggerName()
            + " "
            + event
            + ThrowableProxyUtil.asString(event.getThrowableProxy())
            + "\n");
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    start();
    root.addAppender(this);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    root.detachAppender(this);
  }
}
