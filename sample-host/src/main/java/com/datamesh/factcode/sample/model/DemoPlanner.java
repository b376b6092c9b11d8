package com.datamesh.factcode.sample.model;

import com.datamesh.factcode.adk.message.ToolCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Picks the demo model's tool calls from the words of a question. */
final class DemoPlanner {

  /** An equipment id, such as P-101, that is not part of a longer id. */
  private static final Pattern ID =
      Pattern.compile("(?i)(?<![a-z\\d])[a-z]{1,4}-\\d{1,4}(?![a-z\\d]|[.-]\\d)");

  private static final String CLAUSE_START = "(^|[.,;!]\\s+|\\band )";
  private static final String POLITE = "(?<polite>(can|could|would|will) you )?(please,? )?";
  private static final String CREATE =
      "(create|raise|file|make|open(?= an? ))( an?| another)?"
          + "( new| urgent| routine| maintenance| \\w+.priority)? work order (for|on)";
  private static final String EQUIPMENT =
      "( the)?( feed pump| pump| chiller| air handler)? (?<id>" + ID + ")";
  private static final String SUMMARY = "([:：]\\s*(?<summary>(?s).+))?";

  /** Such as "Stop P-101" or "Please create a work order for P-101: check the bearing". */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?i)" + CLAUSE_START + POLITE + "((?<stop>stop)|" + CREATE + ")" + EQUIPMENT + SUMMARY);

  private static final String DOUBT_AFTER = "if|unless|when|do not|don['’]?t|never mind";
  private static final String DOUBT_BEFORE =
      DOUBT_AFTER + "|\\w+n['’]t|not|never|no|before|should|how|why";

  private DemoPlanner() {}

  static List<ToolCall> callsFor(String question) {
    Matcher command = COMMAND.matcher(question);
    if (command.find() && isPlainCommand(command, question)) {
      return List.of(writeCall(command, question));
    }
    return readCalls(question);
  }

  /** A command with a condition or a negation, or a question about a command, changes nothing. */
  private static boolean isPlainCommand(Matcher command, String question) {
    String before = question.substring(0, command.start());
    String after = question.substring(command.end());
    boolean isQuestion = after.contains("?") && command.group("polite") == null;
    return !isQuestion && !hasWord(before, DOUBT_BEFORE) && !hasWord(after, DOUBT_AFTER);
  }

  private static boolean hasWord(String text, String words) {
    return text.matches("(?is).*\\b(" + words + ")\\b.*");
  }

  private static ToolCall writeCall(Matcher command, String question) {
    String id = command.group("id").toUpperCase(Locale.ROOT);
    if (command.group("stop") != null) {
      return ToolCall.of("call_0", "stop_equipment", Map.of("equipmentId", id));
    }
    String summary = Objects.requireNonNullElse(command.group("summary"), question);
    var order = new TreeMap<>(Map.of("equipmentId", id, "summary", summary, "priority", 2));
    return ToolCall.of("call_0", "create_work_order", order);
  }

  private static List<ToolCall> readCalls(String question) {
    List<ToolCall> calls = new ArrayList<>();
    if (question.toLowerCase(Locale.ROOT).contains("alarm")) {
      calls.add(ToolCall.of("call_0", "list_alarms", Map.of()));
    }
    var ids = ID.matcher(question).results().map(id -> id.group().toUpperCase(Locale.ROOT));
    for (String id : ids.distinct().toList()) {
      calls.add(ToolCall.of("call_" + id, "get_equipment_status", Map.of("equipmentId", id)));
    }
    return calls;
  }
}
