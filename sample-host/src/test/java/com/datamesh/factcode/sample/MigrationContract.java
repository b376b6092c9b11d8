package com.datamesh.factcode.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.assistant.FactCodeAssistant;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.flyway.autoconfigure.FlywayMigrationStrategy;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Upgrades a database to which each of the four earlier releases has written. The tests with an
 * {@code @Order} only read, and run before those that add turns.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class MigrationContract {

  private static final String ORDER = "Create a work order for P-101: take your time";

  private Host host;
  private List<String> legacyBodies;

  abstract String[] getDatabaseProperties() throws IOException;

  @BeforeAll
  void startHost() throws IOException {
    FlywayMigrationStrategy strategy =
        flyway -> {
          loadReleases(flyway.getConfiguration().getDataSource());
          flyway.migrate();
        };
    host =
        new Host(
            beans -> beans.registerBean(FlywayMigrationStrategy.class, () -> strategy),
            getDatabaseProperties());
  }

  private void loadReleases(DataSource dataSource) {
    for (String version : List.of("1", "2", "3", "4")) {
      Flyway.configure().dataSource(dataSource).target(version).load().migrate();
      ClassPathResource rows = new ClassPathResource("releases/v" + version + ".sql");
      new ResourceDatabasePopulator(false, false, UTF_8.name(), rows).execute(dataSource);
    }
    legacyBodies =
        JdbcClient.create(dataSource)
            .sql("select body from message order by id")
            .query(String.class)
            .list();
  }

  @AfterAll
  void stopHost() {
    host.close();
  }

  @Test
  @Order(1)
  void copiesEveryMessageExactly() {
    String sql =
        "select body from factcode_message order by conversation_key, turn_number, message_index";

    assertThat(host.jdbc().sql(sql).query(String.class).list())
        .isNotEmpty()
        .isEqualTo(legacyBodies);
  }

  /** The file has the responses of the fourth release for the rows of v2.sql to v4.sql. */
  @Test
  @Order(1)
  void returnsSameHistoryAsPreviousRelease() throws IOException {
    String json = new ClassPathResource("releases/history.json").getContentAsString(UTF_8);
    JsonNode histories = JsonMapper.shared().readTree(json);

    assertThat(histories)
        .hasSize(9)
        .allSatisfy(expected ->
            assertThat(host.engineer.read(expected.get("id").asString()).json())
                .isEqualTo(expected));
  }

  @Test
  @Order(1)
  void keepsListOrderTimesAndOwners() {
    JsonNode list = host.engineer.get("/api/conversations").json();

    assertThat(list.findValuesAsString("id"))
        .startsWith("v4-killed", "v4-cancelled", "v4-approvals", "v3-killed")
        .endsWith("v2-cancelled", "v2-approvals", "old");
    assertThat(list)
        .allMatch(title ->
            title.get("updatedAt").isString() == title.get("id").asString().startsWith("v4"));
    assertThat(host.viewer.get("/api/conversations").json().findValuesAsString("id"))
        .containsExactly("old-failed");
  }

  @Test
  @Order(1)
  void splitsFirstReleaseAtUserMessagesAndSumsItsTokens() {
    FactCodeAssistant assistant = host.context.getBean(FactCodeAssistant.class);

    assertThat(assistant.getConversation("viewer", "old-failed").loadRecentTurns(9))
        .extracting(turn -> turn.messages().size())
        .containsExactly(1, 3, 2);
    assertThat(assistant.sumUsageByModel("viewer"))
        .containsEntry(new Model("unknown", "unknown"), new Usage(500, 50, 100, 0));
    assertThat(host.viewer.read("old-failed").outcomes()).containsExactly("OUTCOME_UNKNOWN");
  }

  @Test
  void continuesConversationOfFirstRelease() {
    assertThat(host.engineer.read("old").at("/messages/1/toolCalls/0/result")).contains("WO-1");

    assertThat(host.engineer.ask("old", StorageContract.ORDER).at("/text"))
        .contains("Created WO-")
        .doesNotContain("WO-1 ");
    assertThat(host.engineer.read("old").json().get("messages")).hasSize(6);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2", "v3", "v4"})
  void replaysIdempotencyKeys(String release) {
    long auditRowCount = host.count("tool_audit");

    assertThat(host.engineer.ask(release + "-approvals", "Alarms? 泵 \0", "alarms-key").at("/text"))
        .contains("Active alarms: 2");
    assertThat(host.engineer.ask(release + "-approvals", "other", "alarms-key").statusAndCode())
        .isEqualTo("422 KEY_REUSED");
    Client.Reply cancelled = host.engineer.ask(release + "-cancelled", ORDER, "order-key");
    assertThat(cancelled.statusAndCode()).isEqualTo("409 CANCELLED");
    assertThat(cancelled.outcomes()).containsExactly("OK");
    assertThat(
            host.engineer
                .ask(release + "-killed", ORDER.replace("P-101", "CH-2"), "order-key")
                .statusAndCode())
        .isEqualTo("409 INTERRUPTED");
    assertThat(host.count("tool_audit")).isEqualTo(auditRowCount);
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2", "v3", "v4"})
  void runsWaitingApprovalOnce(String release) {
    String id = release + "-approvals";
    String approvalId = host.engineer.read(id).at("/approvalId");

    assertThat(host.engineer.ask(id, "Stop AHU-3", "stop-key").at("/approvalId"))
        .isEqualTo(approvalId);
    assertThat(host.engineer.decide(id, approvalId, "approve").join().at("/text"))
        .contains("AHU-3 is stopped");
    assertThat(host.engineer.decide(id, approvalId, "approve").join().statusAndCode())
        .isEqualTo("409 NOT_PENDING");
    assertThat(host.audit(id)).containsExactly("engineer OK");
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2", "v3", "v4"})
  void keepsRetryScopeOfFailedOrder(String release) {
    long orderCount = host.count("work_order");
    // The script replaces the demo model, which would delay its answer to this summary.
    host.script()
        .thenCalls(
            ToolCall.of(
                "a",
                "create_work_order",
                Map.of("equipmentId", "P-101", "summary", "take your time", "priority", 2)))
        .thenText("ok");
    Client.Reply retry = host.engineer.ask(release + "-cancelled", ORDER);
    host.useDemoModel();

    assertThat(retry.outcomes()).containsExactly("OK");
    assertThat(host.count("work_order")).isEqualTo(orderCount);
  }
}
