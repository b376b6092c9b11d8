package com.datamesh.factcode.adk.internal.json;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses JSON text into maps, lists and exact numbers. It keeps nothing between two parses. */
public final class JsonReader {

  /** For what a tool or a provider wrote. Long numbers are slow to parse, so 1,000 digits pass. */
  private static final ObjectReader STRICT =
      reader(StreamReadConstraints.DEFAULT_MAX_NUM_LEN, StreamReadConstraints.DEFAULT_MAX_DEPTH)
          .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

  /** For a tool's result. A host's mapper may write a member twice, such as the id of a subtype. */
  private static final ObjectReader RESULT =
      reader(StreamReadConstraints.DEFAULT_MAX_NUM_LEN, JsonValues.MAX_DEPTH);

  /** For a call's arguments. Models often write a line break in a string without escaping it. */
  private static final ObjectReader ARGUMENTS =
      STRICT
          .with(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** For what a host built or stored. It takes any number that can be written. */
  private static final ObjectReader STORED =
      reader(Integer.MAX_VALUE, StreamReadConstraints.DEFAULT_MAX_DEPTH)
          .with(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .withFeatures(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA);

  private static final Pattern SURROGATE_OR_BACKSLASH =
      Pattern.compile("\\\\(?:u((?i)d[89a-f][0-9a-f]{2})|\\\\)");

  private interface Parsing {
    @Nullable Object apply(JsonParser in) throws IOException;
  }

  private JsonReader() {}

  public static @Nullable Object read(String json) {
    return read(STRICT, json);
  }

  static @Nullable Object readResult(String json) {
    return read(RESULT, json);
  }

  /** Throws unless {@link #readResult} can read the text. It builds no values, so it is faster. */
  static void checkResult(String json) {
    var _ =
        parse(
            RESULT,
            json,
            in -> {
              in.nextToken();
              checkArgument(in.skipChildren().nextToken() == null, "Malformed JSON");
              return null;
            });
  }

  /** Some models repeat their object, as in <code>{}{}</code>. Identical objects are read once. */
  public static @Nullable Object readArguments(String json) {
    return parse(
        ARGUMENTS,
        json,
        in -> {
          Object first = ARGUMENTS.readValue(in);
          while (in.nextToken() != null) {
            checkArgument(
                first instanceof Map && first.equals(ARGUMENTS.readValue(in)), "Malformed JSON");
          }
          return first;
        });
  }

  /** Reads an immutable value that a person may have typed, or an editor saved. */
  public static @Nullable Object readStored(String json, int levels) {
    return JsonValues.freeze(
        read(STORED, json.startsWith("\uFEFF") ? json.substring(1) : json), levels);
  }

  private static ObjectReader reader(int maxDigits, int maxDepth) {
    JsonFactory factory =
        JsonFactory.builder()
            // All parses would share one table of names, which keeps the names and can overflow.
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(
                StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxNumberLength(maxDigits)
                    .maxNestingDepth(maxDepth)
                    .build())
            .build();
    return JsonMapper.builder(factory)
        .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .build()
        .readerFor(Object.class);
  }

  private static @Nullable Object read(ObjectReader reader, String json) {
    return parse(reader, json, reader::readValue);
  }

  // Jackson's exceptions quote the input, so none is passed on.
  private static @Nullable Object parse(ObjectReader reader, String json, Parsing parsing) {
    try (JsonParser in = reader.createParser(unescapeSurrogates(json))) {
      return parsing.apply(in);
    } catch (StreamConstraintsException | NumberFormatException e) {
      throw new IllegalArgumentException("The JSON is nested too deeply or has an overlong number");
    } catch (JsonProcessingException e) {
      JsonLocation at = e.getLocation();
      throw new IllegalArgumentException(
          (e.getOriginalMessage().startsWith("Duplicate") ? "Repeated member" : "Malformed JSON")
              + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Jackson refuses half a surrogate pair in a member's name, but only if it is escaped. */
  private static String unescapeSurrogates(String json) {
    if (!json.contains("\\u")) {
      return json;
    }
    return SURROGATE_OR_BACKSLASH
        .matcher(json)
        .replaceAll(escape ->
            escape.group(1) == null
                ? "$0"
                : Character.toString(Integer.parseInt(escape.group(1), 16)));
  }
}
