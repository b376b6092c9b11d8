/** Help for hosts' tests. It needs no test library. */
@NullMarked
package com.datamesh.factcode.adk.testing;

import org.jspecify.annotations.NullMarked;
