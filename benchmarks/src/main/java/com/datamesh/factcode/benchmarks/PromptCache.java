package com.datamesh.factcode.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One provider's prompt cache, by its published rules. It prices the input of each request, and
 * takes four bytes of JSON for one token.
 */
final class PromptCache {

  /** The rules that differ between providers. A read costs a tenth of the list price on all. */
  enum Rules {
    /** Caches only up to a mark, and looks back 20 blocks from a mark for an entry. */
    ANTHROPIC(1.25, Duration.ofMinutes(5)),
    /** Before GPT-5.6: any prefix of an earlier request is cached, at no extra cost. */
    OPENAI_FREE_WRITES(1, Duration.ofMinutes(5)),
    /** From GPT-5.6: only the end of an earlier request is cached, and writing costs more. */
    OPENAI_PAID_WRITES(1.25, Duration.ofMinutes(30));

    final double writePrice;
    final Duration lifetime;

    Rules(double writePrice, Duration lifetime) {
      this.writePrice = writePrice;
      this.lifetime = lifetime;
    }
  }

  private static final double READ_PRICE = 0.1;
  private static final int BYTES_PER_TOKEN = 4;
  private static final int MIN_TOKENS = 1024;
  private static final int OPENAI_STEP_TOKENS = 128;
  private static final int ANTHROPIC_LOOK_BACK = 20;

  /** A request up to the end of one block or message. */
  private record Prefix(HashCode key, long tokens, boolean marked) {}

  private final Rules rules;
  private final Map<HashCode, Duration> lastUse = new HashMap<>();
  private Duration now = Duration.ZERO;
  private long listTokens;
  private double billedTokens;

  PromptCache(Rules rules) {
    this.rules = rules;
  }

  synchronized void advance(Duration time) {
    now = now.plus(time);
  }

  /** Returns what all requests have cost, as a share of the list price of their input. */
  synchronized double billedShare() {
    return billedTokens / listTokens;
  }

  synchronized void charge(JsonNode request) {
    List<Prefix> prefixes = prefixes(request);
    long total = prefixes.getLast().tokens();
    long read = 0;
    long cachedAfterwards = 0;
    for (int i = 0; i < prefixes.size(); i++) {
      Prefix prefix = prefixes.get(i);
      if (prefix.tokens() < MIN_TOKENS) {
        continue;
      }
      boolean hit = isCached(prefix) && isSearched(prefixes, i);
      boolean written = isWritten(prefixes, i);
      read = hit ? prefix.tokens() : read;
      cachedAfterwards = written ? prefix.tokens() : cachedAfterwards;
      if (hit || written) {
        lastUse.put(prefix.key(), now);
      }
    }
    read -= rules == Rules.OPENAI_FREE_WRITES ? read % OPENAI_STEP_TOKENS : 0;
    long writtenTokens = Math.max(cachedAfterwards - read, 0);
    listTokens += total;
    billedTokens +=
        read * READ_PRICE + writtenTokens * rules.writePrice + (total - read - writtenTokens);
  }

  private boolean isCached(Prefix prefix) {
    Duration used = lastUse.get(prefix.key());
    return used != null && now.minus(used).compareTo(rules.lifetime) < 0;
  }

  private boolean isSearched(List<Prefix> prefixes, int index) {
    int end = Math.min(index + ANTHROPIC_LOOK_BACK, prefixes.size());
    return rules != Rules.ANTHROPIC
        || prefixes.subList(index, end).stream().anyMatch(Prefix::marked);
  }

  private boolean isWritten(List<Prefix> prefixes, int index) {
    return switch (rules) {
      case ANTHROPIC -> prefixes.get(index).marked();
      case OPENAI_FREE_WRITES -> true;
      case OPENAI_PAID_WRITES -> index == prefixes.size() - 1;
    };
  }

  /**
   * The order is tools, system prompt and messages. Claude's key also covers {@code tool_choice}.
   */
  private List<Prefix> prefixes(JsonNode request) {
    List<Prefix> prefixes = new ArrayList<>();
    request.path("tools").forEach(tool -> add(prefixes, tool, ""));
    blocksOf(request.path("system")).forEach(block -> add(prefixes, block, ""));
    for (JsonNode message : request.path(request.has("input") ? "input" : "messages")) {
      if (rules == Rules.ANTHROPIC) {
        String scope = message.path("role").asText() + request.path("tool_choice");
        blocksOf(message.path("content")).forEach(block -> add(prefixes, block, scope));
      } else {
        add(prefixes, message, "");
      }
    }
    return prefixes;
  }

  private static Iterable<JsonNode> blocksOf(JsonNode content) {
    return content.isTextual() ? List.of(content) : content;
  }

  private static void add(List<Prefix> prefixes, JsonNode block, String scope) {
    JsonNode unmarked = block.deepCopy();
    boolean marked =
        unmarked instanceof ObjectNode object && object.remove("cache_control") != null;
    byte[] json = unmarked.toString().getBytes(UTF_8);
    Prefix before =
        prefixes.isEmpty() ? new Prefix(HashCode.fromInt(0), 0, false) : prefixes.getLast();
    HashCode key =
        Hashing.sha256()
            .newHasher()
            .putBytes(before.key().asBytes())
            .putString(scope, UTF_8)
            .putBytes(json)
            .hash();
    prefixes.add(new Prefix(key, before.tokens() + json.length / BYTES_PER_TOKEN, marked));
  }
}
