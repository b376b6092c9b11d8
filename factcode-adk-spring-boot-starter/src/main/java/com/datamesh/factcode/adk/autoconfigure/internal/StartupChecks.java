package com.datamesh.factcode.adk.autoconfigure.internal;

import java.util.ArrayList;
import java.util.List;

/**
 * Defers the checks that need Spring MVC's beans until all singletons exist. Creating those beans
 * earlier would form a cycle if a {@code WebMvcConfigurer} depends on a toolbox. Thread-safe.
 */
final class StartupChecks {
  private final List<Runnable> deferred = new ArrayList<>();
  private boolean hasStarted;

  /** Runs {@code check} at once if the application has started. */
  synchronized void add(Runnable check) {
    if (hasStarted) {
      check.run();
    } else {
      deferred.add(check);
    }
  }

  synchronized void runDeferred() {
    hasStarted = true;
    deferred.forEach(Runnable::run);
    deferred.clear();
  }
}
