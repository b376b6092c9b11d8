package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.Members;
import com.google.common.base.Ascii;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Decides where {@link Context#trimmedTo} cuts a conversation, and which results it shortens. One
 * instance serves one call.
 *
 * <p>It replays how the conversation grew, message by message, and cuts each time that the size
 * passes the limit. New turns therefore never change an earlier decision, and every process finds
 * the same cut. The replay begins at the last cut that a reply records, so the messages before that
 * cut are not needed.
 */
final class Trimming {
  private static final String PROPERTY = "trimmed";

  /** A smaller share makes cuts rarer and so cheaper, but leaves the model less of the history. */
  private static final double SHARE_AFTER_CUT = 0.6;

  /** Large turns soon fill the context again, so a cut leaves more space after them. */
  private static final double SHARE_AFTER_LARGE_TURNS = 0.5;

  private static final int RECENT_TURNS = 3;
  private static final int LARGE_RESULT_BYTES = 1024;
  private static final String PLACEHOLDER =
      "(The tool did finish. Its result was removed to save space.)";
  private static final String USER_PLACEHOLDER = "(This message was too large, and was removed.)";
  private static final int SHORT_ERROR_CHARS = 200;

  /** {@code shortenedIndexes} count from the first message that is kept. */
  record Cut(int maxBytes, List<Integer> shortenedIndexes) {
    /** The start is stored as a distance back from the reply, which later cuts do not change. */
    AssistantMessage recordOn(AssistantMessage reply, int messagesBefore) {
      return reply.with(
          PROPERTY,
          Members.nonNull(
              "maxBytes",
              maxBytes,
              "before",
              messagesBefore,
              "shortened",
              shortenedIndexes.isEmpty() ? null : shortenedIndexes));
    }
  }

  /** A stored cut. {@code start} is negative if the host has not loaded that message. */
  private record RecordedCut(int start, List<?> shortenedIndexes) {}

  record Result(List<Message> messages, TrimMetadata metadata) {}

  private final List<Message> stored;
  private final int maxBytes;
  private final long emptyBytes;
  private final int lastUserMessageIndex;

  /** The messages as they would be sent. */
  private final List<Message> sent;

  /** The size of each sent message with its comma, or 0 if it has not been measured. */
  private final long[] sizes;

  private final BitSet shortened = new BitSet();

  /** {@code emptyBytes} is the size of the context without any message. */
  Trimming(List<Message> messages, int maxBytes, long emptyBytes, int lastUserMessageIndex) {
    this.stored = messages;
    this.maxBytes = maxBytes;
    this.emptyBytes = emptyBytes - 1; // The first message has no comma.
    this.lastUserMessageIndex = lastUserMessageIndex;
    this.sent = new ArrayList<>(messages);
    this.sizes = new long[messages.size()];
  }

  Result trim() {
    RecordedCut recorded = findRecordedCut().orElse(null);
    // A host that has not loaded the recorded start measures what it loads by the stored size.
    // Counting the same way gives a cut that this host will load again.
    boolean isStartLoaded = recorded == null || recorded.start() >= 0;
    int from = recorded != null && isStartLoaded ? recorded.start() : 0;
    if (isStartLoaded) {
      removeSpentReasoning(from);
    }
    if (recorded != null && isStartLoaded) {
      restoreShortened(recorded);
    }
    int start = findStart(from, /* mayShorten= */ isStartLoaded && isUserMessage(from));
    List<Integer> shortenedIndexes =
        shortened.stream().filter(i -> i >= start).mapToObj(i -> i - start).toList();
    if (start == 0 && shortenedIndexes.isEmpty() && (sent.equals(stored) || fitsAsStored())) {
      return new Result(stored, TrimMetadata.NONE);
    }
    Cut newCut =
        new RecordedCut(start, shortenedIndexes).equals(recorded)
            ? null
            : new Cut(maxBytes, shortenedIndexes);
    return new Result(
        sent.subList(start, sent.size()), new TrimMetadata(start, shortenedIndexes.size(), newCut));
  }

  private boolean fitsAsStored() {
    return emptyBytes
            + stored.stream().mapToLong(message -> MessageJson.size(message, maxBytes) + 1).sum()
        <= maxBytes;
  }

  private void removeSpentReasoning(int from) {
    for (int i = from; i < lastUserMessageIndex; i++) {
      if (sent.get(i) instanceof AssistantMessage reply) {
        sent.set(i, reply.withoutTurnOnlyReasoning());
      }
    }
  }

  private void restoreShortened(RecordedCut recorded) {
    for (Object each : recorded.shortenedIndexes()) {
      if (each instanceof Integer index
          && index >= 0
          && index < lastUserMessageIndex - recorded.start()) {
        shortenIfLarge(recorded.start() + index);
      }
    }
  }

  /** Returns the index of the first message to keep. */
  private int findStart(int from, boolean mayShorten) {
    long total = emptyBytes;
    int start = from;
    int turnStart = from;
    for (int i = from; i < sent.size(); i++) {
      turnStart = isUserMessage(i) ? i : turnStart;
      total += getSize(i);
      if (total > maxBytes) {
        int recentStart = findRecentStart(start, turnStart);
        int recentEnd = findTurnEnd(turnStart);
        double targetBytes = maxBytes * SHARE_AFTER_CUT;
        if (emptyBytes + sumSizes(recentStart, recentEnd) > targetBytes) {
          targetBytes = maxBytes * SHARE_AFTER_LARGE_TURNS;
          if (mayShorten) {
            shortenTurns(recentStart, recentEnd, targetBytes);
            total = emptyBytes + sumSizes(start, i + 1);
          }
        }
        while (start < turnStart && (total > targetBytes || !isUserMessage(start))) {
          total -= getSize(start++);
        }
      }
    }
    return start;
  }

  /** Returns where the recent turns begin, the last of which begins at {@code turnStart}. */
  private int findRecentStart(int start, int turnStart) {
    int index = turnStart;
    for (int turnCount = 1; turnCount < RECENT_TURNS && index > start; ) {
      turnCount += isUserMessage(--index) ? 1 : 0;
    }
    return index;
  }

  /** Shortens whole turns, oldest first, until the range fits. The last turn never changes. */
  private void shortenTurns(int from, int to, double targetBytes) {
    int turn = from;
    while (turn < Math.min(to, lastUserMessageIndex)
        && emptyBytes + sumSizes(from, to) > targetBytes) {
      int turnEnd = findTurnEnd(turn);
      IntStream.range(turn, turnEnd).forEach(this::shortenIfLarge);
      turn = turnEnd;
    }
  }

  private void shortenIfLarge(int index) {
    switch (sent.get(index)) {
      // An error keeps its code, because its tool may not have run.
      case ToolResultMessage result when getSize(index) > LARGE_RESULT_BYTES ->
          replaceMessage(
              index,
              result.withText(
                  result.isError()
                      ? Ascii.truncate(result.text(), SHORT_ERROR_CHARS, "...")
                      : PLACEHOLDER));
      case UserMessage _ when getSize(index) > maxBytes ->
          replaceMessage(index, UserMessage.of(USER_PLACEHOLDER));
      default -> {}
    }
  }

  private void replaceMessage(int index, Message replacement) {
    sent.set(index, replacement);
    sizes[index] = 0;
    shortened.set(index);
  }

  private int findTurnEnd(int turnStart) {
    int end = turnStart + 1;
    while (end < sent.size() && !isUserMessage(end)) {
      end++;
    }
    return end;
  }

  private long sumSizes(int from, int to) {
    return IntStream.range(from, to).mapToLong(this::getSize).sum();
  }

  private long getSize(int index) {
    if (sizes[index] == 0) {
      sizes[index] = MessageJson.size(sent.get(index), maxBytes) + 1;
    }
    return sizes[index];
  }

  /** Returns the cut of the newest reply that has a record for this size. */
  private Optional<RecordedCut> findRecordedCut() {
    for (int i = stored.size() - 1; i >= 0; i--) {
      if (JsonView.jsonOf(stored.get(i)).get(PROPERTY) instanceof Map<?, ?> record
          && Objects.equals(record.get("maxBytes"), maxBytes)
          && record.get("before") instanceof Integer before) {
        return before > i || (before > 0 && isUserMessage(i - before))
            ? Optional.of(new RecordedCut(i - before, Members.listOrEmpty(record.get("shortened"))))
            : Optional.empty();
      }
    }
    return Optional.empty();
  }

  private boolean isUserMessage(int index) {
    return index < stored.size() && stored.get(index) instanceof UserMessage;
  }
}
