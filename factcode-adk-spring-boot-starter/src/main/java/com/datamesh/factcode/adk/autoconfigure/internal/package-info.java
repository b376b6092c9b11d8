/** Connects tools to the application's beans, mapper, validator and exceptions. Not API. */
@NullMarked
package com.datamesh.factcode.adk.autoconfigure.internal;

import org.jspecify.annotations.NullMarked;
