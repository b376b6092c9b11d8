/**
 * Maps a conversation to the JSON of each provider API, and a provider's JSON to a reply. Start at
 * {@code Prompt}.
 */
@NullMarked
package com.datamesh.factcode.adk.gateway.internal.api;

import org.jspecify.annotations.NullMarked;
