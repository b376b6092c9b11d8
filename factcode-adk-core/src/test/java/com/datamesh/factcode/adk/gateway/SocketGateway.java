package com.datamesh.factcode.adk.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A gateway on plain sockets, for what an HTTP server library would never do to a connection. */
public final class SocketGateway implements AutoCloseable {

  private static final String ANSWER = Dialect.CHAT.answer("Done.").replace('\'', '"');

  /** Decides about a request, given how many came before it on its connection. */
  public interface Policy {
    /** Returns false to close the connection without a response. */
    boolean answers(int earlierRequests) throws InterruptedException;
  }

  public final Set<Socket> open = ConcurrentHashMap.newKeySet();
  public final AtomicInteger requests = new AtomicInteger();
  public volatile Policy policy = earlierRequests -> true;

  private final ServerSocket server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public SocketGateway() throws IOException {
    this(new ServerSocket(0, 1000, InetAddress.getLoopbackAddress()));
  }

  SocketGateway(ServerSocket server) {
    this.server = server;
    var _ =
        threads.submit(() -> {
          while (true) {
            Socket socket = server.accept();
            threads.execute(() -> serve(socket));
          }
        });
  }

  public URI url() {
    return URI.create("http://localhost:" + server.getLocalPort());
  }

  /** Makes the next requests wait for each other, so that each needs a connection of its own. */
  public void holdUntil(int count) {
    CountDownLatch all = new CountDownLatch(count);
    policy =
        earlierRequests -> {
          all.countDown();
          return all.await(20, TimeUnit.SECONDS);
        };
  }

  private void serve(Socket socket) {
    open.add(socket);
    try (socket) {
      BufferedReader in =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
      for (int served = 0; readRequest(in) && policy.answers(served); served++) {
        String head = "HTTP/1.1 200 OK\r\nContent-Length: " + ANSWER.length() + "\r\n\r\n";
        socket.getOutputStream().write((head + ANSWER).getBytes(ISO_8859_1));
      }
    } catch (IOException | InterruptedException ended) {
      // The client has gone, or the test is over.
    } finally {
      open.remove(socket);
    }
  }

  private boolean readRequest(BufferedReader in) throws IOException {
    long length = -1;
    for (String line = in.readLine(); line != null && !line.isEmpty(); line = in.readLine()) {
      if (line.startsWith("Content-Length:")) {
        length = Long.parseLong(line.substring("Content-Length:".length()).strip());
      }
    }
    return length >= 0 && in.skip(length) == length && requests.incrementAndGet() > 0;
  }

  @Override
  public void close() throws IOException {
    server.close();
    threads.shutdownNow();
    for (Socket socket : open) {
      socket.close();
    }
  }
}
