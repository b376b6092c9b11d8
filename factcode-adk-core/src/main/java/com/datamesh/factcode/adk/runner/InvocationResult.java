package com.datamesh.factcode.adk.runner;

import com.datamesh.factcode.adk.Outcome;

/** The {@link Outcome} of a run under {@link FactCodeRunner}, whether it succeeded or failed. */
public final class InvocationResult extends Outcome {

  InvocationResult(Outcome outcome) {
    super(outcome);
  }
}
