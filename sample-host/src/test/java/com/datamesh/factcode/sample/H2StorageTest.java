package com.datamesh.factcode.sample;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

class H2StorageTest extends StorageContract {

  @TempDir static Path folder;

  @Override
  String[] database() {
    return new String[] {"spring.datasource.url=jdbc:h2:file:" + folder.resolve("sample")};
  }
}
