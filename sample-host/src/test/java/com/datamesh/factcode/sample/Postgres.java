package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A throwaway PostgreSQL server on loopback, from the programs installed on this machine. */
final class Postgres implements AutoCloseable {

  private final Path folder = Files.createTempDirectory("postgres");
  private final int port = Programs.freePort();

  Postgres() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
    run("initdb", "-D", "data", "-U", "sample", "-A", "trust", "-E", "UTF8", "--no-locale");
    start();
  }

  void start() throws IOException {
    run("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", "-h 127.0.0.1 -k '' -p " + port, "start");
  }

  void stop() throws IOException {
    run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
  }

  String getUrl() {
    return "jdbc:postgresql://localhost:" + port + "/postgres";
  }

  String[] properties() {
    return new String[] {"spring.datasource.url=" + getUrl(), "spring.datasource.username=sample"};
  }

  private void run(String program, String... arguments) throws IOException {
    // PostgreSQL refuses to run as root.
    List<String> command =
        new ArrayList<>(Programs.IS_ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
    command.add(Programs.find(program).toString());
    command.addAll(List.of(arguments));
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }

  @Override
  public void close() throws IOException {
    stop();
    FileSystemUtils.deleteRecursively(folder);
  }
}
