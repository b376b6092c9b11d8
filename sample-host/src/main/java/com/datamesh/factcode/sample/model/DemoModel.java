package com.datamesh.factcode.sample.model;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/**
 * Not a language model, but a few rules that let the sample run offline. It makes one round of tool
 * calls, and then answers from their results. It counts four bytes as one token.
 */
final class DemoModel implements CompletionTransport {

  private static final int BYTES_PER_TOKEN = 4;

  @Override
  public CompletionStage<AssistantMessage> complete(
      Model model, Context context, CancellationSignal signal) {
    List<Message> messages = context.messages();
    List<Message> turn = messages.subList(context.lastQuestionIndex(), messages.size());
    String question = turn.get(0).text().strip();
    List<ToolResultMessage> results =
        turn.stream()
            .filter(ToolResultMessage.class::isInstance)
            .map(ToolResultMessage.class::cast)
            .toList();
    List<String> toolNames = context.tools().stream().map(ToolDefinition::name).toList();
    List<ToolCall> planned =
        DemoPlanner.callsFor(question).stream()
            .filter(call -> toolNames.contains(call.name()))
            .toList();
    List<ToolCall> allowed = planned.stream().limit(signal.remainingToolCalls()).toList();
    if (results.isEmpty() && !allowed.isEmpty()) {
      return completedFuture(withUsage(AssistantMessage.of(StopReason.TOOL_USE, allowed), context));
    }

    String text = DemoAnswers.write(results, planned.size() - results.size());
    AssistantMessage answer = withUsage(AssistantMessage.of(text), context);
    if (question.toLowerCase(Locale.ROOT).contains("take your time")) {
      // The wait leaves the user time to try Cancel.
      return new CompletableFuture<AssistantMessage>()
          .completeOnTimeout(answer, 10, TimeUnit.SECONDS);
    }
    return completedFuture(answer);
  }

  private static AssistantMessage withUsage(AssistantMessage reply, Context context) {
    long input = MessageJson.size(context, Integer.MAX_VALUE) / BYTES_PER_TOKEN;
    long output = MessageJson.size(reply, Integer.MAX_VALUE) / BYTES_PER_TOKEN;
    return reply.withUsage(new Usage(input, output, 0, 0));
  }
}
