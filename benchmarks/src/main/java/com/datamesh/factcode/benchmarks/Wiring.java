package com.datamesh.factcode.benchmarks;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.gateway.HttpTransport;
import com.datamesh.factcode.adk.gateway.Withholding;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** The ways to run an invocation that are compared. */
enum Wiring {
  /** Stock ADK on LangChain4j's OpenAI client. */
  PEER,
  /** {@link FactCodeRunner} on Chat Completions. */
  RUNNER,
  RESPONSES,
  ANTHROPIC,
  /** The runner with one plugin that does nothing, so that all of ADK's callbacks run. */
  PLUGIN,
  /** The README's wiring: the starter with meters, trimming and withholding. */
  STARTER;

  /** Returns what prepares an input, once, for being run many times. */
  Function<Workload.Input, Supplier<String>> on(URI gateway) {
    if (this == PEER) {
      return Peer.on(gateway);
    }
    HttpTransport transport =
        switch (this) {
          case RESPONSES -> HttpTransport.openAiResponses(gateway);
          case ANTHROPIC -> HttpTransport.anthropic(gateway);
          default -> HttpTransport.openAi(gateway);
        };
    Function<Context, FactCodeLlm> adapter = adapterOn(transport.withApiKey("none"));
    return input -> {
      FactCodeRunner runner = input.runner(this == PLUGIN ? List.of(() -> "idle") : List.of());
      return () -> {
        try (FactCodeLlm llm = adapter.apply(input.context())) {
          return runner.run(llm).text();
        }
      };
    };
  }

  private Function<Context, FactCodeLlm> adapterOn(HttpTransport transport) {
    if (this != STARTER) {
      return context -> FactCodeLlm.builder(Workload.MODEL, context, transport).build();
    }
    FactCodeLlmFactory factory = starter(transport);
    // With this size L is sent whole, as by the other wirings.
    return context -> factory.create(Workload.MODEL, context.trimmedTo(Context.MAX_BYTES));
  }

  static FactCodeLlmFactory starter(HttpTransport transport) {
    MeterRegistry meters = new SimpleMeterRegistry();
    ObservationRegistry observations = ObservationRegistry.create();
    observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
    AnnotationConfigApplicationContext host = new AnnotationConfigApplicationContext();
    host.registerBean(MeterRegistry.class, () -> meters);
    host.registerBean(ObservationRegistry.class, () -> observations);
    host.registerBean(CompletionTransport.class, () -> Withholding.around(transport));
    host.register(FactCodeAdkAutoConfiguration.class);
    host.refresh();
    return host.getBean(FactCodeLlmFactory.class);
  }
}
