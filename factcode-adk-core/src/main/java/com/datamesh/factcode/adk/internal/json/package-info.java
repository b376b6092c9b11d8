/** Reads, writes, measures and freezes JSON. It knows nothing about conversations. */
@NullMarked
package com.datamesh.factcode.adk.internal.json;

import org.jspecify.annotations.NullMarked;
