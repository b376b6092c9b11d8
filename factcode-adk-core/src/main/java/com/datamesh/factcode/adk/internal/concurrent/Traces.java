package com.datamesh.factcode.adk.internal.concurrent;

import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.SpanId;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceId;
import io.opentelemetry.context.Context;
import java.util.concurrent.ThreadLocalRandom;

/** Keeps ADK's OpenTelemetry context away from host code, and ADK's spans from being recorded. */
public final class Traces {

  private Traces() {}

  /**
   * Returns the current context with an unsampled span. The default sampler records no child of
   * that span, and so none of ADK's spans, which can hold message text.
   */
  public static Context unsampled() {
    SpanContext host = Span.current().getSpanContext();
    long random = ThreadLocalRandom.current().nextLong() | 1;
    SpanContext parent =
        SpanContext.create(
            host.isValid() ? host.getTraceId() : TraceId.fromLongs(random, random),
            host.isValid() ? host.getSpanId() : SpanId.fromLong(random),
            TraceFlags.getDefault(),
            host.getTraceState());
    return Context.current().with(Span.wrap(parent));
  }

  /** Runs the code in a context, and then restores the thread's own context. */
  public static void runIn(Context context, Runnable code) {
    Context outer = Context.current();
    switchTo(context);
    try {
      code.run();
    } finally {
      switchTo(outer);
    }
  }

  /**
   * Sets the context without a scope. ADK leaves its scopes open when it goes asynchronous, and
   * OpenTelemetry would then ignore the closing of our outer scope.
   */
  @SuppressWarnings({"MustBeClosedChecker", "ReferenceEquality"})
  private static void switchTo(Context context) {
    if (Context.current() != context) {
      var _ = context.makeCurrent();
      if (Span.fromContextOrNull(context) == null) {
        Span.getInvalid().makeCurrent().close(); // Only a close takes a trace id out of the MDC.
      }
    }
  }
}
