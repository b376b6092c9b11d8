package com.datamesh.factcode.benchmarks;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Prints what 2,000 invocations hold while they wait on a gateway that does not answer. */
public final class Waiting {

  private static final int INVOCATIONS = 2000;

  private Waiting() {}

  public static void main(String[] args) throws InterruptedException {
    Workload.Input input = Workload.S.inputs().get(0);
    Stream.generate(Wiring.RUNNER.on(URI.create(args[0] + "/1")).apply(input))
        .limit(1000)
        .forEach(Objects::requireNonNull);
    HttpTransport slow = HttpTransport.openAi(URI.create(args[0] + "/slow"));
    long heap = usedHeap();

    var results =
        Stream.generate(() ->
                input
                    .runner(List.of())
                    .start(FactCodeLlm.builder(Workload.MODEL, input.context(), slow).build()))
            .limit(INVOCATIONS)
            .toList();
    Thread.sleep(5000);

    var threads = ManagementFactory.getThreadMXBean();
    System.out.printf(
        "%d waiting: %d threads in the JVM, %d at the peak of starting them, %d KiB of heap each%n",
        results.stream().filter(result -> !result.isDone()).count(),
        threads.getThreadCount(),
        threads.getPeakThreadCount(),
        (usedHeap() - heap) / INVOCATIONS / 1024);
  }

  private static long usedHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
