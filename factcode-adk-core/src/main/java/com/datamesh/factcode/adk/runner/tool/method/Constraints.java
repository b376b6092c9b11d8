package com.datamesh.factcode.adk.runner.tool.method;

import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.datamesh.factcode.adk.internal.schema.Patterns;
import java.lang.annotation.Annotation;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;

/** Describes the common constraints of Bean Validation in a schema. The validator checks them. */
final class Constraints {
  private final Map<String, Object> schema;

  private Constraints(Map<String, Object> schema) {
    this.schema = new TreeMap<>(schema);
  }

  /** Returns a copy of the schema with the keywords for these annotations. */
  static Map<String, Object> addTo(Map<String, Object> schema, Annotations annotations) {
    Constraints constraints = new Constraints(schema);
    of(annotations).forEach(constraints::add);
    return constraints.schema;
  }

  static boolean forbidNull(Annotations annotations) {
    return of(annotations)
        .anyMatch(each -> each.annotationType().getSimpleName().matches("Not(Null|Blank|Empty)"));
  }

  /** A constraint that names groups may not apply to this call, so it is left out. */
  private static Stream<Annotation> of(Annotations annotations) {
    return annotations.stream()
        .filter(each ->
            Annotations.findAttribute(each, "groups").orElse(null) instanceof Class<?>[] groups
                && groups.length == 0);
  }

  private void add(Annotation constraint) {
    Function<String, Object> attribute =
        name -> Annotations.findAttribute(constraint, name).orElse("");
    boolean isExclusive = attribute.apply("inclusive").equals(false);
    switch (constraint.annotationType().getSimpleName()) {
      case "Min", "DecimalMin" ->
          bound(isExclusive ? "exclusiveMinimum" : "minimum", attribute.apply("value"));
      case "Max", "DecimalMax" ->
          bound(isExclusive ? "exclusiveMaximum" : "maximum", attribute.apply("value"));
      case "Range" -> {
        bound("minimum", attribute.apply("min"));
        bound("maximum", attribute.apply("max"));
      }
      case "Positive" -> bound("exclusiveMinimum", 0);
      case "PositiveOrZero" -> bound("minimum", 0);
      case "Negative" -> bound("exclusiveMaximum", 0);
      case "NegativeOrZero" -> bound("maximum", 0);
      case "NotBlank", "NotEmpty" -> size("min", 1);
      case "Size", "Length" -> {
        size("min", attribute.apply("min"));
        size("max", attribute.apply("max"));
      }
      case "Email" -> schema.put("format", "email");
      case "Pattern" -> pattern(attribute.apply("regexp").toString(), attribute.apply("flags"));
      default -> {}
    }
  }

  /** Keeps only the tightest of the inclusive and exclusive bounds on each side. */
  private void bound(String keyword, Object limit) {
    if (!(hasType("integer") || hasType("number"))
        || limit.equals("")
        || limit.equals(Long.MAX_VALUE)) {
      return;
    }
    BigDecimal bound = new BigDecimal(limit.toString());
    boolean isLower = keyword.endsWith("inimum");
    List<String> sameSide =
        isLower ? List.of("minimum", "exclusiveMinimum") : List.of("maximum", "exclusiveMaximum");
    for (String other : sameSide) {
      if (schema.get(other) instanceof Number existing) {
        int tightness =
            isLower
                ? bound.compareTo(JsonTypes.decimal(existing))
                : JsonTypes.decimal(existing).compareTo(bound);
        if (tightness < 0 || (tightness == 0 && other.startsWith("exclusive"))) {
          return;
        }
      }
    }
    sameSide.forEach(schema::remove);
    schema.put(keyword, bound);
  }

  private boolean hasType(String name) {
    return JsonTypes.namedBy(schema).contains(name);
  }

  private void size(String minOrMax, Object limit) {
    if ((hasType("string") || hasType("array"))
        && limit instanceof Integer size
        && size > 0
        && size < Integer.MAX_VALUE) {
      IntBinaryOperator tighter = minOrMax.equals("min") ? Math::max : Math::min;
      schema.merge(
          minOrMax + (hasType("string") ? "Length" : "Items"),
          size,
          (one, other) -> tighter.applyAsInt((int) one, (int) other));
    }
  }

  /** A constraint's pattern must match the whole text, and a schema's pattern need not. */
  private void pattern(String regexp, Object flags) {
    if (flags instanceof Object[] given && given.length == 0 && Patterns.isPortable(regexp)) {
      schema.put("pattern", regexp.matches("\\^[^|]*\\$") ? regexp : "^(?:" + regexp + ")$");
    }
  }
}
