/** Posts a request to a gateway, and says what kind of failure a response is. */
@NullMarked
package com.datamesh.factcode.adk.gateway.internal.http;

import org.jspecify.annotations.NullMarked;
