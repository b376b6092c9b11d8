/** Where replies come from: the offline demo model, or a gateway over HTTP. */
@NullMarked
package com.datamesh.factcode.sample.model;

import org.jspecify.annotations.NullMarked;
