package com.datamesh.factcode.adk;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.google.adk.telemetry.Tracing;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.reactivex.rxjava3.plugins.RxJavaPlugins;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches where text could leak to: log lines, spans and RxJava's undeliverable errors. */
final class Leaks implements AutoCloseable {

  final List<String> logLines = new CopyOnWriteArrayList<>();
  final List<Throwable> undeliverable = new CopyOnWriteArrayList<>();
  final InMemorySpanExporter spans = InMemorySpanExporter.create();
  final Tracer tracer =
      SdkTracerProvider.builder()
          .addSpanProcessor(SimpleSpanProcessor.create(spans))
          .build()
          .get("test");

  private final Tracer original = Tracing.getTracer();
  private final ch.qos.logback.classic.Logger root =
      (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private final AppenderBase<ILoggingEvent> appender =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          logLines.add(
              event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
      };

  Leaks() {
    appender.start();
    root.addAppender(appender);
    Tracing.setTracerForTesting(tracer);
    RxJavaPlugins.setErrorHandler(undeliverable::add);
  }

  String everything() {
    return logLines + " " + spans.getFinishedSpanItems() + " " + undeliverable;
  }

  @Override
  public void close() {
    root.detachAppender(appender);
    Tracing.setTracerForTesting(original);
    RxJavaPlugins.setErrorHandler(null);
  }
}
