package com.datamesh.factcode.sample;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the programs that the system tests need. */
final class Programs {

  static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

  private Programs() {}

  /** Looks on the PATH, and where Debian keeps PostgreSQL's server programs. */
  static Path find(String name) {
    File[] versions = new File("/usr/lib/postgresql").listFiles();
    return Stream.concat(
            Stream.of(System.getenv("PATH").split(File.pathSeparator, -1)).map(Path::of),
            Stream.of(versions == null ? new File[0] : versions)
                .map(version -> version.toPath().resolve("bin")))
        .map(folder -> folder.resolve(name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(name + " is not installed"));
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
