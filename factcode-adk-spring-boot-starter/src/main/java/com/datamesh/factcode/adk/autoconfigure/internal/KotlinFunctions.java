package com.datamesh.factcode.adk.autoconfigure.internal;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;
import kotlin.reflect.KFunction;
import kotlin.reflect.KParameter;
import kotlin.reflect.jvm.KCallablesJvm;
import kotlin.reflect.jvm.ReflectJvmMapping;
import org.jspecify.annotations.Nullable;

/** Calls a Kotlin function, so that a missing argument gets its default value. */
final class KotlinFunctions {

  private KotlinFunctions() {}

  static @Nullable Object invoke(
      Method method, @Nullable Object target, @Nullable Object[] arguments)
      throws ReflectiveOperationException {
    KFunction<?> function = ReflectJvmMapping.getKotlinFunction(method);
    if (function == null || function.getParameters().stream().noneMatch(KParameter::isOptional)) {
      return method.invoke(target, arguments);
    }
    KCallablesJvm.setAccessible(function, true);
    Map<KParameter, @Nullable Object> values = new HashMap<>();
    int index = 0;
    for (KParameter parameter : function.getParameters()) {
      Object value = parameter.getKind() == KParameter.Kind.INSTANCE ? target : arguments[index++];
      if (value != null || !parameter.isOptional()) {
        values.put(parameter, value);
      }
    }
    return function.callBy(values);
  }
}
