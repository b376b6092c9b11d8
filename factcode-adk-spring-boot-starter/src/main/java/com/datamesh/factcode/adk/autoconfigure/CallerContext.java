package com.datamesh.factcode.adk.autoconfigure;

import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.context.i18n.SimpleTimeZoneAwareLocaleContext;
import org.springframework.context.i18n.TimeZoneAwareLocaleContext;

/**
 * Carries the thread-local context of the thread that creates an adapter into the adapter's tasks.
 */
final class CallerContext {
  private static final ContextSnapshotFactory HOST_CONTEXT =
      ContextSnapshotFactory.builder().clearMissing(true).build();

  // The MDC has a registry of its own. Adding it to the global registry would change how the
  // host's own tasks propagate it.
  private static final ContextSnapshotFactory LOGGING_CONTEXT =
      ContextSnapshotFactory.builder()
          .contextRegistry(
              new ContextRegistry().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor()))
          .clearMissing(true)
          .build();

  private CallerContext() {}

  static UnaryOperator<Runnable> capture() {
    ContextSnapshot logging = LOGGING_CONTEXT.captureAll();
    ContextSnapshot hostContext = HOST_CONTEXT.captureAll();
    LocaleContext locale = currentLocale();
    return task -> logging.wrap(hostContext.wrap((Runnable) () -> runWith(locale, task)));
  }

  /**
   * Spring MVC's own object would read the request each time, and the request may be over by then.
   */
  private static @Nullable LocaleContext currentLocale() {
    LocaleContext current = LocaleContextHolder.getLocaleContext();
    if (current == null) {
      return null;
    }
    return new SimpleTimeZoneAwareLocaleContext(
        current.getLocale(),
        current instanceof TimeZoneAwareLocaleContext zoned ? zoned.getTimeZone() : null);
  }

  private static void runWith(@Nullable LocaleContext locale, Runnable task) {
    LocaleContext outer = LocaleContextHolder.getLocaleContext();
    LocaleContextHolder.setLocaleContext(locale);
    try {
      task.run();
    } finally {
      LocaleContextHolder.setLocaleContext(outer);
    }
  }
}
