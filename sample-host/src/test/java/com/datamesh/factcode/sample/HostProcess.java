package com.datamesh.factcode.sample;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The packaged sample in a process of its own. Closing kills the process, as a crash would. */
final class HostProcess implements AutoCloseable {

  final Client viewer;
  final Client engineer;
  private final ProcessBuilder builder;
  private Process process;

  HostProcess(Path workingDirectory, String... properties) throws IOException {
    int port = Programs.freePort();
    viewer = new Client(port, "viewer:demo");
    engineer = new Client(port, "engineer:demo");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djdk.net.hosts.file=" + System.getProperty("jdk.net.hosts.file"));
    command.add("-jar");
    command.add(Path.of("target", "sample-host.jar").toAbsolutePath().toString());
    command.add("--server.port=" + port);
    for (String property : properties) {
      command.add("--" + property);
    }
    builder =
        new ProcessBuilder(command)
            .directory(workingDirectory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(Path.of("target", "host-process.log").toFile()));
    start();
  }

  void killAndRestart() throws IOException {
    close();
    start();
  }

  private void start() throws IOException {
    process = builder.start();
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(500))
          .ignoreExceptions()
          .until(() -> viewer.get("/actuator/health").status() == 200);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
