package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.ToolCall;
import com.google.adk.tools.Annotations.Schema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Two tools that record each call, and then pass the checkpoint with the machine's id. */
final class Machines {

  final List<String> calls = new CopyOnWriteArrayList<>();
  private final Checkpoints checkpoints;

  Machines(Checkpoints checkpoints) {
    this.checkpoints = checkpoints;
  }

  static boolean needsApproval(ToolCall call) {
    return !call.name().equals("status");
  }

  @Schema
  public Map<String, Object> status(String id) {
    return recordCall("status", id);
  }

  @Schema
  public Map<String, Object> stop(String id) {
    return recordCall("stop", id);
  }

  private Map<String, Object> recordCall(String tool, String id) {
    calls.add(tool + ":" + id);
    checkpoints.pass(id);
    return Map.of("id", id);
  }
}
