/**
 * The life of one invocation. Not API. {@code ModelCalls} has the steps of a model call, {@code
 * ToolCalls} has the steps of a tool call, and {@code Invocation} has the lock and the ending.
 */
@NullMarked
package com.datamesh.factcode.adk.internal.invocation;

import org.jspecify.annotations.NullMarked;
