/**
 * The optional transports for real gateways. They reach an invocation only through its public
 * signal, so a host's own transport can do all that they do.
 */
@NullMarked
package com.datamesh.factcode.adk.gateway;

import org.jspecify.annotations.NullMarked;
