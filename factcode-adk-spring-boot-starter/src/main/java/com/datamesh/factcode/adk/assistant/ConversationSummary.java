package com.datamesh.factcode.adk.assistant;

import java.time.Instant;

/**
 * One entry in a list of conversations.
 *
 * @param firstMessageText the whole text of the first user message, from which to make a title
 * @param updatedAt when the newest turn started
 */
public record ConversationSummary(
    String conversationId, String firstMessageText, Instant updatedAt) {}
