package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page after the server has died between a tool's effect and the storing of its result. */
class PageCrashIT extends PageTestBase {

  /** The audit's outcome is the first write after the commit of the order's row. */
  private static final String HALT_AFTER_TOOL_SQL =
      """
      create alias if not exists halt_jvm as
        'boolean haltJvm() { Runtime.getRuntime().halt(137); return true; }';
      alter table tool_audit add constraint if not exists halt_after_tool
        check (case when outcome = 'OK' then halt_jvm() else true end);
      """;

  @Test
  void orderWithoutAStoredResultIsNamedAndCannotBeRetried(@TempDir Path directory)
      throws IOException {
    Path script = Files.writeString(directory.resolve("halt.sql"), HALT_AFTER_TOOL_SQL);
    try (HostProcess host =
        new HostProcess(
            directory,
            "spring.sql.init.mode=always",
            "spring.sql.init.data-locations=" + script.toUri())) {
      browser.get("http://engineer:demo@localhost:" + host.engineer.port() + "/");
      awaitReady();
      ask("Create a work order for P-101");
      await()
          .atMost(Duration.ofSeconds(40))
          .ignoreExceptions()
          .until(() -> texts(".problem").getFirst().contains("did not answer"));

      host.killAndRestart();

      await().atMost(Duration.ofSeconds(40)).until(() -> texts("#messages .problem").size() == 1);
      for (int load = 0; load < 2; load++) {
        awaitText(".problem", "A work order may have been created for P-101");
        assertThat(texts(".outcome")).containsExactly("OUTCOME_UNKNOWN");
        assertThat(texts("#chat").getFirst()).doesNotContain("Try again");
        assertThat(draft()).isEmpty();
        reload();
      }
    }

    String url = "spring.datasource.url=jdbc:h2:file:" + directory.resolve("data/sample");
    try (Host host = new Host(url)) {
      assertThat(host.count("work_order")).isEqualTo(1);
    }
  }
}
