package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/**
 * An instant model of all three APIs on loopback. The URL's first segment says how many tool rounds
 * it asks for, or is {@code slow} for one that never answers.
 */
public final class Gateway {

  private static final String ANSWER =
      "The feed pump is running, and its vibration is above the limit. ".repeat(3);

  private Gateway() {}

  public static void main(String[] args) throws IOException {
    try (ServerSocket server = new ServerSocket(0, 4096, InetAddress.getLoopbackAddress())) {
      System.out.println(server.getLocalPort());
      while (true) {
        Socket socket = server.accept();
        new Thread(() -> serve(socket)).start();
      }
    }
  }

  private static void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      InputStream in = new BufferedInputStream(socket.getInputStream());
      for (String start = line(in); !start.isEmpty(); start = line(in)) {
        int length = 0;
        for (String header = line(in); !header.isEmpty(); header = line(in)) {
          if (header.regionMatches(true, 0, "content-length:", 0, 15)) {
            length = Integer.parseInt(header.substring(15).strip());
          }
        }
        byte[] request = new byte[length];
        in.readNBytes(request, 0, length);
        String rounds = start.split("/", -1)[1];
        if (!rounds.equals("slow")) {
          String body =
              reply(
                  new String(request, ISO_8859_1),
                  Integer.parseInt(rounds),
                  start.split(" ", -1)[1]);
          socket
              .getOutputStream()
              .write(
                  ("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: "
                          + body.length()
                          + "\r\n\r\n"
                          + body)
                      .getBytes(ISO_8859_1));
        }
      }
    } catch (IOException clientHasGone) {
      // Its JVM has finished.
    }
  }

  private static String reply(String request, int rounds, String path) {
    int last = request.lastIndexOf("round000");
    int round = last < 0 ? 0 : request.charAt(last + 8) - '0' + 1;
    return round < rounds
        ? Replies.call(path, "round000" + round, Workload.TOOL_NAMES.get(round % 3), "")
        : Replies.answer(path, ANSWER, "");
  }

  private static String line(InputStream in) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c >= 0 && c != '\n'; c = in.read()) {
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
