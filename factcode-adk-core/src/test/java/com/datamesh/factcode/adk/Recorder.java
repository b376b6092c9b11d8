package com.datamesh.factcode.adk;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A listener that keeps what it hears. */
final class Recorder implements InvocationListener {

  final List<String> heard = new CopyOnWriteArrayList<>();
  final List<Message> messages = new CopyOnWriteArrayList<>();
  final List<Throwable> causes = new CopyOnWriteArrayList<>();
  final List<ToolCall> started = new CopyOnWriteArrayList<>();
  final List<ToolCall> ended = new CopyOnWriteArrayList<>();
  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  static Recorder on(FactCodeLlm llm) {
    Recorder recorder = new Recorder();
    llm.addListener(recorder);
    return recorder;
  }

  @Override
  public void onModelCall() {
    heard.add("call");
  }

  @Override
  public void onReply(AssistantMessage reply) {
    heard.add("reply");
  }

  @Override
  public void onMessage(Message message) {
    heard.add("message");
    messages.add(message);
  }

  @Override
  public void onToolStart(ToolCall call) {
    started.add(call);
  }

  @Override
  public void onToolEnd(ToolCall call, ToolResultMessage result, Duration elapsed) {
    ended.add(call);
  }

  @Override
  public void onToolFailure(ToolCall call, Throwable cause) {
    causes.add(cause);
  }

  @Override
  public void onEnd(Outcome last, Throwable cause) {
    heard.add("end");
    if (cause != null) {
      causes.add(cause);
    }
    outcome.complete(last);
  }

  ErrorCode code() {
    return Fixtures.get(outcome).failure().map(FactCodeException::code).orElse(null);
  }
}
