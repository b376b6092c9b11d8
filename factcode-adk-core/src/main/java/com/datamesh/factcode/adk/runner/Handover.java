package com.datamesh.factcode.adk.runner;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.google.adk.agents.LlmAgent;
import com.google.adk.models.BaseLlm;
import com.google.adk.models.BaseLlmConnection;
import com.google.adk.models.LlmRequest;
import com.google.adk.models.LlmResponse;
import com.google.adk.tools.BaseTool;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the history away from ADK's tracing, which writes the whole request as JSON on each model
 * call, even when no tracer is installed. After the plugins have seen the request, this class takes
 * the contents out of it. ADK then traces an empty request, and the adapter gets the real one.
 */
final class Handover extends BaseLlm {

  private final FactCodeLlm llm;
  private volatile @Nullable Taken taken;

  private record Taken(LlmRequest request, LlmRequest.Builder from) {}

  Handover(FactCodeLlm llm) {
    super(llm.model());
    this.llm = llm;
  }

  /** Returns ADK's own agent, for a run with plugins. ADK calls the plugins before the callback. */
  static LlmAgent agent(FactCodeLlm llm, List<BaseTool> tools) {
    Handover handover = new Handover(llm);
    return handover
        .agentBuilder()
        .tools(tools)
        .beforeModelCallback((_, request) -> {
          handover.take(request);
          return Maybe.empty();
        })
        .build();
  }

  /** Starts an agent on this model, with no instruction and no other agent to transfer to. */
  LlmAgent.Builder agentBuilder() {
    return LlmAgent.builder()
        .name("factcode")
        .description("")
        .model(this)
        .disallowTransferToParent(true)
        .disallowTransferToPeers(true);
  }

  /** Keeps the real request, and empties the one that ADK goes on with. */
  void take(LlmRequest.Builder request) {
    taken = new Taken(request.build(), request);
    request.contents(List.of());
  }

  @Override
  public Flowable<LlmResponse> generateContent(LlmRequest emptied, boolean stream) {
    Taken real = requireNonNull(taken);
    real.from().contents(real.request().contents()); // ADK gives this builder to error callbacks.
    return llm.generateContent(real.request(), stream);
  }

  @Override
  public BaseLlmConnection connect(LlmRequest request) {
    return llm.connect(request);
  }
}
