/** Converts messages into the contents that ADK may see, and compares contents. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.projection;

import org.jspecify.annotations.NullMarked;
