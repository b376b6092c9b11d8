package com.datamesh.factcode.adk.autoconfigure.internal;

import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.AnnotatedMethod;

/** Resolves, validates, authorizes and calls one method as Spring MVC would. */
record SpringMethodSupport(
    @Nullable Object bean, Method method, ParameterSources sources, ArgumentValidator validator)
    implements MethodSupport {

  @Override
  public Source resolveParameter(int index) {
    return sources.resolve(new AnnotatedMethod(method).getMethodParameters()[index]);
  }

  @Override
  public List<String> validateArguments(
      @Nullable Object[] arguments, List<@Nullable String> names) {
    return validator.validateArguments(bean, method, arguments, names);
  }

  @Override
  public void checkAccess(@Nullable Object[] arguments) throws Throwable {
    if (OptionalModules.HAS_SECURITY) {
      MethodSecurity.checkAccess(bean, method, arguments);
    }
  }

  @Override
  public @Nullable Object invoke(
      Method callable, @Nullable Object target, @Nullable Object[] arguments)
      throws ReflectiveOperationException {
    return KotlinDetector.isKotlinReflectPresent()
            && KotlinDetector.isKotlinType(method.getDeclaringClass())
        ? KotlinFunctions.invoke(callable, target, arguments)
        : callable.invoke(target, arguments);
  }
}
