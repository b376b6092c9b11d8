/** Adapts ADK's tools. Not API. */
@NullMarked
package com.datamesh.factcode.adk.runner.tool.adk;

import org.jspecify.annotations.NullMarked;
