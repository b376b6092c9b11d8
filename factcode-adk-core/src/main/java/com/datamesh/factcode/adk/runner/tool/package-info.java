/** How a {@code Toolbox} checks and calls its tools. Not API. Start at {@code RegisteredTool}. */
@NullMarked
package com.datamesh.factcode.adk.runner.tool;

import org.jspecify.annotations.NullMarked;
