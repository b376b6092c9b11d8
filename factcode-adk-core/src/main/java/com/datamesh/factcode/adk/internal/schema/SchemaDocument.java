package com.datamesh.factcode.adk.internal.schema;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;
import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.datamesh.factcode.adk.internal.json.Members;
import com.google.common.primitives.Ints;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A tool's whole schema, within which references are resolved. Not thread-safe. */
public final class SchemaDocument {
  public static final List<String> CHOICES = List.of("anyOf", "oneOf");

  private final Map<String, Object> root;
  private final IdentityHashMap<Object, Set<Object>> requiredBySchema = new IdentityHashMap<>(4);

  private final IdentityHashMap<Object, List<Map<String, Object>>> partsBySchema =
      new IdentityHashMap<>(4);

  private @Nullable Map<String, Object> anchors;

  public SchemaDocument(Map<String, Object> root) {
    this.root = root;
  }

  /** Returns the names along a reference such as {@code #/$defs/order}. */
  public static List<String> steps(String reference) {
    // A reference is a URL's fragment, in which a plus sign and a lone percent sign are plain text.
    String pointer =
        URLDecoder.decode(
            reference.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
    return Stream.of(pointer.split("/", -1))
        .skip(1)
        .map(step -> step.replace("~1", "/").replace("~0", "~"))
        .toList();
  }

  public static boolean isPointer(String reference) {
    return reference.equals("#") || reference.startsWith("#/");
  }

  /** Returns what the reference points to, or null if that is not in this document. */
  public @Nullable Object resolve(String reference) {
    if (!isPointer(reference)) {
      return getAnchors().get(reference);
    }
    Object target = root;
    for (String step : steps(reference)) {
      if (target instanceof List<?> list) {
        Integer index = Ints.tryParse(step);
        target = index != null && index >= 0 && index < list.size() ? list.get(index) : null;
      } else {
        target = objectOrEmpty(target).get(step);
      }
    }
    return target;
  }

  /**
   * Returns the other schemas that a value must fit too: that of {@code $ref}, and {@code allOf}.
   */
  public List<Map<String, Object>> partsOf(Map<String, Object> schema) {
    return schema.containsKey("$ref") || schema.containsKey("allOf")
        ? partsBySchema.computeIfAbsent(schema, _ -> findParts(schema))
        : List.of();
  }

  private List<Map<String, Object>> findParts(Map<String, Object> schema) {
    List<Map<String, Object>> parts = new ArrayList<>(branchesOf(schema, "allOf"));
    if (schema.get("$ref") instanceof String reference) {
      parts.addFirst(objectOrEmpty(resolve(reference)));
    }
    return parts;
  }

  public static List<Map<String, Object>> branchesOf(Map<String, Object> schema, String keyword) {
    return schema.get(keyword) instanceof List<?> branches
        ? branches.stream().map(Members::objectOrEmpty).toList()
        : List.of();
  }

  /**
   * Returns the members that the schema or a part requires, or that all branches of a choice do.
   */
  public Set<Object> requiredBy(Map<String, Object> schema) {
    Set<Object> required = new LinkedHashSet<>(listOrEmpty(schema.get("required")));
    Set<Object> known = requiredBySchema.putIfAbsent(schema, required); // This also ends a cycle.
    if (known != null) {
      return known;
    }
    partsOf(schema).forEach(part -> required.addAll(requiredBy(part)));
    for (String choice : CHOICES) {
      required.addAll(requiredByAll(branchesOf(schema, choice)));
    }
    return required;
  }

  public Set<Object> requiredByAll(List<Map<String, Object>> branches) {
    Set<Object> common =
        new LinkedHashSet<>(branches.isEmpty() ? Set.of() : requiredBy(branches.getFirst()));
    branches.forEach(branch -> common.retainAll(requiredBy(branch)));
    return common;
  }

  /** Returns the schemas that have an {@code $anchor}, by the reference to it. */
  private Map<String, Object> getAnchors() {
    if (anchors == null) {
      anchors = new HashMap<>();
      collectAnchors(root, anchors);
    }
    return anchors;
  }

  private static void collectAnchors(@Nullable Object json, Map<String, Object> anchors) {
    Map<String, Object> object = objectOrEmpty(json);
    if (object.get("$anchor") instanceof String name) {
      anchors.putIfAbsent("#" + name, object);
    }
    object.values().forEach(each -> collectAnchors(each, anchors));
    listOrEmpty(json).forEach(each -> collectAnchors(each, anchors));
  }
}
