/** What a toolbox and the starter get from an invocation, beyond the public API. Not API. */
@NullMarked
package com.datamesh.factcode.adk.internal.tool;

import org.jspecify.annotations.NullMarked;
