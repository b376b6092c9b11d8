package com.datamesh.factcode.adk.runner.tool.adk;

import static com.datamesh.factcode.adk.internal.json.Members.objectOrEmpty;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.Members;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.google.adk.tools.BaseTool;
import com.google.genai.types.FunctionDeclaration;
import com.google.genai.types.Schema;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Turns the declaration of an ADK tool into a definition with a JSON Schema. */
final class Declarations {

  private static final Map<String, Object> NO_PARAMETERS =
      Members.of("type", "object", "properties", Map.of(), "additionalProperties", false);

  private Declarations() {}

  static ToolDefinition definitionOf(BaseTool tool) {
    FunctionDeclaration declaration =
        tool.declaration()
            .orElseThrow(() -> new IllegalArgumentException("It has no function declaration."));
    Map<String, Object> schema =
        declaration
            .parametersJsonSchema()
            .map(json -> objectOrEmpty(JsonValues.freeze(json, JsonValues.MAX_DEPTH)))
            .or(() -> declaration.parameters().map(Declarations::toJsonSchema))
            .orElse(NO_PARAMETERS);
    String description =
        declaration.description().orElse(requireNonNullElse(tool.description(), ""));
    return ToolDefinition.of(tool.name(), description, schema);
  }

  /** Gemini's schema is a dialect of OpenAPI. Most of its keywords are those of JSON Schema. */
  private static Map<String, Object> toJsonSchema(Schema gemini) {
    // Sorted maps give the same text in every process, which prompt caches depend on.
    Map<String, Object> schema = new TreeMap<>(MessageJson.readObject(gemini.toJson()));
    schema.keySet().removeAll(List.of("type", "nullable", "example", "propertyOrdering"));
    schema.remove("format", "enum");
    gemini.items().ifPresent(items -> schema.put("items", toJsonSchema(items)));
    gemini
        .anyOf()
        .ifPresent(
            all -> schema.put("anyOf", all.stream().map(Declarations::toJsonSchema).toList()));
    gemini.properties().ifPresent(all -> schema.put("properties", toJsonSchemas(all)));

    String type = gemini.type().map(name -> name.toString().toLowerCase(Locale.ROOT)).orElse("");
    if (!type.isEmpty() && !type.equals("type_unspecified")) {
      schema.put("type", gemini.nullable().orElse(false) ? List.of(type, "null") : type);
    }
    if (type.equals("integer") || type.equals("number")) {
      // Gemini lists the choices of a number as strings.
      gemini
          .enum_()
          .ifPresent(all -> schema.put("enum", all.stream().map(BigDecimal::new).toList()));
    }
    return schema;
  }

  private static Map<String, Object> toJsonSchemas(Map<String, Schema> properties) {
    Map<String, Object> schemas = new TreeMap<>();
    properties.forEach((name, property) -> schemas.put(name, toJsonSchema(property)));
    return schemas;
  }
}
