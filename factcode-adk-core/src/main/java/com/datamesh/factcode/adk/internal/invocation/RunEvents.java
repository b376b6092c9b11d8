package com.datamesh.factcode.adk.internal.invocation;

import com.google.adk.events.Event;
import com.google.genai.types.Content;

/** Records what the guard and the supervisor see of ADK's run. */
public final class RunEvents {

  private final Invocation invocation;
  private final ToolCalls toolCalls;

  public RunEvents(Invocation invocation, ToolCalls toolCalls) {
    this.invocation = invocation;
    this.toolCalls = toolCalls;
  }

  /** The guard is part of the run, so no tool can start unnoticed. */
  public void guardIsPresent() {
    invocation.update(InvocationState::markGuarded);
  }

  /** ADK has emitted an event. No plugin can change the tool results in it any more. */
  public void emitted(Event event) {
    event.content().ifPresent(this::emitted);
    toolCalls.commitFromEvent(event.functionResponses());
  }

  /** The last content that ADK emits is the answer, as the plugins left it. */
  public void emitted(Content content) {
    invocation.update(state -> state.setLastEmitted(content));
  }

  /** ADK has told the guard that the run is complete. */
  public void completed() {
    // Under a supervisor the invocation stays open until the stream ends, as a plugin can yet fail.
    if (!invocation.isSupervised()) {
      invocation.finish();
    }
  }
}
