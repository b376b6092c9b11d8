package com.datamesh.factcode.adk.assistant;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** A temporary database server on loopback, from the programs that are installed. */
final class DatabaseServer implements AutoCloseable {

  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private final Path directory;
  private final int port;
  private String jdbcUrl;
  private Process process;

  private DatabaseServer() throws IOException {
    directory = Files.createTempDirectory("factcode-database");
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
  }

  static DatabaseServer startPostgres() throws IOException {
    DatabaseServer server = new DatabaseServer();
    server.runProgram(
        "initdb",
        "-D",
        "data",
        "-U",
        "test",
        "-A",
        "trust",
        "-E",
        "UTF8",
        "--no-locale",
        "--no-sync");
    server.process =
        server.startProgram(
            "postgres", "-D", "data", "-h", "127.0.0.1", "-k", "", "-p", "" + server.port);
    server.awaitConnection("jdbc:postgresql://127.0.0.1:" + server.port + "/postgres?user=test");
    return server;
  }

  /** The server's defaults are latin1 and a collation that ignores case. */
  static DatabaseServer startMariaDb() throws IOException {
    DatabaseServer server = new DatabaseServer();
    String dataOption = "--datadir=" + server.directory.resolve("data");
    server.runProgram("mariadb-install-db", "--no-defaults", dataOption);
    server.process =
        server.startProgram(
            "mariadbd",
            "--no-defaults",
            dataOption,
            "--socket=" + server.directory.resolve("socket"),
            "--bind-address=127.0.0.1",
            "--port=" + server.port,
            "--skip-grant-tables");
    server.awaitConnection("jdbc:mariadb://127.0.0.1:" + server.port + "/test?user=test");
    return server;
  }

  String getJdbcUrl() {
    return jdbcUrl;
  }

  private void awaitConnection(String url) {
    jdbcUrl = url;
    await()
        .atMost(Duration.ofSeconds(60))
        .ignoreExceptions()
        .untilAsserted(() -> DriverManager.getConnection(url).close());
  }

  private void runProgram(String program, String... arguments) throws IOException {
    int exitValue = startProgram(program, arguments).onExit().join().exitValue();
    assertThat(exitValue).as(Files.readString(directory.resolve(program + ".log"))).isZero();
  }

  private Process startProgram(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (IS_ROOT) { // Both servers refuse to run as root.
      command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
    }
    command.add(findProgram(program).toString());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .redirectOutput(directory.resolve(program + ".log").toFile())
        .start();
  }

  /** Searches the PATH, and the directories in which Debian keeps server programs. */
  private static Path findProgram(String name) {
    List<String> directories =
        new ArrayList<>(List.of(System.getenv("PATH").split(File.pathSeparator, -1)));
    directories.add("/usr/sbin");
    for (File version :
        requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0])) {
      directories.add(version + "/bin");
    }
    return directories.stream()
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(name + " is not installed."));
  }

  @Override
  public void close() throws IOException {
    process.destroy();
    process.onExit().join();
    FileSystemUtils.deleteRecursively(directory);
  }
}
