package com.datamesh.factcode.adk.internal.tool;

import com.datamesh.factcode.adk.internal.json.ValueMappers;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * How an application binds, validates, writes and fails in its controllers, so that its tools can
 * do the same. The default methods are for a host without Spring.
 */
public interface ToolEnvironment {
  ToolEnvironment DEFAULT = new ToolEnvironment() {};

  /** Returns a mapper from {@link ValueMappers}. */
  default JsonMapper getMapper() {
    return ValueMappers.getDefault();
  }

  /**
   * Returns what the application adds to the calls of one method.
   *
   * @param bean the object that is called, which may be a proxy, or null for a static method
   * @param method the declaration that is nearest to {@code owner}
   * @param owner the bean's class behind any proxy
   * @throws IllegalArgumentException if the method cannot be a tool
   */
  default MethodSupport createSupport(@Nullable Object bean, Method method, Class<?> owner) {
    return new MethodSupport() {};
  }

  /** Returns one error for each constraint that a function's input violates. */
  default List<String> validateInput(@Nullable Object input) {
    return List.of();
  }

  /** Returns the part of a returned value that a controller would write. */
  default @Nullable Object getBody(@Nullable Object returned) {
    return returned instanceof Optional<?> optional ? getBody(optional.orElse(null)) : returned;
  }

  /** Returns the error value for an exception that the model may be told about. */
  default Optional<Map<String, Object>> mapException(Throwable failure) {
    return Optional.empty();
  }
}
