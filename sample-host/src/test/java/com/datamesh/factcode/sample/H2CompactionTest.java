package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class H2CompactionTest {

  @Test
  void fileStaysCloseToTheSizeOfItsData(@TempDir Path folder) throws IOException {
    // With RETENTION_TIME=0, H2 may reuse free space at once, and not only after 45 seconds.
    String url = "jdbc:h2:file:" + folder.resolve("sample") + ";WRITE_DELAY=0;RETENTION_TIME=0";
    try (Host host = new Host("spring.datasource.url=" + url)) {
      for (int i = 0; i < 300; i++) {
        host.engineer.ask("c" + i / 20, "Create a work order for P-101: job " + i);
        if (i % 20 == 0) {
          host.context.getBean(H2Compaction.class).compact();
        }
      }

      assertThat(host.count("work_order")).isEqualTo(300);
      // Without compaction, the file has about 3.4 MB.
      assertThat(Files.size(folder.resolve("sample.mv.db"))).isLessThan(2_500_000);
    }
  }
}
