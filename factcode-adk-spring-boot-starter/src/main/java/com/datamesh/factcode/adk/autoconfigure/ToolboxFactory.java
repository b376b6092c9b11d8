package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.autoconfigure.internal.BeanTools;
import com.datamesh.factcode.adk.autoconfigure.internal.SpringToolEnvironment;
import com.datamesh.factcode.adk.runner.Toolbox;
import java.util.List;

/**
 * Offers the methods of Spring beans as tools. Inject it, and create each toolbox once.
 *
 * <p>A tool method behaves as it would behind a controller. It is called through the bean's proxy,
 * the application's validator checks its arguments, and the application's mapper binds them and
 * writes its value. A denial by Spring Security gives {@code FORBIDDEN}, and each {@link ToolError}
 * bean maps one more type of exception.
 */
public final class ToolboxFactory {
  private final SpringToolEnvironment toolEnvironment;

  ToolboxFactory(SpringToolEnvironment toolEnvironment) {
    this.toolEnvironment = toolEnvironment;
  }

  /**
   * Creates a toolbox of each method that has ADK's {@code @Schema} or Spring AI's {@code @Tool},
   * in the order of the tools' names. An argument may also be one of ADK's tools, or a {@code
   * ToolCallback}.
   *
   * @throws IllegalArgumentException if a bean has no such method, if two tools have the same name,
   *     or if a method cannot be supported. The message names the bean or the tool.
   */
  public Toolbox create(Object... beans) {
    return BeanTools.createToolbox(List.of(beans), toolEnvironment);
  }

  SpringToolEnvironment getEnvironment() {
    return toolEnvironment;
  }
}
