package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;

/** A tool call and its result, which may be an error such as {@code DENIED} or {@code NOT_RUN}. */
public record CompletedCall(ToolCall call, ToolResultMessage result) {}
