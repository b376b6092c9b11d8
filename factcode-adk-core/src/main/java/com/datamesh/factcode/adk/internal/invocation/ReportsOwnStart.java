package com.datamesh.factcode.adk.internal.invocation;

/** Marks an ADK tool that runs through {@link ToolCalls#run}, so its start is always recorded. */
public interface ReportsOwnStart {}
