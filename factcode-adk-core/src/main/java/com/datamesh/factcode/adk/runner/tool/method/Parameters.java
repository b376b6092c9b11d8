package com.datamesh.factcode.adk.runner.tool.method;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.JsonWriter;
import com.datamesh.factcode.adk.internal.schema.Reading;
import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Describes the parameters of one tool, and creates their bindings, from one mapper. */
final class Parameters {

  /** Makes a parameter's value from the model's argument, which fits the checked schema. */
  @FunctionalInterface
  interface Binding {
    @Nullable Object bind(@Nullable Object argument) throws ToolException;
  }

  private final JsonMapper mapper;
  private final TypeSchemas offeredTypes;
  private final TypeSchemas checkedTypes;
  private final ObjectSchema offered = new ObjectSchema();
  private final ObjectSchema checked = new ObjectSchema();

  Parameters(JsonMapper mapper) {
    this.mapper = mapper;
    this.offeredTypes = new TypeSchemas(mapper, /* isForModel= */ true);
    this.checkedTypes = new TypeSchemas(mapper, /* isForModel= */ false);
  }

  Binding addParameter(JavaParameter parameter, MethodSupport.Source source) {
    return switch (source) {
      case MethodSupport.Supplied(var supplier) -> _ -> supplier.get();
      case MethodSupport.Converted(var jsonType, var converter) -> {
        Binding json = addProperty(parameter, mapper.constructType(jsonType), true);
        yield argument -> converter.apply(json.bind(argument));
      }
      case MethodSupport.FromJson(boolean hasDefault) -> {
        parameter.checkModelMaySupply();
        JavaType type = mapper.constructType(parameter.type());
        checkArgument(
            !type.isPrimitive() || !parameter.isOptionalForAdk(),
            "Its parameter %s is optional, so it needs a boxed type or an Optional.",
            parameter.name());
        boolean isOptionalType =
            type.isReferenceType() || type.getRawClass().getName().startsWith("java.util.Optional");
        yield addProperty(
            parameter,
            type,
            hasDefault || isOptionalType || (!type.isPrimitive() && parameter.isMarkedOptional()));
      }
    };
  }

  Map<String, Object> getOfferedSchema() {
    return offeredTypes.addDefinitions(offered.toJson());
  }

  Map<String, Object> getCheckedSchema() {
    return checkedTypes.addDefinitions(checked.toJson());
  }

  private Binding addProperty(JavaParameter parameter, JavaType type, boolean isOptional) {
    Annotations annotations = parameter.annotations();
    offered.addProperty(
        parameter.name(),
        offeredTypes.describeParameter(type, annotations),
        !isOptional || (!type.isReferenceType() && Constraints.forbidNull(annotations)));
    checked.addProperty(
        parameter.name(), checkedTypes.describeParameter(type, annotations), !isOptional);
    return createBinding(parameter.name(), mapper.readerFor(type), checkedTypes);
  }

  /**
   * {@code schemas} has described the reader's type. Null binds to an empty {@code Optional}, or
   * else to null.
   */
  static Binding createBinding(String name, ObjectReader reader, TypeSchemas schemas) {
    // No schema covers the types that a custom deserializer reads in turn.
    ObjectReader strict =
        schemas.hasCustomDeserializer()
            ? reader.with(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            : reader;
    return argument -> {
      if (argument == null) {
        return reader.getValueType().isPrimitive() ? null : getAbsentValue(reader);
      }
      try {
        return strict.readValue(JsonWriter.writeDocument(argument));
      } catch (RuntimeException quotesTheValue) {
        throw ToolException.ofInvalidArguments(
            List.of(name + getPath(quotesTheValue) + " is not valid"));
      }
    };
  }

  private static @Nullable Object getAbsentValue(ObjectReader reader) {
    try (JsonParser parser = reader.createParser("")) {
      DeserializationContext context = (DeserializationContext) parser.objectReadContext();
      return context
          .findContextualValueDeserializer(reader.getValueType(), null)
          .getAbsentValue(context);
    }
  }

  private static String getPath(RuntimeException failure) {
    List<JacksonException.Reference> steps =
        failure instanceof JacksonException jackson ? jackson.getPath() : List.of();
    return steps.stream()
        .map(step ->
            step.getPropertyName() == null
                ? "[" + step.getIndex() + "]"
                : Reading.toPathSegment(step.getPropertyName()))
        .collect(Collectors.joining());
  }
}
