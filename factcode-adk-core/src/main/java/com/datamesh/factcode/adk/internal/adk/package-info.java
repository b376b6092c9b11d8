/** The plugin and the tools that the adapter gives to ADK's Runner. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.adk;

import org.jspecify.annotations.NullMarked;
