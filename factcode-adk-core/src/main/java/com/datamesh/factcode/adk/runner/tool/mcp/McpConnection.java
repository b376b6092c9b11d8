package com.datamesh.factcode.adk.runner.tool.mcp;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.tool.CallScope;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import com.google.common.base.Throwables;
import io.modelcontextprotocol.client.McpAsyncClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpTransportException;
import io.reactivex.rxjava3.core.Maybe;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** Sends calls on a host's MCP client, and knows which failures come before a call is sent. */
public final class McpConnection {
  // The SDK reports these two failures only in words.
  private static final String NOT_QUEUED = "Failed to enqueue message";
  private static final String NO_HANDSHAKE = "Client failed to initialize";

  /** On stdio, a call is not queued if another thread queues a message at the same moment. */
  private static final int TRIES_TO_QUEUE = 10;

  private static final int TRIES_TO_CONNECT = 3;

  private static final int TRIES_TO_PING = 3;

  /** Its client is an {@code McpSyncClient} or an {@code McpAsyncClient}. */
  private final Reconnector reconnector;

  private McpConnection(Object client, Maybe<Object> clientFactory) {
    reconnector =
        new Reconnector(
            registerHeartbeat(client),
            McpConnection::probeServer,
            clientFactory.map(McpConnection::registerHeartbeat));
  }

  public static McpConnection of(Object client) {
    return new McpConnection(client, Maybe.just(client));
  }

  /**
   * An SDK client never recovers from a refused handshake, so a subscription to {@code
   * clientFactory} then opens a new one. The subscription may block.
   */
  public static McpConnection of(Object client, Maybe<Object> clientFactory) {
    return new McpConnection(client, clientFactory);
  }

  private static Object registerHeartbeat(Object client) {
    Heartbeat.register(client, () -> pingWithRetries(client));
    return client;
  }

  /** Returns the server's result, or throws the server's {@link McpError}. */
  CallToolResult call(CallToolRequest request, CallScope scope)
      throws ToolException, InterruptedException {
    scope.link().beginConnectionWait(scope.call());
    try {
      for (int tries = 1; ; tries++) {
        Object client = reconnector.awaitClient(scope.link().sideThreads());
        try {
          return pingAndSend(client, request, scope);
        } catch (McpError answer) {
          throw answer;
        } catch (RuntimeException failure) {
          prepareToSendAgain(client, failure, tries);
        }
      }
    } catch (ExecutionException | TimeoutException unreachable) {
      throw notRun(unreachable);
    } finally {
      scope.link().endConnectionWait(scope.call());
    }
  }

  private static CallToolResult pingAndSend(Object client, CallToolRequest request, CallScope scope)
      throws ExecutionException, TimeoutException, InterruptedException {
    Heartbeat heartbeat = Heartbeat.of(client);
    try {
      heartbeat.awaitResponse(() -> pingWithRetries(client), scope.link().sideThreads());
    } catch (ExecutionException pingFailure) {
      if (pingFailure.getCause() instanceof RuntimeException cause && isNotConnected(cause)) {
        throw cause; // The call itself would fail in the same way.
      }
      throw pingFailure;
    }
    if (!scope.link().endConnectionWait(scope.call())) {
      throw new InterruptedException("The invocation has ended");
    }
    return heartbeat.trackCall(() -> send(client, request));
  }

  /** Returns only if the call certainly did not reach the server, and may be sent once more. */
  private void prepareToSendAgain(Object client, RuntimeException failure, int tries)
      throws ToolException, InterruptedException {
    // Older versions of the SDK lack the class for the statuses 401 and 403.
    if (hasCause(
        failure, cause -> cause.getClass().getSimpleName().endsWith("AuthorizationException"))) {
      throw new ToolException(
          ToolResultMessage.FORBIDDEN, "The server refused the credentials.", failure);
    }
    boolean notConnected = isNotConnected(failure);
    if (!notConnected && !hasMessagePrefix(failure, NOT_QUEUED)) {
      throw outcomeUnknown(failure);
    }
    if (hasMessagePrefix(failure, NO_HANDSHAKE)) {
      reconnector.discardClient(client, failure);
    }
    if (tries >= (notConnected ? TRIES_TO_CONNECT : TRIES_TO_QUEUE)) {
      throw notRun(failure);
    }
    Thread.sleep(notConnected ? 100L * tries : ThreadLocalRandom.current().nextLong(1L << tries));
  }

  /**
   * Throws only for a timeout or a failed connection. After any other failure, the call is sent.
   */
  private static void pingWithRetries(Object client) {
    for (int tries = 1; tries <= TRIES_TO_PING; tries++) {
      try {
        ping(client);
        return;
      } catch (McpError unknownMethod) {
        return;
      } catch (RuntimeException failure) { // The SDK may now be starting a new session.
        if (isNotConnected(failure) || failure.getCause() instanceof TimeoutException) {
          throw failure;
        }
      }
    }
  }

  /**
   * A broken client has no session id, so a working server refuses it with a 4xx status or with a
   * protocol error. This method throws any other failure.
   */
  private static void probeServer(Object brokenClient) {
    try {
      var _ =
          brokenClient instanceof McpSyncClient sync
              ? sync.initialize()
              : ((McpAsyncClient) brokenClient).initialize().block();
    } catch (RuntimeException failure) {
      if (!hasCause(
          failure, cause -> cause instanceof McpTransportException || cause instanceof McpError)) {
        throw failure;
      }
    }
  }

  private static boolean isNotConnected(Throwable failure) {
    return hasMessagePrefix(failure, NO_HANDSHAKE)
        || hasCause(
            failure,
            cause ->
                cause instanceof ConnectException || cause instanceof HttpConnectTimeoutException);
  }

  private static boolean hasMessagePrefix(Throwable failure, String prefix) {
    return String.valueOf(failure.getMessage()).startsWith(prefix);
  }

  static ToolException outcomeUnknown(Throwable cause) {
    return new ToolException(
        ToolResultMessage.OUTCOME_UNKNOWN,
        "The call may have taken effect. Check that before you repeat it.",
        cause);
  }

  private static ToolException notRun(Throwable cause) {
    return new ToolException(
        ToolResultMessage.NOT_RUN, "The server cannot be reached. The call was not sent.", cause);
  }

  private static boolean hasCause(Throwable failure, Predicate<Throwable> test) {
    return Throwables.getCausalChain(failure).stream().anyMatch(test);
  }

  private static CallToolResult send(Object client, CallToolRequest request) {
    return client instanceof McpSyncClient sync
        ? sync.callTool(request)
        : requireNonNull(((McpAsyncClient) client).callTool(request).block());
  }

  private static void ping(Object client) {
    var _ =
        client instanceof McpSyncClient sync
            ? sync.ping()
            : ((McpAsyncClient) client).ping().block();
  }
}
