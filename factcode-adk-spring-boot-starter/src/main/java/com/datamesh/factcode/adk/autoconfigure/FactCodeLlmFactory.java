package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;

/**
 * Creates one {@link FactCodeLlm} for each invocation, on the host's transport and within the
 * operator's limits. Thread-safe: inject it once and keep it.
 *
 * <p>With the starter's factory, the transport and every tool run with the security context, the
 * MDC, the locale and the trace of the thread that called {@code create}. Every {@link
 * InvocationListener} bean is added to every invocation.
 *
 * <p>If the host defines a bean of this type, the starter registers no factory of its own.
 */
public abstract class FactCodeLlmFactory {

  protected FactCodeLlmFactory() {}

  /** Returns the default limits, as lowered by {@code factcode.adk.*}. */
  public abstract Limits limits();

  /** Creates an adapter with {@link #limits()}. */
  public FactCodeLlm create(Model model, Context context) {
    return create(model, context, limits());
  }

  /**
   * Creates an adapter and starts its deadline. Dispose of the adapter in {@code finally}.
   *
   * @param limits the limits that the code asks for. A property that is set lowers its limit.
   * @throws FactCodeException if the context is invalid, too large or holds media
   */
  public abstract FactCodeLlm create(Model model, Context context, Limits limits);

  /**
   * As {@link #create(Model, Context, Limits)}, with a transport for this invocation only, such as
   * a transport that has the user's own token.
   */
  public abstract FactCodeLlm create(
      Model model, Context context, Limits limits, CompletionTransport transport);
}
