/** The adapter's log lines and shared error messages. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
