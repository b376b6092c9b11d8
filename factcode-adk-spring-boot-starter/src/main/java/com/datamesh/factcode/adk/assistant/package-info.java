/**
 * Conversations that are stored in the host's own database. Start with {@link
 * com.datamesh.factcode.adk.assistant.FactCodeAssistant}.
 */
@NullMarked
package com.datamesh.factcode.adk.assistant;

import org.jspecify.annotations.NullMarked;
