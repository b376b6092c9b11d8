/** The plant's tools, and the executor that guards them. */
@NullMarked
package com.datamesh.factcode.sample.tools;

import org.jspecify.annotations.NullMarked;
