package com.datamesh.factcode.sample;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class H2MigrationTest extends MigrationContract {

  @TempDir static Path directory;

  @Override
  String[] getDatabaseProperties() {
    return new String[] {"spring.datasource.url=jdbc:h2:file:" + directory.resolve("sample")};
  }
}
