package com.datamesh.factcode.adk.internal.invocation;

import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.internal.concurrent.InvocationExecutor;
import com.datamesh.factcode.adk.internal.diagnostics.Diagnostics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers events to the host's listeners, one at a time and in order. An event is published under
 * the invocation's lock, which fixes the order, and is delivered outside that lock.
 */
final class ListenerQueue {

  private final InvocationExecutor executor;
  private final Queue<Runnable> queue = new ArrayDeque<>();
  private final List<InvocationListener> listeners = new ArrayList<>();
  private @Nullable Thread deliveringThread;

  ListenerQueue(InvocationExecutor executor) {
    this.executor = executor;
  }

  synchronized void add(InvocationListener listener) {
    listeners.add(listener);
  }

  /** Queues an event. It calls no listener. */
  synchronized void publish(Consumer<InvocationListener> event) {
    for (InvocationListener listener : listeners) {
      queue.add(() -> event.accept(listener));
    }
  }

  /** Delivers the queued events. If a delivery is already under way, that one delivers them. */
  void deliver() {
    synchronized (this) {
      if (deliveringThread != null || queue.isEmpty()) {
        return;
      }
      deliveringThread = Thread.currentThread();
    }
    executor.runHost(() -> {
      for (Runnable event = next(); event != null; event = next()) {
        Diagnostics.ignoringFailure(event);
      }
    });
  }

  /** Delivers the last event and drops the listeners. The task runs when all have had the event. */
  void deliverLast(Consumer<InvocationListener> event, Runnable afterwards) {
    synchronized (this) {
      publish(event);
      queue.add(afterwards);
      listeners.clear();
      notifyAll();
    }
    deliver();
  }

  /** Waits until another thread has finished its delivery, or until the last event is queued. */
  synchronized void awaitDelivery() {
    try {
      while (deliveringThread != null
          && deliveringThread != Thread.currentThread()
          && !listeners.isEmpty()) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized @Nullable Runnable next() {
    if (queue.isEmpty()) {
      deliveringThread = null;
      notifyAll();
    }
    return queue.poll();
  }
}
