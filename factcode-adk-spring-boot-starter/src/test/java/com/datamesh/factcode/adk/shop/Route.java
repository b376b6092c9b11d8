package com.datamesh.factcode.adk.shop;

import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.tools.FunctionTool;
import java.lang.reflect.Method;
import java.util.List;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** The ways to offer a Java method as a tool. */
enum Route {
  FACTORY,
  ADK,
  SPRING_AI;

  /** Offers one method of the bean, which has both ADK's and Spring AI's annotation if needed. */
  Toolbox createToolbox(ApplicationContext application, Object bean, String name) {
    Method method = ClassUtils.getMethod(ClassUtils.getUserClass(bean), name, (Class<?>[]) null);
    return switch (this) {
      case FACTORY -> application.getBean(ToolboxFactory.class).create(bean).only(name);
      case SPRING_AI -> SpringAiTools.toolbox(ToolCallbacks.from(bean)).only(name);
      case ADK -> Toolbox.of(List.of(FunctionTool.create(bean, method)));
    };
  }
}
