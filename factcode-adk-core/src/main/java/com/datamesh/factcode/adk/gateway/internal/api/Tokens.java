package com.datamesh.factcode.adk.gateway.internal.api;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.Usage;
import com.google.common.primitives.Doubles;
import java.util.Map;

/** Reads token counts. A count that makes no sense is zero, and does not fail the reply. */
final class Tokens {

  private Tokens() {}

  /** Reads the {@code usage} of either of OpenAI's APIs, whose input includes cached tokens. */
  static Usage ofOpenAi(Map<?, ?> usage, String detailsMember) {
    Map<?, ?> details = Members.objectOrEmpty(usage.get(detailsMember));
    long completion = count(usage, "completion_tokens", "output_tokens");
    long total = count(usage, "total_tokens");
    long counted = count(usage, "prompt_tokens", "input_tokens");
    long prompt = counted > 0 ? counted : Math.max(total - completion, 0);
    long read = Math.min(count(details, "cached_tokens"), prompt);
    long written =
        Math.min(count(details, "cache_write_tokens", "cache_creation_tokens"), prompt - read);
    // Some providers leave thinking out of the completion's count, but not out of the total.
    return new Usage(prompt - read - written, Math.max(completion, total - prompt), read, written);
  }

  /** A count under any of its names. */
  static long count(Map<?, ?> usage, String... names) {
    long count = 0;
    for (String name : names) {
      Object value =
          usage.get(name) instanceof String text ? Doubles.tryParse(text) : usage.get(name);
      count = Math.max(count, value instanceof Number number ? (long) number.doubleValue() : 0);
    }
    return count;
  }
}
