package com.datamesh.factcode.adk.gateway.internal.api;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Walks over a mended history for any API, and decides which ids, notes and reasoning are sent.
 *
 * <p>Signatures and prompt caches both need a request to repeat the earlier request exactly. So a
 * reply records how its request differed from the stored history, and later requests repeat that.
 *
 * @param firstAccepted the index of the first message whose reasoning the provider has not refused
 */
record HistoryWriter(Api api, Model model, boolean reasoningRequired, int firstAccepted) {

  // The members of a reply that describe its request.
  private static final String API = "api";
  private static final String PROVIDER = "provider";
  private static final String MODEL = "model";
  private static final String BOUND_TO = "boundTo";
  private static final String NOTE = "requestNote";
  private static final String WITHOUT_REASONING = "withoutEarlierReasoning";

  static HistoryWriter of(Api api, Model model, Context context, Attempt.Reasoning reasoning) {
    boolean required = reasoning == Attempt.Reasoning.REQUIRED;
    int firstAccepted = 0;
    List<Message> messages = context.messages();
    for (int i = 0; i < messages.size(); i++) {
      if (messages.get(i) instanceof AssistantMessage reply && isOwn(reply, api, model)) {
        required |= api.requiresReasoning(reply);
        firstAccepted = reply.member(WITHOUT_REASONING).isPresent() ? i : firstAccepted;
      }
    }
    return reasoning == Attempt.Reasoning.UNSIGNED_ONLY
        ? new HistoryWriter(api, model, false, messages.size())
        : new HistoryWriter(api, model, required, firstAccepted);
  }

  static void recordOrigin(Reply reply, Api api, Model model, Prompt.Request request) {
    reply.addMember(API, api.name());
    reply.addMember(PROVIDER, model.provider());
    reply.addMember(MODEL, model.id());
    if (reply.isBoundToHistory()) {
      reply.addMember(BOUND_TO, request.checksum());
    }
    if (!request.note().isEmpty()) {
      reply.addMember(NOTE, request.note());
    }
    if (request.attempt().reasoning() == Attempt.Reasoning.UNSIGNED_ONLY) {
      reply.addMember(WITHOUT_REASONING, true);
    }
  }

  /** Whether a stored reply says which API gave it. Replies from a host's own transport may not. */
  static boolean namesItsApi(AssistantMessage reply) {
    return reply.member(API).isPresent();
  }

  void writeEarlierTurns(RequestJson out, List<Message> messages, Set<String> usedIds) {
    write(out, messages, 0, usedIds, _ -> false, Api.Suffix.NONE);
  }

  /** Writes the messages from the index of the last question on. */
  void writeCurrentTurn(
      RequestJson out,
      List<Message> messages,
      int question,
      Set<String> usedIds,
      String checksum,
      Api.Suffix end) {
    Predicate<AssistantMessage> sameHistory =
        reply -> reply.member(BOUND_TO).orElse(checksum).equals(checksum);
    write(out, messages, question, usedIds, sameHistory, end);
  }

  private void write(
      RequestJson out,
      List<Message> messages,
      int from,
      Set<String> usedIds,
      Predicate<AssistantMessage> signaturesValid,
      Api.Suffix end) {
    for (int i = from; i < messages.size(); i++) {
      if (messages.get(i) instanceof UserMessage question) {
        api.writeQuestion(out, question.text(), suffixBefore(messages, i + 1, end));
      } else if (messages.get(i) instanceof AssistantMessage reply) {
        int next = i + 1 + reply.toolCalls().size();
        boolean own = isOwn(reply, api, model);
        boolean turnHasCalls = next > i + 1 || messages.get(i - 1) instanceof ToolResultMessage;
        boolean signatureMayBeCutOff = reply.stopReason().isFailure();
        boolean refused = i < firstAccepted;
        Api.Round round =
            new Api.Round(
                reply,
                wireIds(reply, own, usedIds),
                messages.subList(i + 1, next),
                own && !signatureMayBeCutOff,
                !refused && signaturesValid.test(reply),
                refused,
                turnHasCalls && reasoningRequired);
        api.writeRound(out, round, suffixBefore(messages, next, end));
      }
    }
  }

  private Api.Suffix suffixBefore(List<Message> messages, int next, Api.Suffix end) {
    if (next == messages.size()) {
      return end;
    }
    return messages.get(next) instanceof AssistantMessage reply
            && reply.member(NOTE).orElse(null) instanceof String note
            && isOwn(reply, api, model)
        ? new Api.Suffix(note, null)
        : Api.Suffix.NONE;
  }

  private static boolean isOwn(AssistantMessage reply, Api api, Model model) {
    return reply.member(MODEL).orElse("").equals(model.id())
        && reply.member(PROVIDER).orElse("").equals(model.provider())
        && reply.member(API).orElse(api.name()).equals(api.name());
  }

  /**
   * A replacement id has nine letters and digits, which every provider accepts. It depends only on
   * the ids before it.
   */
  private List<String> wireIds(AssistantMessage reply, boolean own, Set<String> used) {
    List<String> ids = new ArrayList<>();
    for (ToolCall call : reply.toolCalls()) {
      String id = call.id();
      for (int n = used.size(); !api.keepsId(id, own && id.equals(call.id()), used, ids); n++) {
        id = "call" + Integer.toString(100_000 + n).substring(1);
      }
      used.add(id);
      ids.add(id);
    }
    return ids;
  }
}
