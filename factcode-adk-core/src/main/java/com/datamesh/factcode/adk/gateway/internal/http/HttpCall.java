package com.datamesh.factcode.adk.gateway.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.message.Context;
import io.reactivex.rxjava3.core.Flowable;
import java.io.ByteArrayOutputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.FlowAdapters;

/**
 * One HTTP request and its bounded response. Cancelling the future closes the socket.
 *
 * <p>{@code HttpClient.send} and the JDK's body subscribers are not used, because they cannot avoid
 * the race that {@link #abort} describes.
 */
final class HttpCall implements HttpResponse.BodySubscriber<Boolean> {

  /** Room for the largest reply that an invocation accepts, however it is escaped or repeated. */
  static final int MAX_BODY_BYTES = 8 * Context.MAX_BYTES;

  private static final Duration TIME_TO_FINISH_BODY = Duration.ofMillis(100);

  private final CompletableFuture<Response> response = new CompletableFuture<>();
  private final CompletableFuture<Boolean> bodyRead = new CompletableFuture<>();
  private final CompletableFuture<Boolean> clientMayFinish = new CompletableFuture<>();
  private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);

  private volatile HttpResponse.@Nullable ResponseInfo head;

  private HttpCall() {}

  static CompletableFuture<Response> post(
      HttpClient client, HttpRequest.Builder request, List<byte[]> body) {
    HttpCall call = new HttpCall();
    call.send(client, request.POST(publisher(body)).build());

    return call.response;
  }

  /** The JDK's own publisher would copy the bytes, and write them 16 KiB at a time. */
  private static HttpRequest.BodyPublisher publisher(List<byte[]> parts) {
    Flowable<ByteBuffer> buffers = Flowable.fromIterable(parts).map(ByteBuffer::wrap);
    long length = parts.stream().mapToLong(part -> part.length).sum();
    return HttpRequest.BodyPublishers.fromPublisher(FlowAdapters.toFlowPublisher(buffers), length);
  }

  private void send(HttpClient client, HttpRequest request) {
    CompletableFuture<HttpResponse<Boolean>> sent =
        client.sendAsync(
            request,
            received -> {
              head = received;
              return this;
            });
    // Complete the future before the client does. The client would complete it on the common pool.
    var _ = bodyRead.thenAccept(_ -> sent.complete(null));
    var _ = response.whenComplete((_, _) -> abort(sent));
    var _ =
        sent.whenComplete((received, failure) -> {
          if (!bodyRead.isDone() && !response.isDone()) {
            // The caller's next step must not run on this thread of the common pool.
            SharedThreads.INSTANCE.execute(() -> onEndWithoutBody(received, failure));
          }
        });
  }

  /** The client reads no body if the connection fails, or if a proxy refuses the tunnel. */
  private void onEndWithoutBody(@Nullable HttpResponse<?> received, @Nullable Throwable failure) {
    if (received == null) {
      onError(requireNonNull(failure));
    } else {
      response.complete(new Response(received.statusCode(), received.headers(), "", null));
    }
  }

  /**
   * The client returns a connection to its pool just before it reports the end of the body.
   * Cancelling at that moment would close the connection under another invocation. So a body that
   * is already arriving gets a moment to finish.
   */
  private void abort(CompletableFuture<?> sent) {
    if (head == null) {
      sent.cancel(true);
    } else if (!bodyRead.isDone()) {
      var _ = SharedThreads.INSTANCE.schedule(() -> sent.cancel(true), TIME_TO_FINISH_BODY);
    }
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    if (!response.isDone()) { // The connection of an unread body never returns to the pool.
      subscription.request(Long.MAX_VALUE);
    }
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    for (ByteBuffer buffer : buffers) {
      if (buffer.remaining() > MAX_BODY_BYTES - body.size()) {
        respond(null, null);
        return;
      }
      byte[] bytes = new byte[buffer.remaining()];
      buffer.get(bytes);
      body.writeBytes(bytes);
    }
  }

  @Override
  public void onError(Throwable failure) {
    bodyRead.completeExceptionally(failure);
    clientMayFinish.completeExceptionally(failure);
    if (head == null) {
      response.completeExceptionally(failure);
    } else {
      respond(null, failure);
    }
  }

  @Override
  public void onComplete() {
    bodyRead.complete(true);
    clientMayFinish.complete(true);
    respond(body.toString(UTF_8), null);
  }

  @Override
  public CompletionStage<Boolean> getBody() {
    return clientMayFinish;
  }

  private void respond(@Nullable String text, @Nullable Throwable brokenBy) {
    HttpResponse.ResponseInfo received = requireNonNull(head);
    response.complete(new Response(received.statusCode(), received.headers(), text, brokenBy));
  }
}
