package com.datamesh.factcode.adk.runner.tool.method;

import com.datamesh.factcode.adk.internal.json.ValueWriter;
import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.tool.CallScope;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.ToolException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Calls a Java method as a controller would be called: it binds each argument with the
 * application's mapper, asks the application's validator, and calls the method through its proxy.
 */
public final class MethodTool implements Tool {

  private final JavaMethod method;
  private final MethodSupport support;
  private final ValueWriter resultWriter;
  private final ToolDefinition definition;
  private final Map<String, Object> checkedSchema;
  private final List<@Nullable String> names = new ArrayList<>();

  /** For each parameter, what makes its value from the model's argument. */
  private final List<Parameters.Binding> bindings = new ArrayList<>();

  /**
   * Throws an {@link IllegalArgumentException} with the reason if the method cannot be a tool.
   *
   * @param fixedArguments values by their parameter's type. The model never sees such a parameter.
   */
  public MethodTool(
      String name,
      String description,
      JavaMethod method,
      ToolEnvironment environment,
      Map<Class<?>, Object> fixedArguments) {
    JsonMapper mapper = environment.getMapper();
    this.method = method;
    this.resultWriter = ReturnType.createWriter(method, mapper);
    this.support = method.createSupport(environment);
    Parameters parameters = new Parameters(mapper);
    for (JavaParameter parameter : method.getParameters()) {
      Object fixed = fixedArguments.get(parameter.type());
      MethodSupport.Source source =
          fixed == null
              ? support.resolveParameter(names.size())
              : new MethodSupport.Supplied(() -> fixed);
      names.add(source instanceof MethodSupport.Supplied ? null : parameter.name());
      bindings.add(parameters.addParameter(parameter, source));
    }
    this.definition = ToolDefinition.of(name, description, parameters.getOfferedSchema());
    this.checkedSchema = parameters.getCheckedSchema();
  }

  @Override
  public ToolDefinition definition() {
    return definition;
  }

  @Override
  public PreparedCall prepareCall(Map<String, Object> arguments) throws ToolException {
    Map<String, Object> checked =
        Tool.readArguments(checkedSchema, arguments, ArgumentReader.Mode.BIND);
    @Nullable Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      String name = names.get(i);
      values[i] = bindings.get(i).bind(name == null ? null : checked.get(name));
    }
    ToolException.throwIfInvalid(support.validateArguments(values, names));
    return new PreparedCall() {
      @Override
      public @Nullable Object run(CallScope scope) throws Throwable {
        return method.invoke(support, values);
      }

      @Override
      public void checkAccess() throws Throwable {
        support.checkAccess(values);
      }
    };
  }

  @Override
  public void writeResult(Writer out, @Nullable Object value) {
    resultWriter.write(out, value);
  }
}
