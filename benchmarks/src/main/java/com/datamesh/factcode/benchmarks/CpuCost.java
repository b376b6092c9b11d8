package com.datamesh.factcode.benchmarks;

import java.net.URI;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Prints the process CPU of a whole invocation over HTTP, for each wiring and workload. */
public final class CpuCost {

  private CpuCost() {}

  /** The arguments are the gateway's URL and the cases, such as {@code PEER,RUNNER:S,L}. */
  public static void main(String[] args) throws Exception {
    String[] wiringsAndWorkloads = args[1].split(":", -1);
    Map<String, List<Supplier<String>>> cases = new LinkedHashMap<>();
    for (String workloadName : wiringsAndWorkloads[1].split(",", -1)) {
      Workload workload = Workload.valueOf(workloadName);
      URI gateway = URI.create(args[0] + "/" + workload.rounds);
      List<Workload.Input> inputs = workload.inputs();
      for (String wiring : wiringsAndWorkloads[0].split(",", -1)) {
        cases.put(
            "%-10s %-11s".formatted(wiring, workload),
            inputs.stream().map(Wiring.valueOf(wiring).on(gateway)).toList());
      }
    }
    CpuMeter.printCosts(cases);
    System.exit(0);
  }
}
