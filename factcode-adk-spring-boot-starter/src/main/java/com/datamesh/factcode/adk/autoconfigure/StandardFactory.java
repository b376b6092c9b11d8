package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.util.function.SingletonSupplier;

/** The starter's factory: it applies the properties, and adds the meters, listeners and context. */
final class StandardFactory extends FactCodeLlmFactory {

  private final CompletionTransport transport;
  private final FactCodeAdkProperties properties;
  private final OpenInvocations openInvocations;
  private final ObservationRegistry observations;
  private final @Nullable UsageMeters meters;
  private final ToolEnvironment toolEnvironment;

  /** Looked up on first use, so that a listener bean may itself depend on a factory. */
  private final Supplier<List<InvocationListener>> listeners;

  StandardFactory(
      CompletionTransport transport,
      FactCodeAdkProperties properties,
      OpenInvocations openInvocations,
      ObservationRegistry observations,
      @Nullable UsageMeters meters,
      ObjectProvider<InvocationListener> listeners,
      ToolEnvironment toolEnvironment) {
    this.toolEnvironment = toolEnvironment;
    this.listeners = SingletonSupplier.of(() -> listeners.orderedStream().toList());
    this.transport = transport;
    this.properties = properties;
    this.openInvocations = openInvocations;
    this.observations = observations;
    this.meters = meters;
  }

  @Override
  public Limits limits() {
    return properties.lower(Limits.defaults());
  }

  @Override
  public FactCodeLlm create(Model model, Context context, Limits limits) {
    return create(model, context, limits, transport);
  }

  @Override
  public FactCodeLlm create(
      Model model, Context context, Limits limits, CompletionTransport transport) {
    List<InvocationListener> beans = listeners.get();
    InvocationObserver observer = new InvocationObserver(observations, meters, model);
    FactCodeLlm.Builder builder =
        FactCodeLlm.builder(model, context, observer.around(transport))
            .limits(properties.lower(limits))
            .toolEnvironment(toolEnvironment)
            .traceHeaders(observer::getTraceHeaders)
            .toolDecorator(observer::aroundTool);
    FactCodeLlm llm = observer.start(() -> builder.taskDecorator(CallerContext.capture()).build());
    llm.addListener(observer);
    beans.forEach(llm::addListener);
    openInvocations.track(llm);
    return llm;
  }
}
