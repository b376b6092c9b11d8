package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default database, with its default settings, after the sample has been killed. */
class H2CrashIT {

  /**
   * H2 reuses the space of old data after 45 seconds, and version 2.5.252 can lose the commits that
   * it writes there. H2's clock cannot be replaced, so this test really waits.
   */
  private static final Duration IDLE_TIME = Duration.ofSeconds(60);

  private static final String ORDER = "Create a work order for P-101: check the bearing";

  @Test
  void whatIsWrittenAfterAnIdleMinuteSurvivesAKill(@TempDir Path folder) throws Exception {
    try (HostProcess host = new HostProcess(folder)) {
      Thread.sleep(IDLE_TIME.toMillis());
      assertThat(host.engineer.ask("first", ORDER).at("/text")).contains("WO-1 ");
    }

    String url = "spring.datasource.url=jdbc:h2:file:" + folder.resolve("data/sample");
    try (Host host = new Host(url)) {
      assertThat(host.engineer.read("first").body()).contains("Created WO-1 ");
      assertThat(host.audit("first")).containsExactly("engineer OK");
      assertThat(host.engineer.ask("second", ORDER).at("/text"))
          .contains("Created WO-")
          .doesNotContain("WO-1 ");
      assertThat(host.count("work_order")).isEqualTo(2);
    }
  }
}
