package com.datamesh.factcode.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Measures the process CPU of several cases in one warm JVM. The cases alternate, so that a change
 * in the machine's speed affects all of them alike.
 */
final class CpuMeter {

  private static final int CALLER_COUNT = 32;
  private static final int MEASURED_ROUNDS = 5;
  private static final Duration WINDOW = Duration.ofSeconds(2);
  private static final Duration WARM_UP_TIMEOUT = Duration.ofMinutes(3);
  private static final double MAX_COMPILER_SHARE = 0.02;

  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final CompilationMXBean COMPILER = ManagementFactory.getCompilationMXBean();

  private final ExecutorService callers = Executors.newCachedThreadPool();
  private final Map<String, List<Supplier<String>>> cases;

  private CpuMeter(Map<String, List<Supplier<String>>> cases) {
    this.cases = cases;
  }

  /** Each case has a name and inputs. An input runs once and returns the model's answer. */
  static void printCosts(Map<String, List<Supplier<String>>> cases)
      throws InterruptedException, ExecutionException {
    CpuMeter meter = new CpuMeter(cases);
    meter.warmUp(1); // Many callers would leave the JIT compiler no CPU.
    meter.warmUp(CALLER_COUNT);
    meter.measure();
  }

  private void warmUp(int callerCount) throws InterruptedException, ExecutionException {
    long startNanos = System.nanoTime();
    double compilerShare;
    Duration elapsed;
    do {
      long compilerMillis = COMPILER.getTotalCompilationTime();
      for (List<Supplier<String>> inputs : cases.values()) {
        var _ = runWindow(inputs, callerCount);
      }
      compilerShare = getCompilerShare(compilerMillis, cases.size());
      elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    } while (compilerShare > MAX_COMPILER_SHARE && elapsed.compareTo(WARM_UP_TIMEOUT) < 0);
    System.out.printf(
        "Warm-up with %d callers: %d s, compiler at %.1f%%%n",
        callerCount, elapsed.toSeconds(), 100 * compilerShare);
  }

  private void measure() throws InterruptedException, ExecutionException {
    long compilerMillis = COMPILER.getTotalCompilationTime();
    Map<String, List<Double>> samples = new LinkedHashMap<>();
    for (int round = 0; round < MEASURED_ROUNDS; round++) {
      for (Map.Entry<String, List<Supplier<String>>> entry : cases.entrySet()) {
        double micros = runWindow(entry.getValue(), CALLER_COUNT);
        samples.computeIfAbsent(entry.getKey(), _ -> new ArrayList<>()).add(micros);
      }
    }
    System.out.printf(
        "Measurement: compiler at %.1f%%%n",
        100 * getCompilerShare(compilerMillis, MEASURED_ROUNDS * cases.size()));
    samples.forEach((name, micros) -> {
      List<Double> sorted = micros.stream().sorted().toList();
      System.out.printf(
          "%s %6.0f us  (%.0f to %.0f)%n",
          name, sorted.get(MEASURED_ROUNDS / 2), sorted.getFirst(), sorted.getLast());
    });
  }

  private static double getCompilerShare(long startMillis, int windowCount) {
    long compilerMillis = COMPILER.getTotalCompilationTime() - startMillis;
    return (double) compilerMillis / (windowCount * WINDOW.toMillis());
  }

  /** Returns the process CPU for one run of an input, in microseconds. */
  private double runWindow(List<Supplier<String>> inputs, int callerCount)
      throws InterruptedException, ExecutionException {
    long cpuNanos = SYSTEM.getProcessCpuTime();
    long startNanos = System.nanoTime();
    AtomicInteger runCount = new AtomicInteger();
    Callable<Boolean> caller =
        () -> {
          while (System.nanoTime() - startNanos < WINDOW.toNanos()) {
            String answer = inputs.get(runCount.getAndIncrement() % inputs.size()).get();
            if (!answer.startsWith("The feed pump")) {
              throw new IllegalStateException("Unexpected answer: " + answer);
            }
          }
          return true;
        };
    for (Future<Boolean> result : callers.invokeAll(Collections.nCopies(callerCount, caller))) {
      result.get();
    }
    return (SYSTEM.getProcessCpuTime() - cpuNanos) / 1000.0 / runCount.get();
  }
}
