package com.datamesh.factcode.adk.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.UserMessage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrefixCacheTest {

  @AutoClose private final MockGateway gateway = new MockGateway();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void historyIsReleasedWhileTheHostHoldsTheAdapterAndTheTransport(boolean succeeds) {
    if (!succeeds) {
      gateway.always(400, "");
    }
    HttpTransport transport = gateway.transport(Dialect.CHAT);
    TrackedAdapter tracked = createAdapter(transport);

    assertThat(gateway.runner().run(tracked.llm()).error().isEmpty()).isEqualTo(succeeds);

    try {
      await()
          .until(() -> {
            System.gc();
            return tracked.earlierText().refersTo(null);
          });
    } finally {
      Reference.reachabilityFence(tracked);
      Reference.reachabilityFence(transport);
    }
  }

  private record TrackedAdapter(FactCodeLlm llm, WeakReference<String> earlierText) {}

  private static TrackedAdapter createAdapter(HttpTransport transport) {
    String text = UUID.randomUUID().toString();
    Context context = MockGateway.ask(List.of(UserMessage.of(text), AssistantMessage.of("Yes")));
    return new TrackedAdapter(
        FactCodeLlm.builder(MockGateway.MODEL, context, transport).build(),
        new WeakReference<>(text));
  }
}
