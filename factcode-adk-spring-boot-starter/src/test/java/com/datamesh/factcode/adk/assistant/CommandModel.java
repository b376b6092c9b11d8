package com.datamesh.factcode.adk.assistant;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * A model without state. It answers the message "call status:a stop:b" with those two calls, and
 * anything else with "Done.". It passes the checkpoint "model N TEXT" before its Nth reply to TEXT.
 */
final class CommandModel implements CompletionTransport {

  static final Usage USAGE = new Usage(10, 2, 3, 4);

  final Queue<Context> requests = new ConcurrentLinkedQueue<>();
  private final Checkpoints checkpoints;

  CommandModel(Checkpoints checkpoints) {
    this.checkpoints = checkpoints;
  }

  @Override
  public CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal) {
    requests.add(context);
    String text = context.messages().get(context.lastQuestionIndex()).text();
    boolean isFirstReply = context.messages().getLast() instanceof UserMessage;
    checkpoints.pass("model " + (isFirstReply ? 1 : 2) + " " + text);
    if (text.equals("fail")) {
      throw new TransportException(TransportFailure.RATE_LIMITED, "provider text", null);
    }
    if (!isFirstReply || !text.startsWith("call ")) {
      return completedFuture(AssistantMessage.of("Done.").withUsage(USAGE));
    }
    List<ToolCall> calls = new ArrayList<>();
    for (String command : text.substring("call ".length()).split(" ", -1)) {
      String[] parts = command.split(":", -1);
      Map<String, String> arguments = parts.length > 1 ? Map.of("id", parts[1]) : Map.of();
      calls.add(ToolCall.of("call_" + calls.size(), parts[0], arguments));
    }
    return completedFuture(AssistantMessage.of(StopReason.TOOL_USE, calls).withUsage(USAGE));
  }
}
