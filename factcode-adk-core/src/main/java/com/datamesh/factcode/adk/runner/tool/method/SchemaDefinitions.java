package com.datamesh.factcode.adk.runner.tool.method;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.json.Members;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The {@code $defs} of one tool's schema. Only a type that contains itself gets a definition. */
final class SchemaDefinitions {
  private final Set<Object> enclosingKeys = new HashSet<>();
  private final Map<Object, String> namesByKey = new HashMap<>();
  private final Map<Object, Map<String, Object>> schemasByKey = new HashMap<>();
  private final Map<String, Object> definitions = new TreeMap<>();

  /** Returns the schema that {@code describer} makes for {@code key}, or a reference to it. */
  Map<String, Object> getSchema(
      Object key, Class<?> type, Supplier<Map<String, Object>> describer) {
    if (!schemasByKey.containsKey(key)) {
      if (!enclosingKeys.add(key)) {
        return createReference(namesByKey.computeIfAbsent(key, _ -> createName(type)));
      }
      schemasByKey.put(key, describer.get());
      enclosingKeys.remove(key);
    }
    Map<String, Object> schema = requireNonNull(schemasByKey.get(key));
    String name = namesByKey.get(key);
    if (name == null) {
      return schema;
    }
    definitions.put(name, schema);
    return createReference(name);
  }

  /** Returns the schema of a tool's arguments, with the definitions that it refers to. */
  Map<String, Object> addTo(Map<String, Object> root) {
    return definitions.isEmpty() ? root : Members.with(root, "$defs", definitions);
  }

  private String createName(Class<?> type) {
    String name = type.getSimpleName().replaceAll("\\W", "_");
    return namesByKey.containsValue(name) ? name + "_" + namesByKey.size() : name;
  }

  private static Map<String, Object> createReference(String name) {
    return Map.of("$ref", "#/$defs/" + name);
  }
}
