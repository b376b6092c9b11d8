/** The optional runner, which wires ADK's Runner for one invocation, and the toolbox. */
@NullMarked
package com.datamesh.factcode.adk.runner;

import org.jspecify.annotations.NullMarked;
