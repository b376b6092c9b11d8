package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.internal.concurrent.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Time that moves only when a test says so. Due tasks run on the thread that moves it. */
final class FakeClock implements Clock {

  private record Task(long due, Runnable action, CompletableFuture<Void> handle) {}

  private final AtomicLong now = new AtomicLong(123_456_789);
  private final Queue<Task> tasks = new ConcurrentLinkedQueue<>();

  @Override
  public long nanoTime() {
    return now.get();
  }

  @Override
  public Future<?> schedule(Runnable action, Duration delay) {
    Task task = new Task(now.get() + delay.toNanos(), action, new CompletableFuture<>());
    tasks.add(task);
    var _ = task.handle().whenComplete((value, cancelled) -> tasks.remove(task));
    return task.handle();
  }

  void advance(Duration time) {
    advanceWithLateTimer(time);
    for (Task task : List.copyOf(tasks)) {
      if (task.due() <= now.get() && task.handle().complete(null)) {
        task.action().run();
      }
    }
  }

  void advanceWithLateTimer(Duration time) {
    now.addAndGet(time.toNanos());
  }

  int waitingTasks() {
    return tasks.size();
  }
}
