/** The one path to a Java method: its schema, its arguments and its call. Not API. */
@NullMarked
package com.datamesh.factcode.adk.runner.tool.method;

import org.jspecify.annotations.NullMarked;
