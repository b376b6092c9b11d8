package com.datamesh.factcode.adk.runner.tool.method;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.json.JsonTypes;
import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import java.io.Writer;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/** Calls a function whose one input is the whole object of arguments. */
public final class FunctionInputTool implements Tool {
  private final Function<@Nullable Object, @Nullable Object> function;
  private final ToolEnvironment environment;
  private final ToolDefinition definition;
  private final Map<String, Object> checkedSchema;
  private final Parameters.Binding binding;

  /** {@code inputType} is {@code Void} for a function without input. */
  public FunctionInputTool(
      String name,
      String description,
      Type inputType,
      Function<@Nullable Object, @Nullable Object> function,
      ToolEnvironment environment) {
    JsonMapper mapper = environment.getMapper();
    JavaType type = mapper.constructType(inputType);
    TypeSchemas checkedTypes = new TypeSchemas(mapper, /* isForModel= */ false);
    this.function = function;
    this.environment = environment;
    this.definition =
        ToolDefinition.of(
            name,
            description,
            describeInput(type, new TypeSchemas(mapper, /* isForModel= */ true)));
    this.checkedSchema = describeInput(type, checkedTypes);
    this.binding =
        type.hasRawClass(Void.class)
            ? _ -> null
            : Parameters.createBinding("", mapper.readerFor(type), checkedTypes);
  }

  private static Map<String, Object> describeInput(JavaType type, TypeSchemas schemas) {
    Map<String, Object> schema =
        type.hasRawClass(Void.class)
            ? new ObjectSchema().toJson()
            : schemas.describeParameter(type, Annotations.NONE);
    checkArgument(
        JsonTypes.allows(schema, Map.of()),
        "Its input is not read from a JSON object. Wrap the input in a record.");
    return schemas.addDefinitions(schema);
  }

  @Override
  public ToolDefinition definition() {
    return definition;
  }

  @Override
  public PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException {
    Object input =
        binding.bind(Tool.readArguments(checkedSchema, arguments, ArgumentReader.Mode.BIND));
    ToolException.throwIfInvalid(environment.validateInput(input));
    return _ -> function.apply(input);
  }

  @Override
  public void writeResult(Writer out, @Nullable Object value) {
    environment.getMapper().writeValue(out, value);
  }
}
