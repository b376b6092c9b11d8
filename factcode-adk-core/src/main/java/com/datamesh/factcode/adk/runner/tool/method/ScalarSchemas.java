package com.datamesh.factcode.adk.runner.tool.method;

import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.JsonReader;
import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.JsonWriter;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.internal.json.UnsupportedTypeException;
import com.datamesh.factcode.adk.internal.schema.Reading;
import com.datamesh.factcode.adk.internal.schema.ScalarRule;
import com.datamesh.factcode.adk.runner.tool.TextResults;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.google.common.primitives.Primitives;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.json.JsonMapper;

/** Describes the JDK's scalar types and enums, as one deserializer reads them. */
record ScalarSchemas(JsonMapper mapper, DeserializationContext context, boolean isForModel) {

  /** Arithmetic on a decimal with a larger exponent would not end in time. */
  private static final int MAX_SCALE = 10_000;

  private static final String OUT_OF_RANGE = "is out of range";

  /** Returns nothing if {@code type} is not one of these types. */
  Optional<Map<String, Object>> describe(
      JavaType type, ValueDeserializer<?> deserializer, BeanProperty property) {
    if (type.isEnumType()) {
      return Optional.of(describeEnum(type, deserializer));
    }
    return TextFormat.find(type.getRawClass())
        .map(format -> describeText(format, deserializer, property))
        .or(() ->
            Optional.ofNullable(describePrimitive(Primitives.wrap(type.getRawClass())))
                .filter(schema -> readsPlainJson(deserializer, schema))
                .map(schema ->
                    quoteIfRequired(
                        schema,
                        property.findPropertyFormat(context.getConfig(), type.getRawClass()))));
  }

  /** Returns false for a custom deserializer that expects other JSON, such as "Y" for true. */
  private boolean readsPlainJson(ValueDeserializer<?> deserializer, Map<String, Object> schema) {
    if ("string".equals(schema.get("type"))
        || deserializer.getClass().getName().startsWith("tools.jackson.")) {
      return true;
    }
    Object example = "boolean".equals(schema.get("type")) ? true : (Object) 7;
    return JsonValues.sameMeaning(tryRead(deserializer, example), example);
  }

  /**
   * With {@code @JsonFormat}, a number may be written as a string. The model then writes it so too.
   */
  private Map<String, Object> quoteIfRequired(Map<String, Object> schema, JsonFormat.Value format) {
    if (format.getShape() != JsonFormat.Shape.STRING || !JsonTypes.allows(schema, 0)) {
      return schema;
    }
    return addRule(
        Map.of("type", "string", "description", "A number in a string"),
        text -> {
          Object number = TextResults.parse(text.toString());
          return number instanceof Number
                  && JsonTypes.allows(schema, number)
                  && schema.get(ScalarRule.KEYWORD) instanceof ScalarRule rule
              ? rule.apply(number)
              : Reading.invalid(text, "must be a number in a string");
        });
  }

  private @Nullable Map<String, Object> describePrimitive(Class<?> type) {
    return switch (type.getName()) {
      case "java.lang.String", "java.lang.CharSequence" -> Map.of("type", "string");
      case "java.lang.Character" ->
          addRule(
              Map.of("type", "string", "minLength", 1, "maxLength", 1),
              text ->
                  text.toString().length() == 1
                      ? Reading.valid(text)
                      : Reading.invalid(text, "is not valid"));
      case "[B" -> Map.of("type", List.of("string", "array"), "description", "Base64");
      case "java.lang.Boolean" -> Map.of("type", "boolean");
      case "java.lang.Byte" -> describeInteger(Map.of("minimum", -128, "maximum", 127), Byte.SIZE);
      case "java.lang.Short" ->
          describeInteger(Map.of("minimum", -32_768, "maximum", 32_767), Short.SIZE);
      case "java.lang.Integer", "java.util.OptionalInt" -> describeInteger(Map.of(), Integer.SIZE);
      case "java.lang.Long", "java.util.OptionalLong" -> describeInteger(Map.of(), Long.SIZE);
      case "java.math.BigInteger" -> describeInteger(Map.of(), Integer.MAX_VALUE);
      case "java.lang.Float" -> describeNumber(number -> Float.isFinite(number.floatValue()));
      case "java.lang.Double", "java.lang.Number", "java.util.OptionalDouble" ->
          describeNumber(number -> Double.isFinite(number.doubleValue()));
      case "java.math.BigDecimal" -> describeNumber(ScalarSchemas::hasSmallScale);
      default -> null;
    };
  }

  /** The rule turns 2.0 into 2, so that the mapper can refuse every fraction. */
  private Map<String, Object> describeInteger(Map<String, Object> bounds, int bitCount) {
    return addRule(
        Members.with(bounds, "type", "integer"),
        value -> {
          BigDecimal number = JsonTypes.decimal((Number) value);
          if (!hasSmallScale(number) || number.toBigInteger().bitLength() >= bitCount) {
            return Reading.invalid(value, OUT_OF_RANGE);
          }
          return Reading.valid(value instanceof BigDecimal ? number.toBigInteger() : value);
        });
  }

  private Map<String, Object> describeNumber(Predicate<BigDecimal> isInRange) {
    return addRule(
        Map.of("type", "number"),
        value ->
            isInRange.test(JsonTypes.decimal((Number) value))
                ? Reading.valid(value)
                : Reading.invalid(value, OUT_OF_RANGE));
  }

  private static boolean hasSmallScale(BigDecimal number) {
    return Math.abs((long) number.scale()) <= MAX_SCALE;
  }

  /** The application may have given the type a pattern, or a deserializer for another format. */
  private Map<String, Object> describeText(
      TextFormat format, ValueDeserializer<?> deserializer, BeanProperty property) {
    JsonFormat.Value override = property.findPropertyFormat(context.getConfig(), format.type());
    if (override.hasPattern()) {
      return Map.of("type", "string", "description", "In the format " + override.getPattern());
    }
    if (tryRead(deserializer, format.example()) != null) {
      return addRule(format.toSchema(), format);
    }
    Object example =
        JsonReader.read(mapper.writeValueAsString(format.parser().apply(format.example())));
    return Map.of(
        "description", "Such as " + JsonWriter.writeDocument(requireNonNullElse(example, "")));
  }

  /** Each constant is offered as the mapper writes it, or else by a name that the mapper reads. */
  Map<String, Object> describeEnum(JavaType type, ValueDeserializer<?> deserializer) {
    List<Object> values = new ArrayList<>();
    for (Object constant : type.getRawClass().getEnumConstants()) {
      Stream.of(
              JsonReader.read(mapper.writeValueAsString(constant)),
              ((Enum<?>) constant).name(),
              constant.toString())
          .filter(json ->
              (json instanceof String || json instanceof Integer)
                  && constant.equals(tryRead(deserializer, json)))
          .findFirst()
          .ifPresent(values::add);
    }
    if (values.isEmpty()) {
      throw new UnsupportedTypeException(
          type.getRawClass(), "has no constant that the mapper reads");
    }
    return values.stream().allMatch(String.class::isInstance)
        ? Map.of("type", "string", "enum", values)
        : Map.of("enum", values);
  }

  private @Nullable Object tryRead(ValueDeserializer<?> deserializer, Object json) {
    try (JsonParser parser = mapper.createParser(JsonWriter.writeDocument(json))) {
      parser.nextToken();
      return deserializer.deserialize(parser, (DeserializationContext) parser.objectReadContext());
    } catch (RuntimeException _) {
      return null;
    }
  }

  private Map<String, Object> addRule(Map<String, Object> schema, ScalarRule rule) {
    return isForModel ? schema : Members.with(schema, ScalarRule.KEYWORD, rule);
  }
}
