package com.datamesh.factcode.adk.internal.schema;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;

import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** One branch of a union, with what excludes most values from it much faster than reading them. */
final class UnionBranch {
  private final @Nullable Object schema;
  private final List<Object> constants = new ArrayList<>();

  /** The constants as text. These sets ignore case and type, as coercion may. */
  private final Set<String> constantTexts;

  /** The same for each property that has constants, such as a type id. */
  private final Map<String, Set<String>> typeIds = new HashMap<>();

  private final Set<Object> requiredNames;
  private @Nullable Set<String> allowedNames;
  private boolean allowsObject = true;

  UnionBranch(@Nullable Object schema, SchemaDocument document) {
    this.schema = schema;
    this.requiredNames = document.requiredBy(objectOrEmpty(schema));
    collect(objectOrEmpty(schema), document, Sets.newIdentityHashSet());
    this.constantTexts = toTexts(constants);
  }

  @Nullable Object getSchema() {
    return schema;
  }

  List<Object> getConstants() {
    return constants;
  }

  /** Returns true if {@code value} certainly does not match. */
  boolean excludes(@Nullable Object value) {
    if (!(value instanceof Map<?, ?> object)) {
      return excludes(constantTexts, value);
    }
    for (Map.Entry<String, Set<String>> typeId : typeIds.entrySet()) {
      if (excludes(typeId.getValue(), object.get(typeId.getKey()))) {
        return true;
      }
    }
    return !allowsObject;
  }

  /** Returns true if {@code value} lacks a required property, or has an unknown one. */
  boolean excludesByNames(@Nullable Object value) {
    return value instanceof Map<?, ?> object
        && (!object.keySet().containsAll(requiredNames)
            || (allowedNames != null && !allowedNames.containsAll(object.keySet())));
  }

  private static boolean excludes(Set<String> texts, @Nullable Object value) {
    return !texts.isEmpty() && isSimple(value) && !texts.contains(String.valueOf(value));
  }

  private void collect(Map<String, Object> part, SchemaDocument document, Set<Object> visited) {
    if (!visited.add(part)) {
      return;
    }
    Map<String, Object> properties = objectOrEmpty(part.get("properties"));
    constants.addAll(ValueKeywords.getConstants(part));
    allowsObject &= JsonTypes.allows(part, Map.of());
    properties.forEach((name, property) ->
        typeIds.putIfAbsent(name, toTexts(ValueKeywords.getConstants(objectOrEmpty(property)))));
    typeIds.values().removeIf(Set::isEmpty);
    if (Objects.equals(part.get("additionalProperties"), false)
        && !part.containsKey("patternProperties")) {
      allowedNames = properties.keySet();
    }
    document.partsOf(part).forEach(each -> collect(each, document, visited));
  }

  /** Returns an empty set, which excludes nothing, if a constant has several spellings. */
  private static Set<String> toTexts(List<?> constants) {
    Set<String> texts = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (constants.stream().allMatch(UnionBranch::isSimple)) {
      constants.forEach(constant -> texts.add(String.valueOf(constant)));
    }
    return texts;
  }

  private static boolean isSimple(@Nullable Object value) {
    return value instanceof String || value instanceof Integer || value instanceof Boolean;
  }
}
