package com.datamesh.factcode.adk.internal.schema;

/** A check that JSON Schema cannot express. It is never part of a schema that a model gets. */
@FunctionalInterface
public interface ScalarRule {
  /** The keyword under which a schema holds its rule. */
  String KEYWORD = "x-rule";

  /** Reads a value that has the schema's type. */
  Reading apply(Object value);
}
