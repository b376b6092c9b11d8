package com.datamesh.factcode.adk.gateway.internal.schema;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;
import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.datamesh.factcode.adk.internal.schema.Patterns;
import com.datamesh.factcode.adk.internal.schema.SchemaDocument;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a tool's schema in the form that strict providers demand. The result has a {@link
 * PlainRoot}, every reference in it resolves, and it has only the definitions that are used.
 */
public final class PortableSchema {
  private static final List<String> DEFINITIONS = List.of("$defs", "definitions");

  /** Keywords whose value is a map of names to schemas. */
  private static final Set<String> NAME_SCHEMAS =
      Set.of("properties", "patternProperties", "dependentSchemas", "$defs", "definitions");

  /** Keywords whose value is data, even if it looks like a schema. */
  private static final Set<String> DATA = Set.of("const", "default", "enum", "example", "examples");

  /** The largest bound that JavaScript keeps exact. Providers refuse those of a 64-bit integer. */
  private static final double MAX_BOUND = Math.pow(2, 53);

  private final Map<String, Object> original;
  private final SchemaDocument document;
  private final Map<String, Object> root;

  /** For each reference that has been met, the reference to send. */
  private final Map<String, String> references = new HashMap<>();

  /** The definitions to send, in the order of their first use. */
  private final List<Definition> used = new ArrayList<>();

  private boolean usesAllDefinitions;

  private record Definition(String keyword, String name, Object schema) {}

  private PortableSchema(Map<String, Object> original) {
    this.original = original;
    document = new SchemaDocument(original);
    root = PlainRoot.of(original, document);
    DEFINITIONS.forEach(root::remove);
  }

  public static Map<String, Object> of(Map<String, Object> schema) {
    return new PortableSchema(schema).write();
  }

  private Map<String, Object> write() {
    Map<String, Object> sent = rewriteObject(root);
    for (int i = 0; i < used.size(); i++) { // A definition can use more definitions.
      Definition each = used.get(i);
      objectOrEmpty(sent.computeIfAbsent(each.keyword(), _ -> new LinkedHashMap<>()))
          .put(each.name(), rewrite(each.schema()));
    }
    return sent;
  }

  private @Nullable Object rewrite(@Nullable Object schema) {
    if (schema instanceof List<?> schemas) {
      return schemas.stream().map(this::rewrite).toList();
    }
    return schema instanceof Map<?, ?> ? rewriteObject(objectOrEmpty(schema)) : schema;
  }

  private Map<String, Object> rewriteObject(Map<String, Object> schema) {
    Map<String, Object> copy = new LinkedHashMap<>(schema);
    for (Map.Entry<String, Object> keyword : copy.entrySet()) {
      if (NAME_SCHEMAS.contains(keyword.getKey())) {
        Map<String, @Nullable Object> named = new LinkedHashMap<>();
        objectOrEmpty(keyword.getValue()).forEach((name, each) -> named.put(name, rewrite(each)));
        keyword.setValue(named);
      } else if (!DATA.contains(keyword.getKey())) {
        keyword.setValue(rewrite(keyword.getValue()));
      }
    }
    if (copy.get("$ref") instanceof String reference) {
      if (SchemaDocument.isPointer(reference) && document.resolve(reference) == null) {
        copy.remove("$ref");
      } else {
        copy.put("$ref", references.computeIfAbsent(reference, this::use));
      }
    }
    for (String bound : List.of("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")) {
      if (copy.get(bound) instanceof Number number && Math.abs(number.doubleValue()) > MAX_BOUND) {
        copy.remove(bound);
      }
    }
    rewriteItems(copy);
    removeUnportablePatterns(copy);
    return copy;
  }

  private static void removeUnportablePatterns(Map<String, Object> schema) {
    if (schema.get("pattern") instanceof String regex && !Patterns.isPortable(regex)) {
      schema.remove("pattern");
    }
    if (schema.get("patternProperties") instanceof Map<?, ?> byRegex
        && byRegex.keySet().removeIf(regex -> !Patterns.isPortable(regex.toString()))) {
      schema.remove("additionalProperties"); // It would now also apply to the removed names.
    }
  }

  /** Anthropic refuses {@code items} as a list, and OpenAI an array whose items are no object. */
  private static void rewriteItems(Map<String, Object> schema) {
    if (schema.get("items") instanceof List<?> tuple) {
      schema.put("prefixItems", tuple);
      schema.put("items", requireNonNullElse(schema.remove("additionalItems"), true));
    }
    if (Objects.equals(schema.get("items"), false)) {
      schema.put("maxItems", listOrEmpty(schema.get("prefixItems")).size());
    }
    if (schema.containsKey("items") || JsonTypes.namedBy(schema).contains("array")) {
      schema.put("items", objectOrEmpty(schema.get("items")));
    }
  }

  /** Makes sure that the reference's target is sent, and returns the reference to it. */
  @SuppressWarnings("ReferenceEquality") // The target must be the very same schema.
  private String use(String reference) {
    Object target = document.resolve(reference);
    if (target == null
        || !SchemaDocument.isPointer(reference)) { // Any definition may have this id or anchor.
      if (!usesAllDefinitions) {
        usesAllDefinitions = true;
        DEFINITIONS.forEach(keyword ->
            objectOrEmpty(original.get(keyword))
                .forEach((name, schema) -> used.add(new Definition(keyword, name, schema))));
      }
      return reference;
    }
    List<String> steps = SchemaDocument.steps(reference);
    if (steps.size() == 2 && DEFINITIONS.contains(steps.get(0))) {
      used.add(new Definition(steps.get(0), steps.get(1), target));
      return reference;
    }
    boolean inTuple = reference.matches(".*/(items/\\d|additionalItems).*");
    if (steps.isEmpty() || (!inTuple && new SchemaDocument(root).resolve(reference) == target)) {
      return reference;
    }
    // The target's place is gone, so the target becomes a definition.
    String name = "ref" + (used.size() + 1);
    while (objectOrEmpty(original.get("$defs")).containsKey(name)) {
      name += "_";
    }
    used.add(new Definition("$defs", name, target));
    return "#/$defs/" + name;
  }
}
