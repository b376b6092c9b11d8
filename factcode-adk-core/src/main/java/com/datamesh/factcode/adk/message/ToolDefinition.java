package com.datamesh.factcode.adk.message;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.internal.json.Members;
import java.util.Map;

/** A tool as the model is told of it. */
public final class ToolDefinition extends JsonView {

  private final String name;
  private final String description;
  private final Map<String, Object> parameters;

  ToolDefinition(Map<String, Object> json) {
    super(json);
    name = Members.string(json, "name");
    description = Members.string(json, "description", "");
    parameters = Members.object(json, "parameters");
  }

  /** Creates a definition whose {@code parameters} are a JSON Schema. */
  public static ToolDefinition of(String name, String description, Map<String, ?> parameters) {
    Map<String, Object> schema = JsonValues.freezeObject(parameters);
    return new ToolDefinition(
        Members.of("name", name, "description", description, "parameters", schema));
  }

  public String name() {
    return name;
  }

  public String description() {
    return description;
  }

  /** Returns the JSON Schema of the arguments, deeply immutable. */
  public Map<String, Object> parameters() {
    return parameters;
  }
}
