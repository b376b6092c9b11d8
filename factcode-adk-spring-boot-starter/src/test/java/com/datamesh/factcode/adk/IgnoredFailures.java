package com.datamesh.factcode.adk;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test in which the library had to ignore what a listener threw. It applies to all. */
public final class IgnoredFailures implements BeforeEachCallback, AfterEachCallback {

  private static final Queue<ILoggingEvent> LINES = new ConcurrentLinkedQueue<>();

  /** Named in logback-test.xml, so that it outlives Boot's reset of the logging system. */
  public static final class Appender extends ListAppender<ILoggingEvent> {
    @Override
    protected void append(ILoggingEvent event) {
      event.prepareForDeferredProcessing();
      LINES.add(event);
    }
  }

  public static List<ILoggingEvent> lines() {
    return List.copyOf(LINES);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    LINES.clear();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    assertThat(LINES)
        .extracting(ILoggingEvent::getFormattedMessage)
        .noneMatch(line -> line.startsWith("Ignored "));
  }
}
