package com.datamesh.factcode.adk.internal.schema;

import static com.datamesh.factcode.adk.internal.json.Members.listOrEmpty;
import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;

import com.google.common.base.Equivalence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a call's arguments against its tool's schema, at every depth and through references and
 * unions. It is not a full validator: it leaves keywords such as {@code pattern} to the tool.
 *
 * <p>Models often write null for an optional property that they mean to omit. So null is never an
 * error there. If the property's schema does not allow null, the {@link Mode} decides what happens.
 */
public final class ArgumentReader {

  public enum Mode {
    /**
     * For a Java method. Such a null stays, and the mapper binds it as it does for a controller.
     */
    BIND,
    /** For any other tool. Such a null is removed. */
    FORWARD,
    /** For a model's reply. Such a null is removed, and {@link ArgumentCoercion} applies. */
    COERCE
  }

  private final SchemaDocument document;
  private final Mode mode;

  /** By schema and by value. Without this, shared references would take exponential time. */
  private final IdentityHashMap<Object, Map<@Nullable Object, Reading>> readingsOfParts =
      new IdentityHashMap<>(4);

  private final IdentityHashMap<Object, List<UnionBranch>> branchesByUnion =
      new IdentityHashMap<>(4);

  private ArgumentReader(Map<String, Object> schema, Mode mode) {
    this.document = new SchemaDocument(schema);
    this.mode = mode;
  }

  public static Reading read(Map<String, Object> schema, Map<String, Object> arguments, Mode mode) {
    return new ArgumentReader(schema, mode).read(schema, arguments);
  }

  private Reading read(@Nullable Object anySchema, @Nullable Object value) {
    if (!(anySchema instanceof Map<?, ?>)) {
      return Objects.equals(anySchema, false)
          ? Reading.invalid(value, "is not a known field")
          : Reading.valid(value);
    }
    Map<String, Object> schema = objectOrEmpty(anySchema);
    if (value == null && isDeclaredNullable(schema)) {
      return Reading.valid(null);
    }
    Reading reading = readOwnKeywords(schema, value);
    if (!reading.isValid()) {
      return reading;
    }
    for (Map<String, Object> part : document.partsOf(schema)) {
      reading = reading.andThen(readPart(part, reading.value()));
    }
    if (reading.value() instanceof Map<?, ?> object) {
      reading = reading.andThen(readProperties(schema, objectOrEmpty(object)));
    } else if (reading.value() instanceof List<?> array) {
      reading = reading.andThen(readElements(schema, array));
    }
    for (String keyword : SchemaDocument.CHOICES) {
      if (schema.get(keyword) instanceof List<?> branches && !branches.isEmpty()) {
        reading = reading.andThen(readUnion(branches, reading.value()));
      }
    }
    return hasLostRequiredNull(schema, value, reading.value())
        ? Reading.invalid(value, "has null for a required property")
        : reading;
  }

  /** Servers declare null in these two ways also beside a {@code type} that lacks it. */
  private static boolean isDeclaredNullable(Map<String, Object> schema) {
    return Objects.equals(schema.get("nullable"), true)
        || listOrEmpty(schema.get("enum")).stream().anyMatch(Objects::isNull);
  }

  private Reading readOwnKeywords(Map<String, Object> schema, @Nullable Object value) {
    Reading reading = ValueKeywords.checkType(schema, value);
    if (mode != Mode.COERCE) {
      return reading.isValid() ? ValueKeywords.checkRange(schema, value) : reading;
    }
    return reading.isValid()
        ? reading
        : ArgumentCoercion.coerce(schema, value).map(Reading::valid).orElse(reading);
  }

  private Reading readPart(Map<String, Object> part, @Nullable Object value) {
    var readings = readingsOfParts.computeIfAbsent(part, _ -> new HashMap<>());
    Object key =
        value instanceof Map || value instanceof List ? Equivalence.identity().wrap(value) : value;
    Reading reading = readings.putIfAbsent(key, Reading.valid(value)); // This ends a cycle.
    if (reading == null) {
      reading = read(part, value);
      readings.put(key, reading);
    }
    return reading;
  }

  /** A part may have removed a null that another part requires. */
  private boolean hasLostRequiredNull(
      Map<String, Object> schema, @Nullable Object input, @Nullable Object output) {
    return input instanceof Map<?, ?> before
        && output instanceof Map<?, ?> after
        && after.size() < before.size()
        && document.requiredBy(schema).stream()
            .anyMatch(name -> before.containsKey(name) && !after.containsKey(name));
  }

  private Reading readProperties(Map<String, Object> schema, Map<String, Object> object) {
    Map<String, Object> properties = objectOrEmpty(schema.get("properties"));
    List<?> required = listOrEmpty(schema.get("required"));
    Object others =
        schema.containsKey("patternProperties") ? null : schema.get("additionalProperties");
    List<String> errors = new ArrayList<>();
    for (Object name : required) {
      if (!object.containsKey(name)) {
        Reading.invalid(null, "is required").addErrorsTo(errors, Reading.toPathSegment(name));
      }
    }
    Map<String, @Nullable Object> result = new LinkedHashMap<>();
    object.forEach((name, value) -> {
      Reading reading = read(properties.getOrDefault(name, others), value);
      if (reading.isValid()) {
        result.put(name, reading.value());
      } else if (value != null || !properties.containsKey(name) || required.contains(name)) {
        result.put(name, reading.value());
        reading.addErrorsTo(errors, Reading.toPathSegment(name));
      } else if (mode == Mode.BIND) {
        result.put(name, null);
      }
    });
    return new Reading(result.equals(object) ? object : result, errors);
  }

  private Reading readElements(Map<String, Object> schema, List<?> array) {
    boolean isDraft7Tuple = schema.get("items") instanceof List;
    List<?> tuple = listOrEmpty(schema.get(isDraft7Tuple ? "items" : "prefixItems"));
    Object rest = schema.get(isDraft7Tuple ? "additionalItems" : "items");
    List<@Nullable Object> result = new ArrayList<>(array.size());
    List<String> errors = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      Reading reading = read(i < tuple.size() ? tuple.get(i) : rest, array.get(i));
      result.add(reading.value());
      if (!reading.isValid()) {
        reading.addErrorsTo(errors, "[" + i + "]");
      }
    }
    return new Reading(result.equals(array) ? array : result, errors);
  }

  /** A branch that accepts the value unchanged wins. Otherwise all valid branches must agree. */
  private Reading readUnion(List<?> union, @Nullable Object value) {
    List<UnionBranch> branches =
        branchesByUnion.computeIfAbsent(
            union, _ -> union.stream().map(each -> new UnionBranch(each, document)).toList());
    List<UnionBranch> candidates = branches.stream().filter(each -> !each.excludes(value)).toList();
    Set<@Nullable Object> changedValues = new LinkedHashSet<>();
    Reading failure = Reading.invalid(value, "must match one of its alternative schemas");
    for (UnionBranch branch : candidates) {
      boolean isOnlyCandidate = candidates.size() == 1;
      if (isOnlyCandidate || !branch.excludesByNames(value)) {
        Reading reading = read(branch.getSchema(), value);
        if (reading.isValid() && Objects.equals(reading.value(), value)) {
          return Reading.valid(value);
        }
        if (reading.isValid()) {
          changedValues.add(reading.value());
        } else if (isOnlyCandidate) {
          failure = new Reading(value, reading.errors());
        }
      }
    }
    changedValues.removeIf(changed ->
        changed instanceof String
            && value instanceof String text
            && !ArgumentCoercion.mayChangeCase(
                text, branches.stream().flatMap(each -> each.getConstants().stream()).toList()));
    return changedValues.size() == 1 || (changedValues.size() > 1 && mode != Mode.COERCE)
        ? Reading.valid(changedValues.iterator().next())
        : failure;
  }
}
