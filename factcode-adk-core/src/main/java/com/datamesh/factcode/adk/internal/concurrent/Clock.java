package com.datamesh.factcode.adk.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Future;

/** Monotonic time and delayed tasks. Tests supply their own clock. */
public interface Clock {

  long nanoTime();

  /** Runs the task after the delay, on a thread that the task may keep busy. */
  Future<?> schedule(Runnable task, Duration delay);
}
