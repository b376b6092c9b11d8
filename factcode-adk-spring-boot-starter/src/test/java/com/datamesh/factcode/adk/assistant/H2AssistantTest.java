package com.datamesh.factcode.adk.assistant;

class H2AssistantTest extends AssistantContract {

  @Override
  String getJdbcUrl() {
    return "jdbc:h2:mem:assistant-contract;DB_CLOSE_DELAY=-1;IGNORECASE=TRUE";
  }
}
