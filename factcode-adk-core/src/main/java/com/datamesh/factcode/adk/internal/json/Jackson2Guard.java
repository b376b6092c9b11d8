package com.datamesh.factcode.adk.internal.json;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JacksonSerializable;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.deser.std.StdDeserializer;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;

/**
 * Refuses a type whose Jackson 2 annotations a Jackson 3 mapper would skip, because such an
 * annotation may mask a value or protect a property. Jackson 2's trees are read and written.
 */
@SuppressWarnings("serial")
final class Jackson2Guard extends NopAnnotationIntrospector {
  private static final String JACKSON_2 = "com.fasterxml.jackson.databind.annotation.";
  private static final String JACKSON_3 = "tools.jackson.databind.annotation.";
  private static final Set<String> ONLY_FOR_WRITING = Set.of("JsonSerialize", "JsonAppend");
  private static final Set<String> ONLY_FOR_READING =
      Set.of("JsonDeserialize", "JsonPOJOBuilder", "JsonValueInstantiator");

  @Override
  public @Nullable Object findSerializer(MapperConfig<?> config, Annotated annotated) {
    Class<?> type = annotated.getRawType();
    if (annotated instanceof AnnotatedClass && JsonNode.class.isAssignableFrom(type)) {
      return new TreeSerializer();
    }
    if (annotated instanceof AnnotatedClass
        && JsonSerializable.class.isAssignableFrom(type)
        && !JacksonSerializable.class.isAssignableFrom(type)
        && type != SerializedResult.class) {
      return new ResultGuard.RefusingSerializer(
          new UnsupportedTypeException(
              type,
              "has Jackson 2's JsonSerializable. Implement "
                  + JacksonSerializable.class.getName()));
    }
    return findSkippedAnnotation(annotated, ONLY_FOR_READING)
        .map(ResultGuard.RefusingSerializer::new)
        .orElse(null);
  }

  @Override
  public @Nullable Object findKeySerializer(MapperConfig<?> config, Annotated annotated) {
    return findSkippedAnnotation(annotated, ONLY_FOR_READING)
        .map(ResultGuard.RefusingSerializer::new)
        .orElse(null);
  }

  @Override
  public @Nullable Object findDeserializer(MapperConfig<?> config, Annotated annotated) {
    if (annotated instanceof AnnotatedClass
        && JsonNode.class.isAssignableFrom(annotated.getRawType())) {
      return new TreeDeserializer(annotated.getRawType());
    }
    return findKeyDeserializer(config, annotated);
  }

  @Override
  public @Nullable Object findKeyDeserializer(MapperConfig<?> config, Annotated annotated) {
    findSkippedAnnotation(annotated, ONLY_FOR_WRITING)
        .ifPresent(refusal -> {
          throw refusal;
        });
    return null;
  }

  private static Optional<UnsupportedTypeException> findSkippedAnnotation(
      Annotated annotated, Set<String> irrelevantNames) {
    List<String> effectiveNames =
        annotated
            .annotations()
            .filter(annotation -> hasEffect(annotation, annotated))
            .map(annotation -> annotation.annotationType().getName())
            .toList();
    Class<?> owner =
        annotated instanceof AnnotatedMember member
            ? member.getDeclaringClass()
            : annotated.getRawType();
    return effectiveNames.stream()
        .filter(name -> name.startsWith(JACKSON_2))
        .map(name -> name.substring(JACKSON_2.length()))
        .filter(
            name -> !irrelevantNames.contains(name) && !effectiveNames.contains(JACKSON_3 + name))
        .findFirst()
        .map(name ->
            new UnsupportedTypeException(
                owner,
                "has Jackson 2's @%s, which Jackson 3 skips. Change the import %s to %s"
                    .formatted(name, JACKSON_2 + name, JACKSON_3 + name)));
  }

  /** Returns true for a databind annotation with an attribute that differs from its default. */
  private static boolean hasEffect(Annotation annotation, Annotated annotated) {
    String name = annotation.annotationType().getName();
    if (!name.startsWith(JACKSON_2) && !name.startsWith(JACKSON_3)) {
      return false;
    }
    try {
      for (Method attribute : annotation.annotationType().getDeclaredMethods()) {
        Object value = attribute.invoke(annotation);
        boolean hidesNothing =
            annotation instanceof JsonSerialize
                && attribute.getName().equals("as")
                && annotated instanceof AnnotatedClass
                && annotated.getRawType().isAssignableFrom((Class<?>) value);
        if (!hidesNothing && !Objects.deepEquals(value, attribute.getDefaultValue())) {
          return true;
        }
      }
      return false;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The attributes of " + name + " cannot be read", e);
    }
  }

  private static final class TreeSerializer extends ValueSerializer<JsonNode> {
    @Override
    public void serialize(JsonNode tree, JsonGenerator out, SerializationContext context) {
      switch (tree) {
        case ObjectNode object -> {
          out.writeStartObject();
          object.forEachEntry((name, value) -> serialize(value, out.writeName(name), context));
          out.writeEndObject();
        }
        case ArrayNode array -> {
          out.writeStartArray();
          array.forEach(element -> serialize(element, out, context));
          out.writeEndArray();
        }
        case POJONode node -> context.writeValue(out, node.getPojo());
        case NumericNode number -> context.writeValue(out, number.numberValue());
        case BooleanNode flag -> out.writeBoolean(flag.booleanValue());
        default -> out.writeString(tree.isMissingNode() ? null : tree.asText(null));
      }
    }
  }

  private static final class TreeDeserializer extends StdDeserializer<Object> {
    private static final ObjectReader EXACT =
        JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
            .build()
            .reader();

    TreeDeserializer(Class<?> type) {
      super(type);
    }

    @Override
    public Object deserialize(JsonParser in, DeserializationContext context) {
      StringWriter json = new StringWriter();
      try (JsonGenerator out = ValueMappers.getDefault().createGenerator(json)) {
        out.copyCurrentStructureExact(in);
      }
      try {
        return EXACT.readValue(json.toString(), handledType());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
