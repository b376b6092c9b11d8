package com.datamesh.factcode.adk.internal.schema;

import com.datamesh.factcode.adk.internal.json.JsonReader;
import com.datamesh.factcode.adk.internal.json.JsonTypes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Corrects the type mismatches of small models, such as {@code "5"} for 5. */
final class ArgumentCoercion {

  private ArgumentCoercion() {}

  /**
   * Returns the one other form of {@code value} that the schema allows, if there is exactly one.
   */
  static Optional<Object> coerce(Map<String, Object> schema, @Nullable Object value) {
    List<?> allowed =
        listCandidates(schema, value)
            .filter(candidate -> ValueKeywords.checkType(schema, candidate).isValid())
            .distinct()
            .toList();
    return allowed.size() == 1 ? Optional.of(allowed.getFirst()) : Optional.empty();
  }

  private static Stream<?> listCandidates(Map<String, Object> schema, @Nullable Object value) {
    if (value instanceof Integer || value instanceof Long || value instanceof BigInteger) {
      return Stream.of(value.toString());
    }
    if (!(value instanceof String text)) {
      return Stream.empty();
    }
    List<?> constants = ValueKeywords.getConstants(schema);
    Stream<?> inOtherCase =
        mayChangeCase(text, constants)
            ? constants.stream()
                .filter(each -> each instanceof String name && name.equalsIgnoreCase(text))
            : Stream.empty();
    // In many countries, 1.000 is a thousand.
    Stream<?> literal =
        Stream.ofNullable(parseLiteral(text))
            .filter(each ->
                !(each instanceof BigDecimal) || JsonTypes.namedBy(schema).contains("number"));
    return Stream.concat(inOtherCase, literal);
  }

  /**
   * Case can carry meaning, as in mW and MW. It does not if the text has only one case, and every
   * constant only the other.
   */
  static boolean mayChangeCase(String text, List<?> constants) {
    Stream<String> names =
        constants.stream().filter(String.class::isInstance).map(String.class::cast);
    return isLowerCase(text)
        ? names.allMatch(ArgumentCoercion::isUpperCase)
        : isUpperCase(text) && names.allMatch(ArgumentCoercion::isLowerCase);
  }

  private static boolean isLowerCase(String text) {
    return text.codePoints().noneMatch(Character::isUpperCase);
  }

  private static boolean isUpperCase(String text) {
    return text.codePoints().noneMatch(Character::isLowerCase);
  }

  /** Returns the number, boolean, array or object that the text spells, or else null. */
  private static @Nullable Object parseLiteral(String text) {
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Boolean.valueOf(text);
    }
    try {
      Object value = JsonReader.readArguments(text);
      return value instanceof String ? null : value;
    } catch (IllegalArgumentException _) {
      return null;
    }
  }
}
