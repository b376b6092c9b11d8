package com.datamesh.factcode.adk.assistant;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class PostgresAssistantIT extends AssistantContract {

  @AutoClose private static DatabaseServer server;

  @BeforeAll
  static void startServer() throws IOException {
    server = DatabaseServer.startPostgres();
  }

  @Override
  String getJdbcUrl() {
    return server.getJdbcUrl();
  }

  @Test
  void runsThousandConversationsAtOnceOnTenConnections() {
    // A blocking transport would need a thread for each conversation.
    CountDownLatch allWaiting = new CountDownLatch(1000);
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    CompletionTransport transport =
        (pinnedModel, context, signal) -> {
          allWaiting.countDown();
          return released.thenComposeAsync(
              _ -> model.complete(pinnedModel, context, signal), signal.executor());
        };
    try (HostInstance instance = new HostInstance(getJdbcUrl(), transport, machines)) {
      List<CompletableFuture<TurnResult>> turns = new ArrayList<>();
      for (int i = 0; i < 1000; i++) {
        Conversation conversation = instance.assistant.getConversation(owner, "c" + i);
        String text = "call status:m" + i;
        turns.add(runAsync(() -> conversation.sendMessage(text)));
      }
      assertThat(Uninterruptibles.awaitUninterruptibly(allWaiting, Duration.ofSeconds(50)))
          .isTrue();
      released.complete(true);

      assertThat(turns).allSatisfy(turn -> assertThat(turn.join().error()).isEmpty());
      assertThat(machines.calls).hasSize(1000).doesNotHaveDuplicates();
    }
  }
}
