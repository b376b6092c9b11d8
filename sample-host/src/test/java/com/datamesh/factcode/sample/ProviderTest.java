package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The provider profiles, against a socket that takes the request and never answers. */
class ProviderTest {

  @ParameterizedTest
  @CsvSource({"openai,false", "openai-responses,true", "anthropic,true"})
  void cancellingOrTimingOutClosesTheProvidersSocket(String profile, boolean cancel)
      throws IOException {
    try (ServerSocket provider = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Host host =
            new Host(
                "spring.profiles.active=" + profile,
                "sample.gateway.url=http://localhost:" + provider.getLocalPort(),
                "sample.gateway.api-key=test-key",
                "sample.gateway.model=pinned",
                "factcode.adk.timeout=" + (cancel ? 60 : 5))) {
      provider.setSoTimeout(20_000);
      var reply = host.viewer.startAsking("c", "Which alarms are active?");

      try (Socket socket = provider.accept()) {
        socket.setSoTimeout(20_000);
        StringBuilder request = new StringBuilder();
        while (request.indexOf("stop_equipment") < 0) {
          int next = socket.getInputStream().read();
          assertThat(next).isNotNegative();
          request.append((char) next);
        }
        if (cancel) {
          host.viewer.cancel("c");
        }
        request.append(new String(socket.getInputStream().readAllBytes(), UTF_8)); // Ends on close.

        assertThat(request).contains("\"model\":\"pinned\"", "equipmentId", "test-key");
        assertThat(reply.join().statusAndCode())
            .isEqualTo(cancel ? "409 CANCELLED" : "504 DEADLINE_EXCEEDED");
        assertThat(host.viewer.get("/api/setup").at("/model")).isEqualTo(profile + " / pinned");
      }
    }
  }

  @Test
  void missingModelStopsTheStartAndIsNamed() {
    assertThatThrownBy(() ->
            new Host("spring.profiles.active=openai", "sample.gateway.url=http://localhost:1")
                .close())
        .rootCause()
        .hasMessageContaining("sample.gateway.model");
  }
}
