/** The threads and the time of an invocation, and calls to host code that may block. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.concurrent;

import org.jspecify.annotations.NullMarked;
