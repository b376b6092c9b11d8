package com.datamesh.factcode.sample.tools;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.GeneratedKeyHolder;
import org.springframework.stereotype.Repository;

/**
 * One row each time a tool call is refused or started. The row is written first, so that a crash
 * cannot hide a tool that ran.
 */
@Repository
class AuditTrail {

  private static final Logger log = LoggerFactory.getLogger(AuditTrail.class);

  private final JdbcClient jdbc;

  AuditTrail(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  long started(Caller caller, ToolCall call) {
    var members = Map.of("id", call.id(), "name", call.name(), "arguments", call.arguments());
    String json = MessageJson.writeObject(new TreeMap<>(members));
    GeneratedKeyHolder key = new GeneratedKeyHolder();
    jdbc.sql(
            "insert into tool_audit (conversation_id, username, tool_call, outcome) values (?, ?, ?, 'STARTED')")
        .params(caller.conversationId(), caller.user().getName(), json)
        .update(key, "id");
    return requireNonNull(key.getKey()).longValue();
  }

  /** The tool may have acted, so a failure here must not keep the outcome from the model. */
  void ended(long auditId, String outcome) {
    try {
      String sql = "update tool_audit set outcome = ? where id = ?";
      jdbc.sql(sql + " and outcome in ('STARTED', 'TIMEOUT')").params(outcome, auditId).update();
    } catch (DataAccessException e) {
      log.error("Could not record the outcome {} in audit row {}", outcome, auditId);
    }
  }
}
