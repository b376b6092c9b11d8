package com.datamesh.factcode.adk.assistant;

/**
 * Identifies a turn, and is the fencing token of its lease. A conversation that is deleted and
 * created again has another key.
 */
record TurnId(long conversationKey, int turnNumber) {}
