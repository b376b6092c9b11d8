/** Calls the tools of an MCP server, for ADK's tools and Spring AI's callbacks alike. Not API. */
@NullMarked
package com.datamesh.factcode.adk.runner.tool.mcp;

import org.jspecify.annotations.NullMarked;
