package com.datamesh.factcode.adk.autoconfigure.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.runner.tool.RegisteredTool;
import com.datamesh.factcode.adk.runner.tool.Tool;
import com.datamesh.factcode.adk.runner.tool.adk.AdkTools;
import com.datamesh.factcode.adk.runner.tool.method.JavaMethod;
import com.datamesh.factcode.adk.runner.tool.method.MethodTool;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.BaseTool;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.core.BridgeMethodResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Finds the tool methods of beans, which may be proxies. */
public final class BeanTools {
  private static final String TOOL = "org.springframework.ai.tool.annotation.Tool";

  private BeanTools() {}

  /**
   * Returns the tools of beans, ADK's tools and Spring AI's callbacks, in the order of their names.
   */
  public static Toolbox createToolbox(List<Object> sources, SpringToolEnvironment environment) {
    Map<String, RegisteredTool> tools = new TreeMap<>();
    Map<String, Object> originsByName = new HashMap<>();
    for (Object source : sources) {
      registerAll(source, environment)
          .forEach((origin, tool) -> {
            String name = tool.definition().name();
            Object other = originsByName.putIfAbsent(name, origin);
            checkArgument(
                other == null, "Two tools have the name %s: %s and %s.", name, other, origin);
            tools.put(name, tool);
          });
    }
    return new Toolbox(tools.values().stream());
  }

  /** Returns each tool by its method, or else by the class of its source. */
  private static Map<Object, RegisteredTool> registerAll(
      Object source, SpringToolEnvironment environment) {
    if (source instanceof BaseTool tool) {
      return Map.of(source.getClass(), AdkTools.register(tool, environment));
    }
    if (OptionalModules.HAS_SPRING_AI && SpringAiCallbacks.isCallback(source)) {
      return Map.of(source.getClass(), SpringAiCallbacks.register(source, Map.of(), environment));
    }
    Map<Object, RegisteredTool> tools = new LinkedHashMap<>();
    toolMethodsOf(source)
        .forEach((method, owner) ->
            tools.put(
                method,
                RegisteredTool.create(
                    owner.getSimpleName() + "." + method.getName(),
                    _ -> createTool(source, owner, method, environment),
                    environment)));
    checkArgument(
        !tools.isEmpty(),
        "%s has no method with ADK's @Schema or Spring AI's @Tool.",
        userClassOf(source).getName());
    return tools;
  }

  private static Tool createTool(
      Object bean, Class<?> owner, Method method, ToolEnvironment environment) {
    JavaMethod javaMethod =
        new JavaMethod(
            bean,
            owner,
            annotatedDeclarationOf(method),
            callableOn(bean, method),
            /* usesAdkNames= */ true);
    return AnnotatedElementUtils.hasAnnotation(method, Schema.class)
        ? new MethodTool(
            javaMethod.getAdkName(),
            javaMethod.getAdkDescription(),
            javaMethod,
            environment,
            Map.of())
        : SpringAiMethods.createTool(javaMethod, environment);
  }

  /** Returns each tool method, with the type in which its generic types are resolved. */
  private static Map<Method, Class<?>> toolMethodsOf(Object bean) {
    Class<?> userClass = userClassOf(bean);
    List<Class<?>> owners = new ArrayList<>(List.of(userClass));
    for (Class<?> type : bean.getClass().getInterfaces()) {
      if (!type.isAssignableFrom(userClass)) { // The class behind a repository lacks its interface.
        owners.add(type);
      }
    }
    Map<Method, Class<?>> methods = new LinkedHashMap<>();
    for (Class<?> owner : owners) {
      MethodIntrospector.selectMethods(owner, (ReflectionUtils.MethodFilter) BeanTools::isTool)
          .forEach(method -> methods.putIfAbsent(method, owner));
    }
    return methods;
  }

  private static boolean isTool(Method method) {
    return AnnotatedElementUtils.hasAnnotation(method, Schema.class)
        || (OptionalModules.HAS_SPRING_AI && SpringAiMethods.isTool(method));
  }

  /** Returns {@code Object} for a proxy that has only interfaces, such as an HTTP client. */
  private static Class<?> userClassOf(Object bean) {
    Class<?> target = AopProxyUtils.ultimateTargetClass(bean);
    return Proxy.isProxyClass(target) ? Object.class : ClassUtils.getUserClass(target);
  }

  /** Returns the method itself, or the method of a supertype that makes it a tool. */
  private static Method annotatedDeclarationOf(Method method) {
    MergedAnnotations annotations = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    MergedAnnotation<?> schema = annotations.get(Schema.class);
    return (Method)
        requireNonNull((schema.isPresent() ? schema : annotations.get(TOOL)).getSource());
  }

  private static Method callableOn(Object bean, Method method) {
    if (Modifier.isStatic(method.getModifiers()) || !Proxy.isProxyClass(bean.getClass())) {
      return method;
    }
    // The interface's method may have a type variable where the class's method has its value.
    return Stream.of(bean.getClass().getInterfaces())
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(candidate ->
            candidate.equals(method)
                || BridgeMethodResolver.getMostSpecificMethod(candidate, userClassOf(bean))
                    .equals(method))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException("Its bean's proxy has no interface with this method."));
  }
}
