package com.datamesh.factcode.sample.tools;

import java.util.List;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Repository;

/** What the tools have done to the plant: its work orders, and the equipment that was stopped. */
@Repository
class PlantRecords {

  private final JdbcClient jdbc;

  PlantRecords(JdbcClient jdbc) {
    this.jdbc = jdbc;
  }

  /** Returns the order's number. The same order in the same retry scope is created only once. */
  long createWorkOrder(Caller caller, String equipmentId, String summary, int priority) {
    List<Object> order =
        List.of(caller.retryScope(), equipmentId, summary, priority, caller.user().getName());
    try {
      jdbc.sql(
              """
              insert into work_order (retry_scope, equipment_id, summary, priority, created_by)
              values (?, ?, ?, ?, ?)\
              """)
          .params(order)
          .update();
    } catch (DuplicateKeyException retry) {
      // An earlier try created this order, and then failed before the user got an answer.
    }
    return jdbc.sql(
            """
            select id from work_order
            where (retry_scope, equipment_id, summary, priority, created_by) = (?, ?, ?, ?, ?)\
            """)
        .params(order)
        .query(Long.class)
        .single();
  }

  void stop(Caller caller, String equipmentId) {
    jdbc.sql("insert into equipment_stop (equipment_id, stopped_by) values (?, ?)")
        .params(equipmentId, caller.user().getName())
        .update();
  }

  boolean isStopped(String equipmentId) {
    String sql = "select id from equipment_stop where equipment_id = ? limit 1";
    return !jdbc.sql(sql).param(equipmentId).query().listOfRows().isEmpty();
  }
}
