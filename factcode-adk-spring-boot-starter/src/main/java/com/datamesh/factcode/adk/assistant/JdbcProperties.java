package com.datamesh.factcode.adk.assistant;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The settings of the assistant's tables.
 *
 * @param initializeSchema When to create the assistant's tables if they are missing.
 */
@ConfigurationProperties("factcode.adk.jdbc")
record JdbcProperties(@DefaultValue("embedded") InitializeSchema initializeSchema) {

  enum InitializeSchema {
    /** Only in an in-memory H2 database. */
    EMBEDDED,
    ALWAYS,
    NEVER
  }
}
