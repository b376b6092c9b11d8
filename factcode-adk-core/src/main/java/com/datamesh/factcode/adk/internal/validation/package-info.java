/** Checks that either pass or throw. They change no state and end no invocation. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.validation;

import org.jspecify.annotations.NullMarked;
