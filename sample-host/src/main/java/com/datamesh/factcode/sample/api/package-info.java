/** The JSON API: its requests, its replies and its failures. */
@NullMarked
package com.datamesh.factcode.sample.api;

import org.jspecify.annotations.NullMarked;
