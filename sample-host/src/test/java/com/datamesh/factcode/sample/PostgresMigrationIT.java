package com.datamesh.factcode.sample;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;

class PostgresMigrationIT extends MigrationContract {

  @AutoClose private Postgres postgres;

  @Override
  String[] getDatabaseProperties() throws IOException {
    postgres = new Postgres();
    return postgres.properties();
  }
}
