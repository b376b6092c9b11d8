/** Reads a call's arguments against its tool's JSON Schema. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.schema;

import org.jspecify.annotations.NullMarked;
