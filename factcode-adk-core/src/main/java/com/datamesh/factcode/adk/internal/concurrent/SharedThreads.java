package com.datamesh.factcode.adk.internal.concurrent;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The library's own threads. A task gets a new virtual thread. A scheduled task, such as a
 * deadline, gets a platform thread, because CPU-bound tools can occupy every carrier thread. The
 * platform threads are daemons, which start on demand and end when idle.
 */
public final class SharedThreads implements Clock, Executor {

  public static final SharedThreads INSTANCE = new SharedThreads();

  private final ThreadFactory virtualThreads =
      createFactory(Thread.ofVirtual().name("factcode-adk-", 1));

  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, createFactory(Thread.ofPlatform().daemon().name("factcode-adk-timer-", 1)));

  /** Unbounded and without a queue, because a scheduled task runs listeners, which may block. */
  private final Executor scheduledTaskPool =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          createFactory(Thread.ofPlatform().daemon().name("factcode-adk-scheduled-", 1)));

  private SharedThreads() {
    timer.setRemoveOnCancelPolicy(true);
    timer.setKeepAliveTime(5, TimeUnit.SECONDS);
    timer.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable task) {
    virtualThreads.newThread(task).start();
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  /** A due task runs on the pool. If no thread can be started, it runs on the timer's thread. */
  @Override
  public Future<?> schedule(Runnable task, Duration delay) {
    if (timer.getQueue().isEmpty()) {
      // Scheduling a task that is due before all others wakes the timer's thread, which costs CPU.
      // This empty task stays first in the queue, so that most deadlines wake no thread.
      var _ = timer.schedule(() -> {}, 1, TimeUnit.SECONDS);
    }
    Runnable onThePool =
        () -> {
          try {
            scheduledTaskPool.execute(task);
          } catch (OutOfMemoryError noThread) {
            task.run();
          }
        };
    return timer.schedule(onThePool, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** A thread inherits neither thread-locals nor the class loader of the thread that starts it. */
  private static ThreadFactory createFactory(Thread.Builder builder) {
    ThreadFactory factory = builder.inheritInheritableThreadLocals(false).factory();
    return task -> {
      Thread thread = factory.newThread(task);
      thread.setContextClassLoader(SharedThreads.class.getClassLoader());
      return thread;
    };
  }
}
