package com.datamesh.factcode.adk.gateway;

import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Which earlier messages one call to {@link Withholding} keeps from the model. A reply records them
 * by their distance back from itself, which trimming does not change.
 */
final class Withheld {

  private static final String MEMBER = "withheld";
  private static final String NOTE = "(This is withheld.)";
  private static final int MAX_OVERFLOWS = 4;
  private static final int QUESTIONS_UNTIL_OFFERED_AGAIN = 10;

  private final Model model;
  private final Context context;
  private final List<Message> messages;
  private final int currentQuestion;

  /** The messages that are replaced after a filter. */
  private final BitSet filtered = new BitSet();

  /** What is left out after an overflow. */
  private Cut cut = new Cut(0, new BitSet());

  /** An old cut that is not applied any more. It is the first thing to try after an overflow. */
  private @Nullable Cut expiredCut;

  private boolean sawFilter;
  private int overflows;

  /** Leaves out the messages before {@code start}, and replaces the outsized ones. */
  private record Cut(int start, BitSet outsized) {}

  private Withheld(Model model, Context context) {
    this.model = model;
    this.context = context;
    this.messages = context.messages();
    this.currentQuestion = Math.max(context.lastQuestionIndex(), 0);
  }

  /** Starts from what this model's earlier replies record. Another model may accept everything. */
  static Withheld recordedIn(Context context, Model model) {
    Withheld withheld = new Withheld(model, context);
    for (int i = 0; i < withheld.messages.size(); i++) {
      if (withheld.messages.get(i) instanceof AssistantMessage reply
          && reply.member(MEMBER).orElse(null) instanceof Map<?, ?> record
          && model.id().equals(record.get("model"))) {
        withheld.recall(record, i);
      }
    }
    return withheld;
  }

  /** A note stands in for each replaced message, so the model still knows that a tool ran. */
  Context shown() {
    BitSet replaced = replaced();
    if (cut.start() == 0 && replaced.isEmpty()) {
      return context;
    }
    List<Message> shown = new ArrayList<>();
    for (int i = cut.start(); i < messages.size(); i++) {
      Message message = messages.get(i);
      if (!replaced.get(i)) {
        shown.add(message);
      } else if (message instanceof ToolResultMessage result) {
        shown.add(result.withText(NOTE));
      } else {
        shown.add(message instanceof UserMessage ? UserMessage.of(NOTE) : withoutContent(message));
      }
    }
    return context.withMessages(shown);
  }

  /** Returns how many messages {@link #shown()} leaves out or replaces. */
  int count() {
    return cut.start() + replaced().cardinality();
  }

  /** Returns false if there is nothing left to try after this kind of failure. */
  boolean withholdMore(TransportFailure kind) {
    int before = count();
    if (kind == TransportFailure.CONTENT_FILTERED && !sawFilter) {
      sawFilter = true;
      filtered.or(unanswered());
    } else if (kind == TransportFailure.CONTEXT_OVERFLOW && overflows < MAX_OVERFLOWS) {
      overflows++;
      shrink();
    }
    return count() > before;
  }

  AssistantMessage recordOn(AssistantMessage reply) {
    if (!sawFilter && overflows == 0) {
      return reply;
    }
    Map<String, Object> record =
        Members.nonNull("model", model.id(), "messages", distances(filtered));
    if (overflows > 0) {
      record.put("before", cut.start() == 0 ? null : messages.size() - cut.start());
      record.put("outsized", distances(cut.outsized()));
    }
    return reply.with(MEMBER, record);
  }

  private void recall(Map<?, ?> record, int at) {
    BitSet refused = indexes(record.get("messages"), at);
    refused.and(unanswered());
    filtered.or(refused);

    if (record.containsKey("before") || record.containsKey("outsized")) {
      int start = record.get("before") instanceof Integer before && before > 0 ? at - before : 0;
      Cut recorded = new Cut(Math.max(start, 0), indexes(record.get("outsized"), at));
      long questionsSince =
          messages.subList(at, messages.size()).stream()
              .filter(UserMessage.class::isInstance)
              .count();
      if (questionsSince < QUESTIONS_UNTIL_OFFERED_AGAIN) {
        cut = recorded;
        expiredCut = null;
      } else {
        expiredCut = recorded;
      }
    }
  }

  /** The earlier questions and results that no reply follows within their turn. */
  private BitSet unanswered() {
    BitSet unanswered = new BitSet();
    boolean answered = false;
    for (int i = currentQuestion - 1; i >= 0; i--) {
      if (messages.get(i) instanceof AssistantMessage reply) {
        answered |= !reply.stopReason().isFailure();
      } else {
        unanswered.set(i, !answered);
        answered &= !(messages.get(i) instanceof UserMessage);
      }
    }
    return unanswered;
  }

  private void shrink() {
    int before = count();
    if (expiredCut != null) {
      cut = expiredCut;
      expiredCut = null;
    }
    if (count() == before && overflows < MAX_OVERFLOWS) {
      replaceOutsized();
    }
    if (count() == before) {
      // The last try has no history, so a question that fits by itself always gets an answer.
      cut =
          new Cut(overflows < MAX_OVERFLOWS ? startOfNewerHalf() : currentQuestion, cut.outsized());
    }
  }

  /** A message is outsized if it is more than a quarter of the request. */
  private void replaceOutsized() {
    long request = MessageJson.size(shown(), Integer.MAX_VALUE);
    long[] sizes = shownSizes();
    IntStream.range(0, sizes.length)
        .filter(i -> sizes[i] > request / 4)
        .forEach(cut.outsized()::set);
  }

  private int startOfNewerHalf() {
    long[] sizes = shownSizes();
    long excess = Arrays.stream(sizes).sum() / 2;
    int start = cut.start();
    while (start < currentQuestion
        && (excess > 0 || !(messages.get(start) instanceof UserMessage))) {
      excess -= sizes[start++];
    }
    return start;
  }

  /** The size of each earlier message, or 0 if it is withheld. */
  private long[] shownSizes() {
    BitSet replaced = replaced();
    return IntStream.range(0, currentQuestion)
        .mapToLong(i ->
            i < cut.start() || replaced.get(i)
                ? 0
                : MessageJson.size(messages.get(i), Integer.MAX_VALUE))
        .toArray();
  }

  private BitSet replaced() {
    BitSet replaced = (BitSet) filtered.clone();
    replaced.or(cut.outsized());
    replaced.clear(0, cut.start());
    return replaced;
  }

  /** A reply keeps its calls, without their arguments, so that their results stay paired. */
  private static Message withoutContent(Message message) {
    AssistantMessage reply = (AssistantMessage) message;
    List<Block> blocks = new ArrayList<>(List.of(Block.Text.of(NOTE)));
    reply.toolCalls().forEach(call -> blocks.add(ToolCall.of(call.id(), call.name(), Map.of())));
    return AssistantMessage.of(reply.stopReason(), blocks);
  }

  private List<Integer> distances(BitSet indexes) {
    return indexes.stream().mapToObj(i -> messages.size() - i).toList();
  }

  private BitSet indexes(@Nullable Object distances, int at) {
    BitSet indexes = new BitSet();
    for (Object each : Members.listOrEmpty(distances)) {
      if (each instanceof Integer distance && distance > 0 && distance <= at) {
        indexes.set(at - distance);
      }
    }
    return indexes;
  }
}
