/** Upgrades the databases of the sample's earlier releases. A new host does not need this. */
@NullMarked
package com.datamesh.factcode.sample.migration;

import org.jspecify.annotations.NullMarked;
