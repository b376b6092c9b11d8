package com.datamesh.factcode.adk.assistant;

/** The pair by which a host identifies a conversation. */
record ConversationName(String owner, String conversationId) {}
