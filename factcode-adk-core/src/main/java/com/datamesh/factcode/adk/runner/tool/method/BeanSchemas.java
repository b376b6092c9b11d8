package com.datamesh.factcode.adk.runner.tool.method;

import static java.util.Objects.requireNonNullElseGet;

import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.internal.json.UnsupportedTypeException;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.Executable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.ValueInstantiator;
import tools.jackson.databind.deser.bean.BeanAsArrayBuilderDeserializer;
import tools.jackson.databind.deser.bean.BeanAsArrayDeserializer;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.StdValueInstantiator;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.jsontype.NamedType;
import tools.jackson.databind.jsontype.SubtypeResolver;
import tools.jackson.databind.jsontype.TypeDeserializer;
import tools.jackson.databind.jsontype.TypeIdResolver;
import tools.jackson.databind.jsontype.impl.AsDeductionTypeDeserializer;
import tools.jackson.databind.util.ClassUtil;

/** Describes records, classes and polymorphic types for {@link TypeSchemas}. */
record BeanSchemas(
    TypeSchemas types,
    SchemaDefinitions definitions,
    DeserializationContext context,
    boolean isForModel) {

  /** Returns a union of the subtypes that the mapper knows, each with its type id. */
  Map<String, Object> describeSubtypes(
      JavaType baseType, TypeDeserializer typeIds, BeanProperty property) {
    List<Map<String, Object>> branches =
        findSubtypes(baseType, property).stream()
            .filter(subtype ->
                baseType.isTypeOrSuperTypeOf(subtype.getType())
                    && ClassUtil.isConcrete(subtype.getType())
                    && subtype.getType() != Object.class)
            .map(subtype -> describeSubtype(baseType, subtype, typeIds, property))
            .toList();
    if (branches.isEmpty()) {
      throw new UnsupportedTypeException(
          baseType.getRawClass(), "has no known subtype. Seal it, or add @JsonSubTypes");
    }
    return branches.size() == 1 ? branches.getFirst() : Map.of("anyOf", branches);
  }

  /** Returns each class once, in the order of the class names, with its type name if it has one. */
  private Collection<NamedType> findSubtypes(JavaType baseType, BeanProperty property) {
    DeserializationConfig config = context.getConfig();
    SubtypeResolver resolver = config.getSubtypeResolver();
    Map<String, NamedType> subtypes = new TreeMap<>();
    for (NamedType subtype :
        Iterables.concat(
            resolver.collectAndResolveSubtypesByClass(config, property.getMember(), baseType),
            resolver.collectAndResolveSubtypesByClass(
                config, context.introspectClassAnnotations(baseType)))) {
      subtypes.merge(
          subtype.getType().getName(),
          subtype,
          (first, second) -> first.hasName() ? first : second);
    }
    return subtypes.values();
  }

  private Map<String, Object> describeSubtype(
      JavaType baseType, NamedType subtype, TypeDeserializer typeIds, BeanProperty property) {
    JavaType type = context.constructSpecializedType(baseType, subtype.getType());
    if (!(context.findContextualValueDeserializer(type, property)
        instanceof BeanDeserializerBase bean)) {
      throw new UnsupportedTypeException(
          subtype.getType(), "has a type id and its own deserializer");
    }
    if (typeIds instanceof AsDeductionTypeDeserializer) {
      return describeBean(bean, Map.of());
    }
    TypeIdResolver resolver = typeIds.getTypeIdResolver();
    String id =
        subtype.hasName() && resolver.getMechanism() != JsonTypeInfo.Id.CLASS
            ? subtype.getName()
            : resolver.idFromValueAndType(context, null, subtype.getType());
    return switch (typeIds.getTypeInclusion()) {
      case PROPERTY, EXISTING_PROPERTY -> describeBean(bean, Map.of(typeIds.getPropertyName(), id));
      case WRAPPER_OBJECT -> {
        ObjectSchema wrapper = new ObjectSchema();
        wrapper.addProperty(id, describeBean(bean, Map.of()), true);
        yield wrapper.toJson();
      }
      default ->
          throw new UnsupportedTypeException(
              baseType.getRawClass(), "has its type id outside its object. Use As.PROPERTY");
    };
  }

  /** {@code typeId} is empty, or maps the name of the type id's property to its value. */
  Map<String, Object> describeBean(BeanDeserializerBase bean, Map<String, String> typeId) {
    Class<?> type = bean.handledType();
    if (type.getName().startsWith("java.")) {
      throw new UnsupportedTypeException(
          type, "has no JSON Schema. Use a record, an enum, a string or a number");
    }
    if (bean instanceof BeanAsArrayDeserializer || bean instanceof BeanAsArrayBuilderDeserializer) {
      throw new UnsupportedTypeException(type, "is written as an array by @JsonFormat");
    }
    if (bean.hasAnySetter()) {
      throw new UnsupportedTypeException(type, "has @JsonAnySetter");
    }
    List<Object> key = List.of(bean.getValueType(), bean.getKnownPropertyNames(), typeId);
    ValueInstantiator creator = bean.getValueInstantiator();
    // A value class often has a constructor without parameters only for JPA.
    boolean isValueClass =
        (creator.canCreateFromString() || creator.canCreateFromInt() || creator.canCreateFromLong())
            && (bean.getPropertyCount() == 0
                || context.introspectBeanDescription(bean.getValueType()).findJsonValueAccessor()
                    != null);
    boolean readsProperties =
        !isValueClass
            && !creator.canCreateUsingDelegate()
            && (creator.canCreateFromObjectWith() || creator.canCreateUsingDefault());
    return definitions.getSchema(
        key,
        type,
        () -> readsProperties ? describeProperties(bean, typeId) : describeWrapper(type, creator));
  }

  /** Describes a class that is created from one value, such as an id. */
  private Map<String, Object> describeWrapper(Class<?> type, ValueInstantiator creator) {
    JavaType valueType;
    if (creator.canCreateUsingDelegate()) {
      valueType = creator.getDelegateType(context.getConfig());
    } else if (creator.canCreateUsingArrayDelegate()) {
      valueType = creator.getArrayDelegateType(context.getConfig());
    } else if (creator.canCreateFromString()) {
      valueType = context.constructType(String.class);
    } else if (creator.canCreateFromInt() || creator.canCreateFromLong()) {
      valueType = context.constructType(Long.class);
    } else if (creator.canCreateFromDouble() || creator.canCreateFromBigDecimal()) {
      valueType = context.constructType(Double.class);
    } else {
      throw new UnsupportedTypeException(type, "has no constructor that Jackson can call");
    }
    return types.describeParameter(valueType, Annotations.NONE);
  }

  private Map<String, Object> describeProperties(
      BeanDeserializerBase bean, Map<String, String> typeId) {
    Map<String, Annotations> annotationsByName = new HashMap<>();
    for (BeanPropertyDefinition definition :
        context.introspectBeanDescription(bean.getValueType()).findProperties()) {
      annotationsByName.put(definition.getName(), getAnnotations(definition, bean.handledType()));
    }
    ObjectSchema object = new ObjectSchema();
    typeId.forEach((name, id) ->
        object.addProperty(name, Map.of("type", "string", "enum", List.of(id)), true));
    // Another instantiator, such as Kotlin's, may have a default for a missing argument.
    boolean hasNoDefaults = bean.getValueInstantiator().getClass() == StdValueInstantiator.class;
    for (SettableBeanProperty property : ImmutableList.copyOf(bean.properties())) {
      if (isSettable(property) && !typeId.containsKey(property.getName())) {
        Annotations annotations =
            annotationsByName.getOrDefault(property.getName(), Annotations.NONE);
        addProperty(object, property, annotations, hasNoDefaults && property.isCreatorProperty());
      }
    }
    return object.toJson();
  }

  private boolean isSettable(SettableBeanProperty property) {
    Class<?> view = context.getActiveView();
    return !property.isIgnorable()
        && !property.isInjectionOnly()
        && (view == null || property.visibleInView(view));
  }

  /** The schema allows null only where null means something else than a missing property. */
  private void addProperty(
      ObjectSchema object,
      SettableBeanProperty property,
      Annotations annotations,
      boolean isNullWhenMissing) {
    JavaType type = property.getType();
    boolean forbidsNull = isForModel && Constraints.forbidNull(annotations);
    boolean isRequired =
        property.isRequired() || forbidsNull || (isNullWhenMissing && type.isPrimitive());
    boolean isNullable =
        !type.isPrimitive()
            && !forbidsNull
            && (type.isReferenceType() || (!isNullWhenMissing && !isRequired));
    Map<String, Object> schema =
        types.describeAnnotated(
            type,
            requireNonNullElseGet(
                property.getValueDeserializer(),
                () -> context.findContextualValueDeserializer(type, property)),
            property.getValueTypeDeserializer(),
            property,
            annotations);
    object.addProperty(property.getName(), isNullable ? allowNull(schema) : schema, isRequired);
  }

  private static Map<String, Object> allowNull(Map<String, Object> schema) {
    if (schema.containsKey("$ref") || schema.containsKey("anyOf") || schema.containsKey("enum")) {
      return Map.of("anyOf", List.of(schema, Map.of("type", "null")));
    }
    return schema.get("type") instanceof String type
        ? Members.with(schema, "type", List.of(type, "null"))
        : schema;
  }

  private static Annotations getAnnotations(BeanPropertyDefinition definition, Class<?> owner) {
    AnnotatedMember member = definition.getPrimaryMember();
    if (member == null) {
      return Annotations.NONE;
    }
    JsonUnwrapped unwrapped = member.getAnnotation(JsonUnwrapped.class);
    JsonTypeInfo typeInfo = member.getAnnotation(JsonTypeInfo.class);
    if (definition.couldDeserialize()
        && ((unwrapped != null && unwrapped.enabled())
            || (typeInfo != null && typeInfo.include() == JsonTypeInfo.As.EXTERNAL_PROPERTY))) {
      throw new UnsupportedTypeException(
          owner, "has a property with @JsonUnwrapped or with an external type id");
    }
    List<AnnotatedType> annotatedTypes = new ArrayList<>();
    if (definition.getField() != null) {
      annotatedTypes.add(definition.getField().getAnnotated().getAnnotatedType());
    }
    if (member instanceof AnnotatedParameter parameter
        && parameter.getMember() instanceof Executable creator) {
      annotatedTypes.add(creator.getParameters()[parameter.getIndex()].getAnnotatedType());
    }
    return new Annotations(member.annotations().toList(), annotatedTypes);
  }
}
