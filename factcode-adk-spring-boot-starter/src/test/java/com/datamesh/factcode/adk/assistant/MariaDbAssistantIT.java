package com.datamesh.factcode.adk.assistant;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;

class MariaDbAssistantIT extends AssistantContract {

  @AutoClose private static DatabaseServer server;

  @BeforeAll
  static void startServer() throws IOException {
    server = DatabaseServer.startMariaDb();
  }

  @Override
  String getJdbcUrl() {
    return server.getJdbcUrl();
  }
}
