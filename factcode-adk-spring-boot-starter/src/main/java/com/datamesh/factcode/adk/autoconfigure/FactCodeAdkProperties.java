package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.Limits;
import com.google.common.collect.ImmutableMap;
import jakarta.validation.constraints.Positive;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.hibernate.validator.constraints.Range;
import org.hibernate.validator.constraints.time.DurationMax;
import org.hibernate.validator.constraints.time.DurationMin;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.util.unit.DataSize;
import org.springframework.validation.annotation.Validated;

/**
 * The operator's ceilings. A property can only lower a limit, and a property that is not set lowers
 * nothing. {@link PropertyCheck} finds the mistakes that Boot's binder would not report.
 *
 * @param enabled Whether to register the FactCodeLlmFactory.
 * @param maxModelCalls Most model calls in one invocation. It can only lower the default of 6.
 * @param maxToolCalls Most tool calls in one invocation. It can only lower the default of 3, and
 *     while it is not set, code may ask for up to 5.
 * @param timeout Most time for one invocation. It can only lower the default of 60s. A bare number
 *     means seconds.
 * @param maxJsonSize Largest request, reply and retained context. It can only lower the default of
 *     256KB.
 * @param maxToolResultSize Largest tool result. It can only lower the default of 64KB.
 * @param maxTotalTokens Prompt and output tokens after which an invocation runs no more tools.
 *     Unlimited by default.
 */
@Validated
@ConfigurationProperties(FactCodeAdkProperties.PREFIX)
record FactCodeAdkProperties(
    @DefaultValue("true") boolean enabled,
    @Range(min = 1, max = 6, message = MODEL_CALLS_RULE + ONLY_LOWER)
        @Nullable Integer maxModelCalls,
    @Range(min = 0, max = 3, message = TOOL_CALLS_RULE + ONLY_LOWER) @Nullable Integer maxToolCalls,
    @DurationMin(nanos = 1, message = TIMEOUT_RULE)
        @DurationMax(seconds = 60, message = TIMEOUT_RULE + ONLY_LOWER)
        @DurationUnit(ChronoUnit.SECONDS)
        @Nullable Duration timeout,
    @DataSizeRange(maxKilobytes = 256, message = JSON_SIZE_RULE + ONLY_LOWER)
        @Nullable DataSize maxJsonSize,
    @DataSizeRange(maxKilobytes = 64, message = RESULT_SIZE_RULE + ONLY_LOWER)
        @Nullable DataSize maxToolResultSize,
    @Positive(message = TOKENS_RULE) @Nullable Long maxTotalTokens) {

  static final String PREFIX = "factcode.adk";

  private static final String ENABLED_RULE = "factcode.adk.enabled must be true or false";
  private static final String MODEL_CALLS_RULE = "factcode.adk.max-model-calls must be from 1 to 6";
  private static final String TOOL_CALLS_RULE = "factcode.adk.max-tool-calls must be from 0 to 3";
  private static final String TIMEOUT_RULE =
      "factcode.adk.timeout must be above 0 and at most 60s, such as 30s or 500ms";
  private static final String JSON_SIZE_RULE =
      "factcode.adk.max-json-size must be from 1B to 256KB, with the unit B or KB";
  private static final String RESULT_SIZE_RULE =
      "factcode.adk.max-tool-result-size must be from 1B to 64KB, with the unit B or KB";
  private static final String TOKENS_RULE = "factcode.adk.max-total-tokens must be 1 or more";
  private static final String SCHEMA_RULE =
      "factcode.adk.jdbc.initialize-schema must be embedded, always or never";
  private static final String ONLY_LOWER = ". A property can only lower a limit.";

  /** For each key, the sentence that tells an operator which values are allowed. */
  static final ImmutableMap<String, String> RULES =
      ImmutableMap.of(
          "enabled", ENABLED_RULE,
          "max-model-calls", MODEL_CALLS_RULE,
          "max-tool-calls", TOOL_CALLS_RULE,
          "timeout", TIMEOUT_RULE,
          "max-json-size", JSON_SIZE_RULE,
          "max-tool-result-size", RESULT_SIZE_RULE,
          "max-total-tokens", TOKENS_RULE,
          "jdbc.initialize-schema", SCHEMA_RULE);

  /** Lowers each limit that is above its property. */
  Limits lower(Limits asked) {
    return asked
        .withMaxModelCalls(atMost(maxModelCalls, asked.maxModelCalls()))
        .withMaxToolCalls(atMost(maxToolCalls, asked.maxToolCalls()))
        .withTimeout(atMost(timeout, asked.timeout()))
        .withMaxJsonBytes(atMostBytes(maxJsonSize, asked.maxJsonBytes()))
        .withMaxToolResultBytes(atMostBytes(maxToolResultSize, asked.maxToolResultBytes()))
        .withMaxTotalTokens(atMost(maxTotalTokens, asked.maxTotalTokens()));
  }

  private static <T extends Comparable<T>> T atMost(@Nullable T ceiling, T asked) {
    return ceiling != null && ceiling.compareTo(asked) < 0 ? ceiling : asked;
  }

  private static int atMostBytes(@Nullable DataSize ceiling, int asked) {
    return Math.toIntExact(atMost(ceiling, DataSize.ofBytes(asked)).toBytes());
  }
}
