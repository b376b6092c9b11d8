package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.google.adk.plugins.Plugin;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A history and a number of tool rounds, with three instant tools. */
public enum Workload {
  S(0, 0, 1, 100),
  M(20, 16, 3, 100),
  L(200, 200, 3, 8192),

  /** L in Chinese with emoji. */
  CHINESE(200, 200, 3, 8192),
  /** A history that is mostly calls and results. */
  TOOL_HEAVY(280, 170, 3, 100),
  /** M, with results that hold a list of records. */
  RECORDS(20, 16, 3, 100);

  static final Model MODEL = new Model("bench", "instant");
  static final List<String> TOOL_NAMES = List.of("alarms", "status", "order");

  private static final List<String> WORDS =
      List.of(
          "pump ",
          "pressure ",
          "is ",
          "the ",
          "valve ",
          "north ",
          "reading ",
          "7.4 ",
          "and ",
          "line, ",
          "shift ",
          "\"ok\".\n");
  private static final List<String> CHINESE_WORDS =
      List.of("泵站", "压力", "正常，", "阀门", "已关闭。", "🔧", "7.4 ");

  private final int messages;
  private final int historyKib;
  final int rounds;
  private final int resultBytes;

  Workload(int messages, int historyKib, int rounds, int resultBytes) {
    this.messages = messages;
    this.historyKib = historyKib;
    this.rounds = rounds;
    this.resultBytes = resultBytes;
  }

  public record Reading(String pump, int vibration, boolean running) {}

  /** All that one invocation is given. */
  record Input(Context context, Map<String, Object> result) {

    FactCodeRunner runner(List<Plugin> plugins) {
      return new FactCodeRunner((_, _) -> CompletableFuture.completedFuture(result), plugins);
    }
  }

  /** Different inputs, so that nothing gains from having just seen one. */
  List<Input> inputs() {
    Random random = new Random(1);
    return Stream.generate(() -> input(random)).limit(64).toList();
  }

  private Input input(Random random) {
    Context.Builder context = Context.builder().systemPrompt(text(random, 200));
    Map<String, Object> schema =
        Map.of("type", "object", "properties", Map.of("id", Map.of("type", "string")));
    context.tools(
        TOOL_NAMES.stream().map(name -> ToolDefinition.of(name, "Reads " + name, schema)).toList());
    for (int i = 0; i < messages; i += 2) {
      int bytes = historyKib * 1024 / messages;
      if (this == TOOL_HEAVY && i % 20 > 0) {
        ToolCall call = call(random, i);
        context.message(
            AssistantMessage.of(
                StopReason.TOOL_USE, List.of(Block.Text.of(text(random, 100)), call)));
        context.message(ToolResultMessage.success(call, text(random, bytes)));
      } else {
        context
            .message(UserMessage.of(text(random, bytes - 50)))
            .message(AssistantMessage.of(text(random, bytes - 50)));
      }
    }
    return new Input(
        context.message(UserMessage.of(text(random, 60))).build(),
        Map.of("data", this == RECORDS ? readings(random) : text(random, resultBytes)));
  }

  private static List<Reading> readings(Random random) {
    return Stream.generate(() -> new Reading("P-" + random.nextInt(999), random.nextInt(99), true))
        .limit(10)
        .toList();
  }

  private static ToolCall call(Random random, int index) {
    return ToolCall.of(
        "call_" + Long.toHexString(random.nextLong()),
        TOOL_NAMES.get(index % 3),
        Map.of("id", "P-" + random.nextInt(999)));
  }

  private String text(Random random, int jsonBytes) {
    List<String> words = this == CHINESE ? CHINESE_WORDS : WORDS;
    StringBuilder text = new StringBuilder();
    for (int size = 0; size < jsonBytes; ) {
      String word = words.get(random.nextInt(words.size()));
      text.append(word);
      size += word.getBytes(UTF_8).length + (word.startsWith("\"") ? 3 : 0);
    }
    return text.toString();
  }
}
