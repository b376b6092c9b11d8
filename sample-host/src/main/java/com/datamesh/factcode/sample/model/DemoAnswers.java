package com.datamesh.factcode.sample.model;

import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Writes the demo model's answer from the results of its tool calls. */
final class DemoAnswers {

  private DemoAnswers() {}

  /** {@code leftOut} is the number of calls for which the tool budget had no room. */
  static String write(List<ToolResultMessage> results, int leftOut) {
    List<String> lines = new ArrayList<>();
    for (ToolResultMessage result : results) {
      lines.add(result.isError() ? describeError(result) : describeSuccess(result));
    }
    if (leftOut > 0) {
      lines.add("My tool budget left out " + leftOut + " more. Ask again.");
    }
    if (lines.isEmpty()) {
      lines.add("Ask about alarms, or about P-101.");
    }
    return "[Offline demo model] " + String.join("\n", lines);
  }

  private static String describeError(ToolResultMessage result) {
    String code = result.errorCode().orElseThrow();
    String hint = result.text().substring(code.length()).replaceFirst("^: ", "");
    return switch (code) {
      case "FORBIDDEN" -> "You are not allowed to do that. " + hint;
      case "NOT_FOUND" -> hint;
      case "INVALID_ARGUMENTS" -> "Nothing was done, because " + hint + ".";
      case "DENIED" -> "You denied the call, so nothing was done.";
      case "NOT_RUN" -> "The tool did not start, so nothing was done.";
      default -> "The tool gave no result. It may have acted, so check before you ask again.";
    };
  }

  private static String describeSuccess(ToolResultMessage result) {
    JsonNode json = JsonMapper.shared().readTree(result.text());
    return switch (result.toolName()) {
      case "list_alarms" -> describeAlarms(json.get("alarms"));
      case "get_equipment_status", "stop_equipment" -> describeEquipment(json.get("equipment"));
      default ->
          "Created %s for %s.".formatted(text(json, "workOrderId"), text(json, "equipmentId"));
    };
  }

  private static String describeAlarms(JsonNode alarms) {
    StringBuilder lines = new StringBuilder("Active alarms: " + alarms.size() + ".");
    for (JsonNode alarm : alarms) {
      lines.append(
          "\n%s (%s): %s."
              .formatted(
                  text(alarm, "equipmentId"), text(alarm, "severity"), text(alarm, "message")));
    }
    return lines.toString();
  }

  private static String describeEquipment(JsonNode equipment) {
    return "%s %s is %s, %s."
        .formatted(
            text(equipment, "name"),
            text(equipment, "id"),
            text(equipment, "state"),
            text(equipment, "reading"));
  }

  private static String text(JsonNode object, String member) {
    return object.get(member).asString();
  }
}
