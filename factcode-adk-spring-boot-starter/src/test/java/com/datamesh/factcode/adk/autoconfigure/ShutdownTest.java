package com.datamesh.factcode.adk.autoconfigure;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Closing a real web host while an invocation is open. */
class ShutdownTest {

  @EnableAutoConfiguration
  @RestController
  static class Host {
    final CompletableFuture<AssistantMessage> answer = new CompletableFuture<>();
    final CompletableFuture<Boolean> waiting = new CompletableFuture<>();
    final CompletableFuture<InvocationResult> stored = new CompletableFuture<>();
    private final ObjectProvider<FactCodeLlmFactory> factory;

    Host(ObjectProvider<FactCodeLlmFactory> factory) {
      this.factory = factory;
    }

    @Bean
    CompletionTransport transport() {
      return (model, context, signal) ->
          context.messages().size() == 1
              ? completedFuture(
                  AssistantMessage.of(
                      StopReason.TOOL_USE, List.of(ToolCall.of("a", "t", Map.of()))))
              : awaitAnswer();
    }

    private CompletionStage<AssistantMessage> awaitAnswer() {
      waiting.complete(true);
      return answer;
    }

    @Bean
    AutoCloseable store() {
      return () ->
          stored.completeExceptionally(new IllegalStateException("The store closed first"));
    }

    @GetMapping("/")
    String ask() {
      Context context =
          Context.builder()
              .tools(List.of(ToolDefinition.of("t", "", Map.of())))
              .message(UserMessage.of("q"))
              .build();
      InvocationResult result =
          new FactCodeRunner((call, signal) -> completedFuture(Map.of("order", 1)))
              .run(factory.getObject().create(new Model("p", "m"), context));
      stored.complete(result);
      return result.stopReason().name();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "true,  spring.lifecycle.timeout-per-shutdown-phase=60s, STOP",
    "false, spring.lifecycle.timeout-per-shutdown-phase=60s, STOP",
    "true,  spring.lifecycle.timeout-per-shutdown-phase=2s,  ABORTED",
    "false, spring.lifecycle.timeout-per-shutdown-phase=1s,  ABORTED",
    "true,  server.shutdown=immediate,                       ABORTED"
  })
  void invocationFinishesOrIsCancelledInTimeToBeStored(
      boolean overHttp, String setting, StopReason expected) throws Exception {
    ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Host.class)
            .properties(
                "server.port=0", "server.address=127.0.0.1", "spring.main.banner-mode=off", setting)
            .run();
    Host host = context.getBean(Host.class);
    URI url =
        URI.create("http://localhost:" + context.getEnvironment().getProperty("local.server.port"));
    CompletableFuture<String> response =
        overHttp
            ? HttpClient.newHttpClient()
                .sendAsync(
                    HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(HttpResponse::body)
            : CompletableFuture.supplyAsync(host::ask, task -> new Thread(task).start());
    host.waiting.get(20, TimeUnit.SECONDS);

    Thread closer = new Thread(context::close);
    closer.start();
    if (expected == StopReason.STOP) {
      await()
          .until(() ->
              Arrays.toString(closer.getStackTrace()).contains("LifecycleGroup.stop")
                  && closer.getState() != Thread.State.RUNNABLE);
      host.answer.complete(AssistantMessage.of("ok"));
    }

    assertThat(response.get(20, TimeUnit.SECONDS)).isEqualTo(expected.name());
    assertThat(host.stored.join().messages().get(1).text()).isEqualTo("{\"order\":1}");
    closer.join(20_000);
    assertThat(closer.isAlive()).isFalse();
  }

  /** The delay is longer than the time that a shutdown adds after the last delivery. */
  @ParameterizedTest
  @ValueSource(strings = {"onCancel", "continuation"})
  void shutdownWaitsUntilCancelledInvocationsHaveDeliveredTheirResults(String slowStep) {
    ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Host.class)
            .web(WebApplicationType.NONE)
            .properties("spring.main.banner-mode=off", "server.shutdown=immediate")
            .run();
    CompletableFuture<InvocationResult> storeClosed = context.getBean(Host.class).stored;
    Runnable delay = () -> await().pollDelay(Duration.ofMillis(1500)).until(() -> true);
    FactCodeLlmFactory factory = context.getBean(FactCodeLlmFactory.class);
    Context question = Context.builder().message(UserMessage.of("q")).build();
    Queue<Boolean> storedInTime = new ConcurrentLinkedQueue<>();
    for (int i = 0; i < 50; i++) {
      FactCodeLlm llm =
          factory.create(
              new Model("p", "m"), question, factory.limits(), new ScriptedTransport().thenHang());
      if (slowStep.equals("onCancel")) {
        llm.signal().onCancel(delay);
      }
      var _ =
          new FactCodeRunner((_, _) -> completedFuture(Map.of()))
              .start(llm)
              .thenRun(() -> {
                delay.run();
                storedInTime.add(!storeClosed.isDone());
              });
    }

    context.close();

    assertThat(storedInTime).hasSize(50).containsOnly(true);
  }

  @Test
  void listenerThatNeverReturnsDoesNotKeepTheContextFromClosing() {
    ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Host.class)
            .web(WebApplicationType.NONE)
            .properties(
                "spring.main.banner-mode=off", "spring.lifecycle.timeout-per-shutdown-phase=1s")
            .run();
    Host host = context.getBean(Host.class);
    FactCodeLlm llm =
        context
            .getBean(FactCodeLlmFactory.class)
            .create(new Model("p", "m"), Context.builder().message(UserMessage.of("q")).build());
    Semaphore release = new Semaphore(0);
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onEnd(Outcome outcome, Throwable cause) {
            release.acquireUninterruptibly();
          }
        });

    try {
      assertTimeoutPreemptively(Duration.ofSeconds(20), context::close);
    } finally {
      release.release();
    }

    assertThat(llm.signal().isCancelled()).isTrue();
    assertThat(host.stored).isCompletedExceptionally();
  }
}
