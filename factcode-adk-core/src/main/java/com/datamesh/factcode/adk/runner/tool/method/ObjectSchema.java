package com.datamesh.factcode.adk.runner.tool.method;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.Members;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Builds the JSON Schema of an object that has only the listed properties. */
final class ObjectSchema {
  private final Map<String, Object> properties = new LinkedHashMap<>();
  private final List<String> required = new ArrayList<>();

  void addProperty(String name, Map<String, Object> schema, boolean isRequired) {
    checkArgument(properties.put(name, schema) == null, "The name %s is used twice.", name);
    if (isRequired) {
      required.add(name);
    }
  }

  Map<String, Object> toJson() {
    return Members.nonNull(
        "type",
        "object",
        "properties",
        properties,
        "required",
        required.isEmpty() ? null : required,
        "additionalProperties",
        false);
  }
}
