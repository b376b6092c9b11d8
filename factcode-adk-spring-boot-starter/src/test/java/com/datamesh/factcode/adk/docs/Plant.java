package com.datamesh.factcode.adk.docs;

import com.datamesh.factcode.adk.message.ToolCall;
import com.google.adk.tools.Annotations.Schema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands for a host's three tools. */
final class Plant {

  final List<String> stopped = new CopyOnWriteArrayList<>();

  static boolean needsApproval(ToolCall call) {
    return !List.of("alarms", "status").contains(call.name());
  }

  @Schema
  public String status(String id) {
    return stopped.contains(id) ? "stopped" : "running";
  }

  @Schema
  public List<String> alarms() {
    return List.of();
  }

  @Schema
  public Map<String, Object> stop(String id) {
    stopped.add(id);
    if (id.equals("jammed")) {
      throw new IllegalStateException("secret");
    }
    return Map.of("stopped", id, "pin", "secret");
  }
}
