package com.datamesh.factcode.adk.autoconfigure.internal;

import static java.util.Objects.requireNonNullElse;

import jakarta.validation.ConstraintDeclarationException;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.ElementKind;
import jakarta.validation.Path;
import jakarta.validation.Valid;
import jakarta.validation.Validator;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.Advised;
import org.springframework.core.MethodParameter;
import org.springframework.core.annotation.AnnotatedMethod;
import org.springframework.validation.annotation.Validated;
import org.springframework.validation.annotation.ValidationAnnotationUtils;
import org.springframework.validation.beanvalidation.MethodValidationAdapter;

/** Checks a method's arguments with the application's validator, as Spring MVC does. */
record ArgumentValidator(Validator validator) {
  /** Throws if the class declares constraints in a way that Bean Validation forbids. */
  void checkDeclarations(Class<?> type) {
    try {
      var _ = validator.getConstraintsForClass(type);
    } catch (ConstraintDeclarationException e) {
      throw new IllegalArgumentException(
          "Its class's constraints cannot be checked. " + e.getMessage(), e);
    }
  }

  /**
   * Returns the path and the message of each constraint that is violated, sorted.
   *
   * @param bean null for a static method, whose own parameters Bean Validation does not cover
   * @param names null for a parameter that the model does not supply
   */
  List<String> validateArguments(
      @Nullable Object bean,
      Method method,
      @Nullable Object[] arguments,
      List<@Nullable String> names) {
    Set<String> lines = new TreeSet<>();
    Class<?>[] groups = new Class<?>[0];
    if (bean != null) {
      Object target = behindProxies(bean, method);
      groups = ValidationAnnotationUtils.determineValidationGroups(target, method);
      new MethodValidationAdapter(validator)
          .invokeValidatorForArguments(target, method, arguments, groups)
          .forEach(each -> lines.add(describe("", each, names)));
    }
    // A service often has no @Valid, because its controller has it. A tool has no controller.
    for (MethodParameter parameter : new AnnotatedMethod(method).getMethodParameters()) {
      Validated own = parameter.getParameterAnnotation(Validated.class);
      int index = parameter.getParameterIndex();
      String name = names.get(index);
      if (name != null
          && (own != null || bean == null || !parameter.hasParameterAnnotation(Valid.class))) {
        validate(name, arguments[index], own == null ? groups : own.value(), lines);
      }
    }
    return List.copyOf(lines);
  }

  List<String> validateInput(@Nullable Object input) {
    Set<String> lines = new TreeSet<>();
    validate("", input, new Class<?>[0], lines);
    return List.copyOf(lines);
  }

  /** Validates an object, or each object in a container. */
  private void validate(String path, @Nullable Object value, Class<?>[] groups, Set<String> lines) {
    switch (value) {
      case null -> {}
      case Optional<?> optional -> validate(path, optional.orElse(null), groups, lines);
      case Object[] array -> validate(path, Arrays.asList(array), groups, lines);
      case Collection<?> elements -> {
        int index = 0;
        for (Object element : elements) {
          validate(path + "[" + index++ + "]", element, groups, lines);
        }
      }
      case Map<?, ?> map ->
          map.forEach((key, element) -> validate(path + "[" + key + "]", element, groups, lines));
      default ->
          validator
              .validate(value, groups)
              .forEach(each -> lines.add(describe(path, each, List.of())));
    }
  }

  /** The validator reads the object's class, and would miss constraints on a proxy's class. */
  private static Object behindProxies(Object bean, Method method) {
    if (!(bean instanceof Advised proxy)) {
      return bean;
    }
    try {
      Object target = proxy.getTargetSource().getTarget();
      if (target == null) {
        return bean;
      }
      proxy.getTargetSource().releaseTarget(target);
      Object innermost = behindProxies(target, method);
      return method.getDeclaringClass().isInstance(innermost) ? innermost : bean;
    } catch (Exception e) {
      throw new IllegalStateException("The bean behind a proxy is not available", e);
    }
  }

  /** Returns a line such as {@code lines[0].count must be greater than 0}. */
  private static String describe(
      String root, ConstraintViolation<?> violation, List<@Nullable String> names) {
    StringBuilder field = new StringBuilder(root);
    for (Path.Node node : violation.getPropertyPath()) {
      if (node.isInIterable()) {
        field
            .append('[')
            .append(requireNonNullElse(node.getIndex(), requireNonNullElse(node.getKey(), "")))
            .append(']');
      }
      if (node.getKind() == ElementKind.PARAMETER) {
        field.append(
            requireNonNullElse(
                names.get(node.as(Path.ParameterNode.class).getParameterIndex()), node.getName()));
      } else if (node.getKind() == ElementKind.PROPERTY) {
        field.append('.').append(node.getName());
      }
    }
    return (field + " " + violation.getMessage()).strip();
  }
}
