package com.datamesh.factcode.adk.runner.tool;

import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;

/** The call that a tool is running, and the link to its invocation. */
public record CallScope(ToolCall call, ToolLink link) {}
