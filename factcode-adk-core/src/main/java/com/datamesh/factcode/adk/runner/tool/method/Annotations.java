package com.datamesh.factcode.adk.runner.tool.method;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The annotations of one parameter or property. They are read by name, because Bean Validation and
 * Spring AI are optional.
 *
 * @param types the type in each declaration, with its type annotations
 */
record Annotations(List<Annotation> declared, List<AnnotatedType> types) {
  static final Annotations NONE = new Annotations(List.of(), List.of());

  Stream<Annotation> stream() {
    return Stream.concat(
        declared.stream(), types.stream().flatMap(type -> Stream.of(type.getAnnotations())));
  }

  /** Returns the annotations of the last type argument, as in {@code List<@Min(0) Integer>}. */
  Annotations getContentAnnotations() {
    List<AnnotatedType> contentTypes = new ArrayList<>();
    for (AnnotatedType type : types) {
      if (type instanceof AnnotatedParameterizedType parameterized) {
        contentTypes.add(List.of(parameterized.getAnnotatedActualTypeArguments()).getLast());
      }
    }
    return new Annotations(List.of(), contentTypes);
  }

  boolean has(String simpleName) {
    return filterByName(simpleName).findAny().isPresent();
  }

  /** Returns an attribute of the first annotation with this name that has the attribute. */
  Optional<Object> findAttribute(String simpleName, String attribute) {
    return filterByName(simpleName)
        .flatMap(each -> findAttribute(each, attribute).stream())
        .findFirst();
  }

  /** An empty string counts as no value. */
  static Optional<Object> findAttribute(Annotation annotation, String name) {
    try {
      return Optional.of(annotation.annotationType().getMethod(name).invoke(annotation))
          .filter(value -> !value.equals(""));
    } catch (ReflectiveOperationException _) {
      return Optional.empty();
    }
  }

  /** Returns the description in ADK's, Swagger's, Spring AI's or Jackson's annotation. */
  Optional<String> findDescription() {
    return findAttribute("Schema", "description")
        .or(() -> findAttribute("ToolParam", "description"))
        .or(() -> findAttribute("JsonPropertyDescription", "value"))
        .map(Object::toString);
  }

  private Stream<Annotation> filterByName(String simpleName) {
    return stream().filter(each -> each.annotationType().getSimpleName().equals(simpleName));
  }
}
