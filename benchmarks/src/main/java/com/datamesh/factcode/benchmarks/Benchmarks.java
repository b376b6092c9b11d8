package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts the gateway, and then runs each argument in a JVM of its own, on default settings. */
public final class Benchmarks {

  private static final List<String> ALL =
      List.of(
          "bill",
          "PEER,RUNNER:S,M,L",
          "PEER,RUNNER:CHINESE,TOOL_HEAVY,RECORDS",
          "RUNNER,RESPONSES,ANTHROPIC,PLUGIN,STARTER:S,L",
          "tools",
          "waiting");

  private Benchmarks() {}

  /**
   * Each argument names wirings and workloads, such as {@code PEER,RUNNER:S,L}, or else {@code
   * bill}, {@code tools} or {@code waiting}.
   */
  public static void main(String[] args) throws IOException, InterruptedException {
    Process gateway = java(Gateway.class).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try {
      String url = "http://127.0.0.1:" + gateway.inputReader(UTF_8).readLine();
      for (String each : args.length == 0 ? ALL : List.of(args)) {
        Class<?> main =
            switch (each) {
              case "bill" -> Bill.class;
              case "tools" -> ToolCost.class;
              case "waiting" -> Waiting.class;
              default -> CpuCost.class;
            };
        if (java(main, url, each).inheritIO().start().waitFor() != 0) {
          throw new IOException(each + " failed");
        }
      }
    } finally {
      gateway.destroy();
    }
  }

  private static ProcessBuilder java(Class<?> main, String... args) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return new ProcessBuilder(
        Stream.concat(
                Stream.of(java, "-cp", System.getProperty("java.class.path"), main.getName()),
                Stream.of(args))
            .toList());
  }
}
