package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.Members;
import com.google.common.math.LongMath;
import java.util.Map;

/**
 * Token counts.
 *
 * @param input prompt tokens, cached ones excluded
 * @param output generated tokens, thinking included
 * @param cacheRead prompt tokens read from the provider's cache
 * @param cacheWrite prompt tokens written to the provider's cache
 */
public record Usage(long input, long output, long cacheRead, long cacheWrite) {

  /** No tokens. */
  public static final Usage ZERO = new Usage(0, 0, 0, 0);

  public Usage {
    if (input < 0 || output < 0 || cacheRead < 0 || cacheWrite < 0) {
      throw new IllegalArgumentException("\"usage\" must not hold a negative count");
    }
  }

  /** Returns all prompt tokens, cached or not. */
  public long prompt() {
    return LongMath.saturatedAdd(input, LongMath.saturatedAdd(cacheRead, cacheWrite));
  }

  /** Returns prompt and output tokens together. */
  public long total() {
    return LongMath.saturatedAdd(prompt(), output);
  }

  /** Returns the sum of each count. */
  public Usage plus(Usage other) {
    return new Usage(
        LongMath.saturatedAdd(input, other.input),
        LongMath.saturatedAdd(output, other.output),
        LongMath.saturatedAdd(cacheRead, other.cacheRead),
        LongMath.saturatedAdd(cacheWrite, other.cacheWrite));
  }

  static Usage fromJson(Map<String, Object> json) {
    return new Usage(
        Members.count(json, "input"),
        Members.count(json, "output"),
        Members.count(json, "cacheRead"),
        Members.count(json, "cacheWrite"));
  }

  Map<String, Object> toJson() {
    return Members.of(
        "input", input, "output", output, "cacheRead", cacheRead, "cacheWrite", cacheWrite);
  }
}
