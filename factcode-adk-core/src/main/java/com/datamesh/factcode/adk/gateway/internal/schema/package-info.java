/** Reads a tool's JSON Schema, to declare it to a provider and to correct a model's arguments. */
@NullMarked
package com.datamesh.factcode.adk.gateway.internal.schema;

import org.jspecify.annotations.NullMarked;
