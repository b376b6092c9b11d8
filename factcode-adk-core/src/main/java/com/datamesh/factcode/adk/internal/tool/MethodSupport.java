package com.datamesh.factcode.adk.internal.tool;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an application adds to the calls of one tool method. The default methods add nothing. */
public interface MethodSupport {

  /** Where a parameter's value comes from. */
  sealed interface Source {}

  /** The model writes the value as the JSON of the parameter's type. */
  record FromJson(boolean isOptional) implements Source {}

  /** The model may write a {@code jsonType}, from which {@code converter} makes the value. */
  record Converted(Class<?> jsonType, Function<@Nullable Object, @Nullable Object> converter)
      implements Source {}

  /** The application supplies the value, and the model never sees the parameter. */
  record Supplied(Supplier<@Nullable Object> supplier) implements Source {}

  /** Throws an {@link IllegalArgumentException} if the parameter has no safe source. */
  default Source resolveParameter(int index) {
    return new FromJson(false);
  }

  /**
   * Returns one error for each constraint that the arguments violate.
   *
   * @param names what the model calls each parameter, or null for one that it does not see
   */
  default List<String> validateArguments(
      @Nullable Object[] arguments, List<@Nullable String> names) {
    return List.of();
  }

  /** Throws if method security would deny the call. It does not run the method. */
  default void checkAccess(@Nullable Object[] arguments) throws Throwable {}

  default @Nullable Object invoke(
      Method callable, @Nullable Object bean, @Nullable Object[] arguments)
      throws ReflectiveOperationException {
    return callable.invoke(bean, arguments);
  }
}
