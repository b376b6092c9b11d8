package com.datamesh.factcode.adk.autoconfigure.internal;

import com.datamesh.factcode.adk.FactCodeLlm;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The assistant's name and the conversation's id for an invocation's meters and spans. They are
 * passed in a scoped value, so they also pass through a host's wrapper of the factory.
 */
public record InvocationLabels(String agentName, @Nullable String conversationId) {

  /** The labels of an invocation that no assistant has created. */
  public static final InvocationLabels DEFAULT = new InvocationLabels("factcode", null);

  private static final ScopedValue<InvocationLabels> CURRENT = ScopedValue.newInstance();

  public static InvocationLabels getCurrent() {
    return CURRENT.orElse(DEFAULT);
  }

  /** Calls {@code createAdapter} with these labels as the current ones. */
  public FactCodeLlm applyTo(Supplier<FactCodeLlm> createAdapter) {
    return ScopedValue.where(CURRENT, this).call(createAdapter::get);
  }
}
