/** The two ways to use the library: a single question, and stored conversations. */
@NullMarked
package com.datamesh.factcode.sample.chat;

import org.jspecify.annotations.NullMarked;
