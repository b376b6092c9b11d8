package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** Named points at which a test can hold the model or a tool. A point is open unless it is held. */
final class Checkpoints {

  private final Map<String, CountDownLatch> arrivals = new ConcurrentHashMap<>();
  private final Map<String, CountDownLatch> holds = new ConcurrentHashMap<>();

  void hold(String... names) {
    for (String name : names) {
      holds.put(name, new CountDownLatch(1));
    }
  }

  void release(String name) {
    holds.get(name).countDown();
  }

  void pass(String name) {
    getArrival(name).countDown();
    try {
      holds.getOrDefault(name, new CountDownLatch(0)).await();
    } catch (InterruptedException e) {
      throw new IllegalStateException("Interrupted at " + name, e);
    }
  }

  void awaitArrival(String name) {
    assertThat(Uninterruptibles.awaitUninterruptibly(getArrival(name), Duration.ofSeconds(50)))
        .as("arrival at " + name)
        .isTrue();
  }

  private CountDownLatch getArrival(String name) {
    return arrivals.computeIfAbsent(name, _ -> new CountDownLatch(1));
  }
}
