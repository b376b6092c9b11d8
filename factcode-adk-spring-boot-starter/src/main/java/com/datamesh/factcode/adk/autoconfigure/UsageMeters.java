package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.Outcome;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.Usage;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import org.jspecify.annotations.Nullable;

/** Counts tokens, calls, withheld messages and open invocations. An observation cannot do that. */
final class UsageMeters {

  private static final String TOKEN_TYPE = "gen_ai.token.type";

  private final @Nullable MeterRegistry registry;

  UsageMeters(@Nullable MeterRegistry registry, OpenInvocations open) {
    this.registry = registry;
    if (registry != null) {
      Gauge.builder("factcode.adk.invocations.open", open, OpenInvocations::count)
          .register(registry);
    }
  }

  void countTokens(Model model, String agentName, Usage usage) {
    if (registry == null) {
      return;
    }
    Tags tags = tagsOf(model, agentName);
    count(registry, tags.and(TOKEN_TYPE, "input"), usage.input());
    count(registry, tags.and(TOKEN_TYPE, "output"), usage.output());
    count(registry, tags.and(TOKEN_TYPE, "cache_read"), usage.cacheRead());
    count(registry, tags.and(TOKEN_TYPE, "cache_write"), usage.cacheWrite());
  }

  void recordEnd(Model model, String agentName, Outcome outcome) {
    if (registry == null) {
      return;
    }
    Tags tags = tagsOf(model, agentName);
    registry.summary("factcode.adk.invocation.model.calls", tags).record(outcome.modelCalls());
    registry.summary("factcode.adk.invocation.tool.calls", tags).record(outcome.toolCalls());
    registry.counter("factcode.adk.messages.withheld", tags).increment(outcome.withheldMessages());
  }

  private static Tags tagsOf(Model model, String agentName) {
    return Tags.of(
            ObservedOperation.PROVIDER, model.provider(), ObservedOperation.MODEL, model.id())
        .and(ObservedOperation.AGENT, agentName);
  }

  private static void count(MeterRegistry registry, Tags tags, long tokens) {
    registry.counter("factcode.adk.token.usage", tags).increment((double) tokens);
  }
}
