/** A facility assistant that shows how to host FactCode ADK. Start at {@code chat.Assistant}. */
@NullMarked
package com.datamesh.factcode.sample;

import org.jspecify.annotations.NullMarked;
