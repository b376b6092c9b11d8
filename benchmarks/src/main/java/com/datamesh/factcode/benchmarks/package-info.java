/** Whole invocations over HTTP, against stock ADK. Start at {@code Benchmarks}. */
@NullMarked
package com.datamesh.factcode.benchmarks;

import org.jspecify.annotations.NullMarked;
