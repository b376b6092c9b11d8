package com.datamesh.factcode.adk.autoconfigure;

import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Shows a missing transport or a bad property as a cause and a remedy, not as a stack trace. */
final class InvalidSetupFailureAnalyzer extends AbstractFailureAnalyzer<InvalidSetupException> {

  @Override
  protected FailureAnalysis analyze(Throwable rootFailure, InvalidSetupException cause) {
    return new FailureAnalysis(cause.problem, cause.remedy, cause);
  }
}
