package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.autoconfigure.internal.InvocationLabels;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.Usage;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.micrometer.common.KeyValues;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One timer and one span that follow OpenTelemetry's GenAI conventions. A timer needs the same tags
 * every time, so a tag that does not apply has the value {@code none}. The span leaves such tags
 * out.
 */
final class ObservedOperation {

  static final String CHAT = "chat";
  static final String AGENT = "gen_ai.agent.name";
  static final String PROVIDER = "gen_ai.provider.name";
  static final String MODEL = "gen_ai.request.model";

  private static final String ERROR_TYPE = "error.type";
  private static final String TRANSPORT_FAILURE = "factcode.adk.transport.failure";
  private static final String NONE = "none";
  private static final Pattern STABLE_CODE = Pattern.compile("[A-Z][A-Z_]{0,39}");

  /** The headers of W3C Trace Context and of B3. Baggage may identify a user, so it is not sent. */
  private static final Pattern TRACE_HEADER =
      Pattern.compile("(?i)traceparent|tracestate|b3|x-b3-\\w+");

  private final Observation observation;
  private final Map<String, String> traceHeaders = new ConcurrentHashMap<>(2);

  /**
   * Micrometer can record only text, so numbers and lists are set directly on the span. Without
   * tracing, this span records nothing.
   */
  private Span span = Span.getInvalid();

  ObservedOperation(
      ObservationRegistry registry,
      String meter,
      String operation,
      String subject,
      Model model,
      InvocationLabels labels) {
    Supplier<Observation.Context> context =
        operation.equals(CHAT) ? () -> new ClientContext(traceHeaders) : InternalContext::new;
    observation =
        Observation.createNotStarted(meter, context, registry)
            .contextualName(operation + " " + subject);
    tag(PROVIDER, model.provider())
        .tag(MODEL, model.id())
        .tag(AGENT, labels.agentName())
        .tag("gen_ai.operation.name", operation)
        .tag(ERROR_TYPE, NONE)
        .tag(TRANSPORT_FAILURE, NONE);
    if (labels.conversationId() != null) {
      attribute("gen_ai.conversation.id", labels.conversationId());
    }
  }

  ObservedOperation start(@Nullable ObservedOperation parent) {
    if (parent != null) {
      observation.parentObservation(parent.observation);
    }
    Span outside = Span.current();
    observation.start();
    Span inside = scoped(Span::current);
    // If the current span has not changed, tracing is off, and the span belongs to the host.
    span = inside.getSpanContext().equals(outside.getSpanContext()) ? span : inside;
    return this;
  }

  // Observation.scoped is not used, because it records an exception with the provider's text.
  <T> T scoped(Supplier<T> code) {
    try (Observation.Scope _ = observation.openScope()) {
      return code.get();
    }
  }

  void scoped(Runnable code) {
    try (Observation.Scope _ = observation.openScope()) {
      code.run();
    }
  }

  @CanIgnoreReturnValue
  ObservedOperation tag(String key, String value) {
    observation.lowCardinalityKeyValue(key, value);
    return this;
  }

  @CanIgnoreReturnValue
  ObservedOperation attribute(String key, String value) {
    observation.highCardinalityKeyValue(key, value);
    return this;
  }

  @CanIgnoreReturnValue
  ObservedOperation attribute(String key, long value) {
    span.setAttribute(key, value);
    return span.isRecording() ? this : attribute(key, Long.toString(value));
  }

  Map<String, String> getTraceHeaders() {
    return Collections.unmodifiableMap(traceHeaders);
  }

  void recordUsage(Usage usage) {
    attribute("gen_ai.usage.input_tokens", usage.prompt())
        .attribute("gen_ai.usage.output_tokens", usage.output());
  }

  void recordStopReason(StopReason reason) {
    String key = "gen_ai.response.finish_reasons";
    span.setAttribute(AttributeKey.stringArrayKey(key), List.of(reason.jsonName()));
    if (!span.isRecording()) {
      attribute(key, reason.jsonName());
    }
  }

  /**
   * A tool may give any text as its code. Free text in a tag would leak, and add endless meters.
   */
  void recordToolError(String error) {
    String code = STABLE_CODE.matcher(error).matches() ? error : "_OTHER";
    tag(ERROR_TYPE, code).observation.error(new ToolCallError(code));
  }

  void stop(@Nullable FactCodeException failure) {
    if (failure != null) {
      tag(ERROR_TYPE, failure.code().name())
          .tag(TRANSPORT_FAILURE, failure.transportFailure().map(Enum::name).orElse(NONE));
      observation.error(failure);
    }
    observation.stop();
  }

  /** A span reads getAllKeyValues and a timer does not, so this filter applies only to spans. */
  private static KeyValues withoutNone(KeyValues all) {
    return KeyValues.of(all.stream().filter(each -> !each.getValue().equals(NONE)).toList());
  }

  private static final class InternalContext extends Observation.Context {
    @Override
    public KeyValues getAllKeyValues() {
      return withoutNone(super.getAllKeyValues());
    }
  }

  /** Stands for a tool's error result, whose real exception may hold a secret or may not exist. */
  @SuppressWarnings("serial")
  private static final class ToolCallError extends RuntimeException {
    ToolCallError(String code) {
      super(code, null, false, false);
    }
  }

  /** Gives the span the kind CLIENT, and collects its trace headers for the transport. */
  private static final class ClientContext extends SenderContext<Object> {
    ClientContext(Map<String, String> traceHeaders) {
      super(
          (_, name, value) -> {
            if (TRACE_HEADER.matcher(name).matches()) {
              traceHeaders.put(name, value);
            }
          },
          Kind.CLIENT);
      setCarrier(this);
    }

    @Override
    public KeyValues getAllKeyValues() {
      return withoutNone(super.getAllKeyValues());
    }
  }
}
