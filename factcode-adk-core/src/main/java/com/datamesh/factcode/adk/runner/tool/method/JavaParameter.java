package com.datamesh.factcode.adk.runner.tool.method;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.ToolContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One parameter of a tool's method.
 *
 * @param name the name that the model uses
 */
record JavaParameter(String name, Type type, Annotations annotations) {

  /**
   * Prefixes of the annotations that describe a value, or say that it is in a request's body, query
   * or path. Any other annotation may tell a framework to supply the value, such as the user.
   */
  private static final List<String> KNOWN_ANNOTATIONS =
      List.of(
          "com.fasterxml.jackson.annotation.JsonProperty",
          "com.google.adk.",
          "com.google.errorprone.",
          "io.micrometer.",
          "io.opentelemetry.",
          "io.swagger.",
          "jakarta.validation.",
          "java.lang.",
          "org.apache.ibatis.annotations.Param",
          "org.springdoc.",
          "org.springframework.ai.",
          "org.springframework.data.repository.query.Param",
          "org.springframework.format.",
          "org.springframework.security.core.parameters.P",
          "org.springframework.validation.",
          "org.springframework.web.bind.annotation.PathVariable",
          "org.springframework.web.bind.annotation.RequestBody",
          "org.springframework.web.bind.annotation.RequestParam");

  /** Takes the same parameter from each declaration of a method. The first gives the Java name. */
  static JavaParameter of(List<Parameter> declarations, Type type, boolean usesAdkName) {
    Annotations annotations =
        new Annotations(
            declarations.stream().flatMap(each -> Stream.of(each.getAnnotations())).toList(),
            declarations.stream().map(Parameter::getAnnotatedType).toList());
    for (Annotation annotation : annotations.declared()) {
      if (usesAdkName && annotation instanceof Schema schema && !schema.name().isEmpty()) {
        return new JavaParameter(schema.name(), type, annotations);
      }
    }
    checkArgument(
        declarations.getFirst().isNamePresent(),
        "Its parameters have no names. Compile with -parameters, or name each with @Schema.");
    return new JavaParameter(declarations.getFirst().getName(), type, annotations);
  }

  boolean isOptionalForAdk() {
    return annotations.findAttribute("Schema", "optional").equals(Optional.of(true));
  }

  boolean isMarkedOptional() {
    return isOptionalForAdk()
        || annotations.findAttribute("ToolParam", "required").equals(Optional.of(false))
        || annotations.has("Nullable");
  }

  /** Throws unless the model may supply this parameter. */
  void checkModelMaySupply() {
    checkArgument(
        !type.equals(ToolContext.class),
        "It takes a ToolContext, but a toolbox runs outside ADK's session. Remove the parameter.");
    // ADK hides these two names from the model, so the model must not be allowed to set them.
    checkArgument(
        !name.equals("toolContext") && !name.equals("inputStream"),
        "ADK reserves the parameter name %s.",
        name);
    for (Annotation annotation : annotations.declared()) {
      checkArgument(
          isKnown(annotation.annotationType()),
          "Its parameter %s has @%s, so the model must not supply it. Offer a method without that parameter. For the caller's principal, use ToolboxFactory.",
          name,
          annotation.annotationType().getSimpleName());
    }
  }

  private static boolean isKnown(Class<? extends Annotation> type) {
    // A repeated constraint is in a container such as Pattern.List.
    Class<?> outerType = requireNonNullElse(type.getEnclosingClass(), type);
    return KNOWN_ANNOTATIONS.stream().anyMatch(type.getName()::startsWith)
        || type.getSimpleName().matches("(?i)nullable|no[nt]null|checkForNull")
        || Stream.of(type, outerType)
            .anyMatch(each ->
                new Annotations(List.of(each.getAnnotations()), List.of()).has("Constraint"));
  }
}
