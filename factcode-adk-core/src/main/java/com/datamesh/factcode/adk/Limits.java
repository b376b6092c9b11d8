package com.datamesh.factcode.adk;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.Context;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The bounds of one invocation. Immutable. A value out of range causes an {@link
 * IllegalArgumentException}. Sizes are UTF-8 bytes of compact JSON, and the limit itself passes.
 */
public final class Limits {

  /** Each limit's range. Time is in nanoseconds. */
  private enum Kind {
    MODEL_CALLS("maxModelCalls", 1, 6),
    TOOL_CALLS("maxToolCalls", 0, 5),
    TIMEOUT("timeout", 1, Duration.ofSeconds(60).toNanos()),
    JSON_BYTES("maxJsonBytes", 1, Context.MAX_BYTES),
    RESULT_BYTES("maxToolResultBytes", 1, 64 * 1024),
    TOKENS("maxTotalTokens", 1, Long.MAX_VALUE);

    final String label;
    final long min;
    final long max;

    Kind(String label, long min, long max) {
      this.label = label;
      this.min = min;
      this.max = max;
    }
  }

  private static final Limits DEFAULTS =
      new Limits(Stream.of(Kind.values()).collect(Collectors.toMap(kind -> kind, kind -> kind.max)))
          .withMaxToolCalls(3);

  private final Map<Kind, Long> values;

  private Limits(Map<Kind, Long> values) {
    this.values = new EnumMap<>(values);
  }

  /** Returns 6 model calls, 3 tool calls, 60 seconds, 256 KiB, 64 KiB and no token budget. */
  public static Limits defaults() {
    return DEFAULTS;
  }

  /** Returns how often the transport may be called. */
  public int maxModelCalls() {
    return (int) get(Kind.MODEL_CALLS);
  }

  /** Returns how many tool calls there may be in all. */
  public int maxToolCalls() {
    return (int) get(Kind.TOOL_CALLS);
  }

  /** Returns the time allowed from building the adapter. */
  public Duration timeout() {
    return Duration.ofNanos(get(Kind.TIMEOUT));
  }

  /** Returns the size allowed for each request, each reply and the retained context. */
  public int maxJsonBytes() {
    return (int) get(Kind.JSON_BYTES);
  }

  /** Returns the size allowed for each new tool result. */
  public int maxToolResultBytes() {
    return (int) get(Kind.RESULT_BYTES);
  }

  /** Returns the prompt and output tokens after which no more tools run. */
  public long maxTotalTokens() {
    return get(Kind.TOKENS);
  }

  public Limits withMaxModelCalls(int calls) {
    return with(Kind.MODEL_CALLS, calls);
  }

  /** This is the one limit that may exceed its default, up to 5. */
  public Limits withMaxToolCalls(int calls) {
    return with(Kind.TOOL_CALLS, calls);
  }

  public Limits withTimeout(Duration time) {
    long nanos = TimeUnit.NANOSECONDS.convert(time);
    if (nanos < Kind.TIMEOUT.min || nanos > Kind.TIMEOUT.max) {
      throw new IllegalArgumentException(
          "timeout must be above zero and at most "
              + TimeUnit.NANOSECONDS.toSeconds(Kind.TIMEOUT.max)
              + " seconds, but is "
              + time);
    }
    return with(Kind.TIMEOUT, nanos);
  }

  public Limits withMaxJsonBytes(int bytes) {
    return with(Kind.JSON_BYTES, bytes);
  }

  public Limits withMaxToolResultBytes(int bytes) {
    return with(Kind.RESULT_BYTES, bytes);
  }

  public Limits withMaxTotalTokens(long tokens) {
    return with(Kind.TOKENS, tokens);
  }

  private long get(Kind kind) {
    return requireNonNull(values.get(kind));
  }

  private Limits with(Kind kind, long value) {
    if (value < kind.min || value > kind.max) {
      throw new IllegalArgumentException(
          kind.label + " must be from " + kind.min + " to " + kind.max + ", but is " + value);
    }
    Limits copy = new Limits(values);
    copy.values.put(kind, value);
    return copy;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Limits limits && values.equals(limits.values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(limit ->
            limit.getKey().label
                + "="
                + (limit.getKey() == Kind.TIMEOUT ? timeout() : limit.getValue()))
        .collect(Collectors.joining(", ", "Limits[", "]"));
  }
}
