package com.datamesh.factcode.adk.docs;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** The recipe for a fallback model. */
class FallbackRecipeTest {

  private static final Model PRIMARY = new Model("acme", "large");
  private static final Model FALLBACK = new Model("other", "small");
  private static final ToolCall ORDER = ToolCall.of("a", "order", Map.of());
  private static final Context QUESTION =
      Context.builder()
          .tools(List.of(ToolDefinition.of("order", "Orders a part", Map.of())))
          .message(UserMessage.of("Order it"))
          .build();

  private final ScriptedTransport transport = new ScriptedTransport();
  private final MeterRegistry meters = new SimpleMeterRegistry();
  private final List<Message> history = new ArrayList<>();
  private final AtomicInteger orders = new AtomicInteger();
  private final FactCodeRunner runner =
      new FactCodeRunner((call, signal) -> completedFuture(Map.of("id", orders.incrementAndGet())));
  private FactCodeLlmFactory factory;

  private static final Set<TransportFailure> OUTAGES =
      EnumSet.of(
          TransportFailure.UNAVAILABLE,
          TransportFailure.RATE_LIMITED,
          TransportFailure.QUOTA_EXCEEDED);

  InvocationResult answer(Context context) {
    Limits limits = factory.limits().withTimeout(factory.limits().timeout().dividedBy(2));
    InvocationResult first = run(PRIMARY, context, limits);
    boolean outage = first.transportFailure().filter(OUTAGES::contains).isPresent();
    boolean timedOut = first.error().filter(ErrorCode.DEADLINE_EXCEEDED::equals).isPresent();
    if (!outage && !timedOut) {
      return first;
    }
    // Once the first model has called a tool, the second model may only answer.
    Limits rest = first.toolCalls() == 0 ? limits : limits.withMaxToolCalls(0);
    return run(FALLBACK, context.plus(first.messages()), rest);
  }

  InvocationResult run(Model model, Context context, Limits limits) {
    try (FactCodeLlm llm =
        factory.create(model, context.trimmedTo(limits.maxJsonBytes() / 2), limits)) {
      return store(runner.run(llm));
    }
  }

  private InvocationResult store(InvocationResult result) {
    history.addAll(result.messages());
    return result;
  }

  private InvocationResult answerWithin(String timeout) {
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
    AtomicReference<InvocationResult> result = new AtomicReference<>();
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withPropertyValues("factcode.adk.timeout=" + timeout)
        .withBean(ScriptedTransport.class, () -> transport)
        .withBean(ObservationRegistry.class, () -> observations)
        .run(host -> {
          factory = host.getBean(FactCodeLlmFactory.class);
          result.set(answer(QUESTION));
        });
    transport.assertUsedUp();
    return result.get();
  }

  private String errorTagOf(Model model) {
    var timer =
        meters.get("factcode.adk.invocation").tag("gen_ai.request.model", model.id()).timer();
    return timer.getId().getTag("error.type");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNAVAILABLE", "RATE_LIMITED", "QUOTA_EXCEEDED"})
  void fallbackDoesTheWorkAndTheMetersNameIt(TransportFailure kind) {
    transport.thenFail(new TransportException(kind, "down")).thenCalls(ORDER).thenText("Ordered.");

    assertThat(answerWithin("60s").text()).isEqualTo("Ordered.");
    assertThat(orders).hasValue(1);
    assertThat(errorTagOf(PRIMARY)).isEqualTo("TRANSPORT_FAILED");
    assertThat(errorTagOf(FALLBACK)).isEqualTo("none");
  }

  @Test
  void primaryThatHangsIsCancelledAndTheFallbackAnswers() {
    transport.thenHang().thenText("Here I am.");

    assertThat(answerWithin("6s").text()).isEqualTo("Here I am.");
    assertThat(transport.requests().get(0).signal().isCancelled()).isTrue();
    assertThat(errorTagOf(PRIMARY)).isEqualTo("DEADLINE_EXCEEDED");
  }

  @Test
  void fallbackAnswersFromWhatThePrimarysToolsDid() {
    transport
        .thenCalls(ORDER)
        .thenFail(new TransportException(TransportFailure.UNAVAILABLE, "down"))
        .thenText("Order 1.");

    assertThat(answerWithin("60s").text()).isEqualTo("Order 1.");
    assertThat(transport.requests().get(2).context().messages())
        .last()
        .extracting(Message::text)
        .isEqualTo("{\"id\":1}");
    assertThat(history).hasSize(3);
  }

  @Test
  void fallbackCannotRepeatAToolsEffect() {
    transport
        .thenCalls(ORDER)
        .thenFail(new TransportException(TransportFailure.UNAVAILABLE, "down"))
        .thenCalls(ORDER);

    assertThat(answerWithin("60s").error()).hasValue(ErrorCode.TOOL_CALL_LIMIT);
    assertThat(orders).hasValue(1);
  }

  @Test
  void filteredQuestionIsNotSentToAnotherModel() {
    transport.thenFail(new TransportException(TransportFailure.CONTENT_FILTERED, "no"));

    assertThat(answerWithin("60s").transportFailure()).hasValue(TransportFailure.CONTENT_FILTERED);
    assertThat(transport.requests()).hasSize(1);
  }
}
