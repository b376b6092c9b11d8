package com.datamesh.factcode.adk.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Future;

/** The time that one invocation has used and has left. The time starts at construction. */
public final class Deadline {

  private final Clock clock;
  private final long startNanos;
  private final long timeoutNanos;

  public Deadline(Clock clock, Duration timeout) {
    this.clock = clock;
    this.startNanos = clock.nanoTime();
    this.timeoutNanos = timeout.toNanos();
  }

  public Duration elapsed() {
    return Duration.ofNanos(elapsedNanos());
  }

  public Duration remaining() {
    return Duration.ofNanos(Math.max(timeoutNanos - elapsedNanos(), 0));
  }

  public boolean hasPassed() {
    return elapsedNanos() >= timeoutNanos;
  }

  /** Runs the task at the deadline, even if the invocation's executor is full. */
  public Future<?> schedule(Runnable task) {
    return clock.schedule(task, remaining());
  }

  private long elapsedNanos() {
    return clock.nanoTime() - startNanos;
  }
}
