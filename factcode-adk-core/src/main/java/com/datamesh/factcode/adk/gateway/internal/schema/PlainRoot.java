package com.datamesh.factcode.adk.gateway.internal.schema;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.JsonWriter;
import com.datamesh.factcode.adk.internal.schema.SchemaDocument;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the root of a tool's schema as a plain object, because providers refuse references and
 * combinators there. The root gets the properties of all its branches, and a choice between
 * branches is described in words. Each definition of a property is written once.
 */
final class PlainRoot {
  private static final List<String> NOT_AT_THE_ROOT =
      List.of("$ref", "allOf", "anyOf", "oneOf", "not", "enum", "const");

  /** The definitions of one property: those that always apply, and those within a choice. */
  private record Definitions(Set<Object> always, Set<Object> inChoices) {
    Definitions() {
      this(new LinkedHashSet<>(), new LinkedHashSet<>());
    }

    Object toSchema() {
      Set<Object> alternatives = new LinkedHashSet<>();
      if (!always.isEmpty()) {
        alternatives.add(combine("allOf", always));
      }
      alternatives.addAll(inChoices);
      return combine("anyOf", alternatives);
    }

    private static Object combine(String keyword, Set<Object> schemas) {
      return schemas.size() == 1
          ? schemas.iterator().next()
          : Map.of(keyword, List.copyOf(schemas));
    }
  }

  private final SchemaDocument document;
  private final Map<String, Definitions> properties = new LinkedHashMap<>();
  private final Set<String> sentences = new LinkedHashSet<>();
  private final Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>(4));
  private final List<Map<String, Object>> branches = new ArrayList<>();

  /** The schema of the values of a root that is a map. */
  private @Nullable Object otherMembers;

  private PlainRoot(SchemaDocument document) {
    this.document = document;
  }

  static Map<String, Object> of(Map<String, Object> schema, SchemaDocument document) {
    return new PlainRoot(document).flatten(schema);
  }

  private Map<String, Object> flatten(Map<String, Object> schema) {
    collect(schema, false);
    for (int i = 0; i < branches.size(); i++) { // A branch can add more branches.
      collect(branches.get(i), true);
    }
    Map<String, Object> flatProperties = new LinkedHashMap<>();
    properties.forEach((name, definitions) -> flatProperties.put(name, definitions.toSchema()));

    Map<String, Object> root = new LinkedHashMap<>(schema);
    NOT_AT_THE_ROOT.forEach(root::remove);
    root.put("type", "object");
    root.put("properties", flatProperties);
    if (otherMembers != null) {
      root.putIfAbsent("additionalProperties", otherMembers);
    }
    Set<Object> required = document.requiredBy(schema);
    if (!required.isEmpty()) {
      root.put("required", new ArrayList<>(required));
    }
    if (!sentences.isEmpty()) {
      root.put("description", String.join(" ", sentences));
    }
    return root;
  }

  /** Takes the properties of a schema and of its parts, and queues the branches of its choices. */
  private void collect(Map<String, Object> schema, boolean inChoice) {
    if (!visited.add(schema)) {
      return;
    }
    objectOrEmpty(schema.get("properties"))
        .forEach((name, property) -> {
          Definitions definitions = properties.computeIfAbsent(name, _ -> new Definitions());
          (inChoice ? definitions.inChoices() : definitions.always())
              .add(requireNonNullElse(property, Map.of()));
        });
    if (!inChoice && schema.get("description") instanceof String words) {
      sentences.add(words);
    }
    if (!inChoice && schema.get("additionalProperties") instanceof Map<?, ?> values) {
      otherMembers = values;
    }
    document.partsOf(schema).forEach(part -> collect(part, inChoice));
    for (String keyword : SchemaDocument.CHOICES) {
      List<Map<String, Object>> choice = SchemaDocument.branchesOf(schema, keyword);
      branches.addAll(choice);
      if (!inChoice && choice.size() > 1) {
        describe(choice);
      }
    }
  }

  /** No words are needed if one branch is content with the members that all branches require. */
  private void describe(List<Map<String, Object>> choice) {
    List<Set<Object>> sets = choice.stream().map(document::requiredBy).distinct().toList();
    if (!sets.contains(document.requiredByAll(choice))) {
      sentences.add("Give the arguments of one of these sets: " + JsonWriter.writeDocument(sets));
    }
  }
}
