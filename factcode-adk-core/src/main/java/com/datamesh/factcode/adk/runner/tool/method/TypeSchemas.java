package com.datamesh.factcode.adk.runner.tool.method;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.internal.json.UnsupportedTypeException;
import com.google.common.base.Throwables;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyMetadata;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.jdk.CollectionDeserializer;
import tools.jackson.databind.deser.jdk.MapDeserializer;
import tools.jackson.databind.deser.jdk.StringCollectionDeserializer;
import tools.jackson.databind.deser.std.ContainerDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.deser.std.FromStringDeserializer;
import tools.jackson.databind.deser.std.ReferenceTypeDeserializer;
import tools.jackson.databind.deser.std.StdConvertingDeserializer;
import tools.jackson.databind.deser.std.StdDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.TypeDeserializer;

/**
 * Derives the JSON Schemas of one tool's parameters from a mapper's deserializers, so that they
 * describe what binds. A type that cannot be described causes an {@link IllegalArgumentException}.
 *
 * <p>The schema for the model also shows constraints. The schema for the check has {@link
 * ScalarRule}s and no constraints, so that the validator's own messages reach the model.
 */
final class TypeSchemas {
  private final DeserializationContext context;
  private final boolean isForModel;
  private final ScalarSchemas scalars;
  private final SchemaDefinitions definitions = new SchemaDefinitions();
  private final BeanSchemas beans;
  private boolean hasCustomDeserializer;

  TypeSchemas(JsonMapper mapper, boolean isForModel) {
    try (JsonParser parser = mapper.createParser("")) {
      this.context = (DeserializationContext) parser.objectReadContext();
    }
    this.isForModel = isForModel;
    this.beans = new BeanSchemas(this, definitions, context, isForModel);
    this.scalars = new ScalarSchemas(mapper, context, isForModel);
  }

  Map<String, Object> describeParameter(JavaType type, Annotations annotations) {
    try {
      BeanProperty parameter =
          new BeanProperty.Std(
              PropertyName.NO_NAME, type, null, null, PropertyMetadata.STD_OPTIONAL);
      return describeContent(type, null, parameter, annotations);
    } catch (JacksonException e) {
      throw Throwables.getRootCause(e) instanceof UnsupportedTypeException unsupported
          ? unsupported
          : new UnsupportedTypeException(
              type.getRawClass(), "cannot be read by Jackson: " + e.getOriginalMessage());
    }
  }

  Map<String, Object> addDefinitions(Map<String, Object> root) {
    return definitions.addTo(root);
  }

  /** Returns true if a described type is read by code whose JSON no schema describes. */
  boolean hasCustomDeserializer() {
    return hasCustomDeserializer;
  }

  /**
   * Describes a parameter, or the content of a container. {@code known} is its deserializer, if
   * there is one yet.
   */
  Map<String, Object> describeContent(
      JavaType type,
      @Nullable ValueDeserializer<?> known,
      BeanProperty property,
      Annotations annotations) {
    ValueDeserializer<?> deserializer = known;
    if (deserializer == null) {
      deserializer =
          type.getValueHandler() instanceof ValueDeserializer<?> assigned
              ? assigned
              : context.findContextualValueDeserializer(type, property);
    }
    TypeDeserializer typeIds =
        type.getTypeHandler() instanceof TypeDeserializer assigned
            ? assigned
            : context.findTypeDeserializer(type);
    return describeAnnotated(type, deserializer, typeIds, property, annotations);
  }

  Map<String, Object> describeAnnotated(
      JavaType type,
      ValueDeserializer<?> deserializer,
      @Nullable TypeDeserializer typeIds,
      BeanProperty property,
      Annotations annotations) {
    Map<String, Object> schema =
        typeIds == null
            ? describeValue(type, deserializer, property, annotations)
            : definitions.getSchema(
                Arrays.asList(type, typeIds.getTypeInclusion(), typeIds.getPropertyName()),
                type.getRawClass(),
                () -> beans.describeSubtypes(type, typeIds, property));
    if (!isForModel) {
      return schema;
    }
    Map<String, Object> described = Constraints.addTo(schema, annotations);
    annotations
        .findDescription()
        .ifPresent(text ->
            described.merge("description", text, (example, own) -> own + " (" + example + ")"));
    return described;
  }

  private Map<String, Object> describeValue(
      JavaType type,
      ValueDeserializer<?> deserializer,
      BeanProperty property,
      Annotations annotations) {
    if (deserializer instanceof AbstractDeserializer || lacksImplementation(deserializer)) {
      throw new UnsupportedTypeException(
          type.getRawClass(), "has no constructor that Jackson can call");
    }
    return switch (deserializer) {
      case StdConvertingDeserializer<?> converting -> {
        ValueDeserializer<?> input = converting.getDelegatee();
        JavaType inputType =
            input instanceof StdDeserializer<?> typed && typed.getValueType() != null
                ? typed.getValueType()
                : context.constructType(input.handledType());
        yield describeValue(inputType, input, property, Annotations.NONE);
      }
      case DelegatingDeserializer wrapper ->
          describeValue(type, wrapper.getDelegatee(), property, annotations);
      case ReferenceTypeDeserializer<?> _ ->
          describeContent(
              type.getReferencedType(), null, property, annotations.getContentAnnotations());
      case ContainerDeserializerBase<?> container when type.isContainerType() ->
          describeContainer(type, container.getContentDeserializer(), property, annotations);
      case BeanDeserializerBase bean -> beans.describeBean(bean, Map.of());
      default ->
          scalars
              .describe(type, deserializer, property)
              .orElseGet(() -> describeOther(type, deserializer, property, annotations));
    };
  }

  /** Returns true for a collection such as Guava's, if no module has been registered for it. */
  private static boolean lacksImplementation(ValueDeserializer<?> deserializer) {
    return (deserializer instanceof CollectionDeserializer
            || deserializer instanceof StringCollectionDeserializer
            || deserializer instanceof MapDeserializer)
        && !((ValueInstantiator.Gettable) deserializer).getValueInstantiator().canInstantiate();
  }

  private Map<String, Object> describeOther(
      JavaType type,
      ValueDeserializer<?> deserializer,
      BeanProperty property,
      Annotations annotations) {
    boolean isBuiltIn =
        deserializer
            .getClass()
            .getName()
            .matches("tools\\.jackson\\.databind\\.(deser\\.(jdk|impl)|ext)\\..*");
    if (type.isJavaLangObject()
        || type.isTypeOrSubTypeOf(JsonNode.class)
        || type.isTypeOrSubTypeOf(com.fasterxml.jackson.databind.JsonNode.class)) {
      return switch (type.getRawClass().getSimpleName()) {
        case "ObjectNode" -> Map.of("type", "object");
        case "ArrayNode" -> Map.of("type", "array");
        default -> Map.of();
      };
    }
    if (isBuiltIn && type.isContainerType()) {
      return describeContainer(type, null, property, annotations);
    }
    if (isBuiltIn) { // Such as a File, a Class or an InetAddress, which a model must not choose.
      throw new UnsupportedTypeException(
          type.getRawClass(), "has no JSON Schema. Use a record, an enum, a string or a number");
    }
    hasCustomDeserializer = true;
    String description = "A " + type.getRawClass().getSimpleName();
    return deserializer instanceof FromStringDeserializer
        ? Map.of("type", "string", "description", description)
        : Map.of("description", description);
  }

  private Map<String, Object> describeContainer(
      JavaType type,
      @Nullable ValueDeserializer<?> content,
      BeanProperty property,
      Annotations annotations) {
    return definitions.getSchema(
        List.of(type, property, annotations),
        type.getRawClass(),
        () -> {
          Map<String, Object> contentSchema =
              describeContent(
                  type.getContentType(), content, property, annotations.getContentAnnotations());
          return type.isMapLikeType()
              ? describeMap(type.getKeyType(), contentSchema, property)
              : Map.of("type", "array", "items", contentSchema);
        });
  }

  private Map<String, Object> describeMap(
      JavaType keyType, Map<String, Object> valueSchema, BeanProperty property) {
    Class<?> keyClass = keyType.getRawClass();
    if (keyClass.getName().startsWith("java.") || keyType.isEnumType()) {
      Map<String, Object> keySchema =
          describeContent(
              keyType,
              context.findContextualValueDeserializer(keyType, null),
              property,
              Annotations.NONE);
      if (keySchema.get("enum") instanceof List<?> names) {
        ObjectSchema object = new ObjectSchema();
        names.forEach(name -> object.addProperty(String.valueOf(name), valueSchema, false));
        return object.toJson();
      }
    }
    return Members.nonNull(
        "type", "object",
        "description",
            keyType.isTypeOrSuperTypeOf(String.class)
                ? null
                : "Each key is a " + keyClass.getSimpleName(),
        "additionalProperties", valueSchema.isEmpty() ? null : valueSchema);
  }
}
