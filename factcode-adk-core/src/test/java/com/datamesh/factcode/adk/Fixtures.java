package com.datamesh.factcode.adk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Small conversations and values that the tests share. */
final class Fixtures {

  static final Model MODEL = new Model("acme", "gemini-3-pro");
  static final String SECRET = "sk-planted-secret";
  static final List<ToolDefinition> TOOLS =
      List.of(
          ToolDefinition.of("alarms", "Lists alarms", Map.of("type", "object")),
          ToolDefinition.of("status", "Reads a status", Map.of("type", "object")));

  /** Answers with the tool's name and the provider's id. */
  static final ToolExecutor ECHO = (call, signal) -> done(Map.of(call.name(), call.id()));

  private Fixtures() {}

  static Context question() {
    return context(UserMessage.of("Which alarms are active?"));
  }

  static Context context(Message... messages) {
    return Context.builder()
        .systemPrompt("Be {brief}.")
        .tools(TOOLS)
        .messages(List.of(messages))
        .build();
  }

  static FactCodeLlm.Builder adapter(CompletionTransport transport) {
    return FactCodeLlm.builder(MODEL, question(), transport);
  }

  static ScriptedTransport script() {
    return new ScriptedTransport();
  }

  static ToolCall call(String id) {
    return ToolCall.of(id, "alarms", Map.of());
  }

  static AssistantMessage reply(StopReason reason, Block... blocks) {
    return AssistantMessage.of(reason, List.of(blocks));
  }

  static AssistantMessage calls(ToolCall... calls) {
    return reply(StopReason.TOOL_USE, calls);
  }

  static Block text(String text) {
    return Block.Text.of(text);
  }

  /** Reads a message from JSON written with single quotes. */
  static Message message(String json) {
    return MessageJson.readMessage(json.replace('\'', '"'));
  }

  static CompletableFuture<Map<String, Object>> done(Map<String, Object> result) {
    return CompletableFuture.completedFuture(result);
  }

  static int bytes(String json) {
    return json.getBytes(UTF_8).length;
  }

  static List<String> resultTexts(List<Message> messages) {
    return messages.stream()
        .filter(ToolResultMessage.class::isInstance)
        .map(Message::text)
        .toList();
  }

  static <T> T get(Future<T> future) {
    try {
      return future.get(20, TimeUnit.SECONDS);
    } catch (InterruptedException | ExecutionException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  static void waitFor(CountDownLatch latch) {
    assertThat(
            com.google.common.util.concurrent.Uninterruptibles.awaitUninterruptibly(
                latch, Duration.ofSeconds(20)))
        .isTrue();
  }

  static long usedHeap() {
    System.gc();
    return java.lang.management.ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static void assertFails(ErrorCode code, Callable<?> action) {
    assertThatThrownBy(action::call)
        .isInstanceOfSatisfying(FactCodeException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
