package com.datamesh.factcode.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PostgresStorageIT extends StorageContract {

  @AutoClose private Postgres postgres;

  @Override
  String[] database() throws IOException {
    if (postgres == null) {
      postgres = new Postgres();
    }
    return postgres.properties();
  }

  @Test
  void killedInstanceDoesNotLockTheConversationForGood() throws IOException {
    try (HostProcess doomed = new HostProcess(Path.of("target"), database())) {
      var _ = doomed.viewer.startAsking(id, "Take your time and list the alarms");
      await()
          .atMost(Duration.ofSeconds(30))
          .until(() -> one.viewer.read(id).outcomes().contains("OK"));
    }

    assertThat(one.viewer.ask(id, "hello").statusAndCode()).isEqualTo("409 CONVERSATION_BUSY");
    await()
        .atMost(Duration.ofSeconds(40))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> one.viewer.ask(id, "hello").status() == 200);
    assertThat(one.viewer.read(id).at("/messages/1/ending/code")).isEqualTo("INTERRUPTED");
    assertThat(one.audit(id)).containsExactly("viewer OK");
  }

  @Test
  void restartAfterAnOrderMakesNoSecondOne() throws Throwable {
    storeFailsAfterAnOrder(postgres::stop, postgres::start);
  }

  @Test
  void orderHeldUpByALockedAuditTableIsNotMadeAfterACancel() throws SQLException {
    long before = one.count("work_order");
    try (Connection lock = two.context.getBean(DataSource.class).getConnection()) {
      lock.setAutoCommit(false);
      lock.createStatement().execute("lock table tool_audit");
      var reply = one.engineer.startAsking(id, ORDER);
      await().until(() -> one.count("pg_locks where not granted") == 1);
      one.engineer.cancel(id);
      assertThat(reply.join().statusAndCode()).isEqualTo("409 CANCELLED");
      lock.rollback();
    }

    await().untilAsserted(() -> assertThat(one.audit(id)).containsExactly("engineer NOT_RUN"));
    assertThat(one.count("work_order")).isEqualTo(before);
  }
}
