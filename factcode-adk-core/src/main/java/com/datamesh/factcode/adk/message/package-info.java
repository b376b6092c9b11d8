/**
 * The FactCode conversation and its JSON. Every type here is immutable and safe to share between
 * threads, and no {@code toString()} shows a message's content.
 */
@NullMarked
package com.datamesh.factcode.adk.message;

import org.jspecify.annotations.NullMarked;
