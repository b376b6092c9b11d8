package com.datamesh.factcode.adk.autoconfigure.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.KotlinDetector;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Decides who supplies each parameter of a tool's method: the model, or the application. */
record ParameterSources(
    ListableBeanFactory beans, Environment properties, StartupChecks startupChecks) {

  private static final Set<String> PAGEABLE_TYPES =
      Set.of(
          "org.springframework.data.domain.Pageable",
          "org.springframework.data.domain.PageRequest");

  /** Spring MVC takes these from the request's headers, although they are simple values. */
  private static final List<Class<?>> HEADER_TYPES =
      List.of(Locale.class, TimeZone.class, ZoneId.class);

  /** Throws an {@link IllegalArgumentException} if neither can supply the parameter safely. */
  MethodSupport.Source resolve(MethodParameter parameter) {
    Optional<MethodSupport.Source> principal =
        OptionalModules.HAS_SECURITY ? Principals.resolve(parameter, beans) : Optional.empty();
    if (principal.isPresent()) {
      return principal.get();
    }
    if (PAGEABLE_TYPES.contains(parameter.getParameterType().getName())) {
      return Pageables.resolve(parameter, beans, properties);
    }
    return OptionalModules.HAS_WEB
        ? resolveInWebApplication(parameter)
        : new MethodSupport.FromJson(isOptionalInKotlin(parameter));
  }

  private MethodSupport.Source resolveInWebApplication(MethodParameter parameter) {
    MergedAnnotations annotations = MergedAnnotations.from(parameter.getParameterAnnotations());
    boolean isBody = annotations.isPresent(RequestBody.class);
    boolean isInUrl =
        annotations.isPresent(RequestParam.class) || annotations.isPresent(PathVariable.class);
    String name = parameter.getParameter().getName();
    if (!isBody && !isInUrl && OptionalModules.HAS_WEB_MVC) {
      startupChecks.add(() ->
          checkArgument(
              WebMvc.findCustomResolver(beans, parameter).isEmpty(),
              "An argument resolver fills the parameter %s of %s, so the model must not supply it. Offer a method without that parameter.",
              name,
              parameter.getExecutable()));
    }
    if (!isBody && isHandler(parameter)) {
      Class<?> valueType = getValueType(ResolvableType.forMethodParameter(parameter));
      checkArgument(
          ClassUtils.isSimpleValueType(valueType) && (isInUrl || !HEADER_TYPES.contains(valueType)),
          "Its parameter %s is neither a @RequestBody nor a simple value in the query or the path. Offer a method that takes a record.",
          name);
    }
    MergedAnnotation<RequestParam> query = annotations.get(RequestParam.class);
    Class<?> boxedType = ClassUtils.resolvePrimitiveIfNecessary(parameter.getParameterType());
    boolean hasDefault = query.isPresent() && query.hasNonDefaultValue("defaultValue");
    if (hasDefault && ClassUtils.isSimpleValueType(boxedType)) {
      Object defaultValue =
          ApplicationConversionService.getSharedInstance()
              .convert(properties.resolvePlaceholders(query.getString("defaultValue")), boxedType);
      return new MethodSupport.Converted(boxedType, value -> value == null ? defaultValue : value);
    }
    boolean isOptional =
        Stream.of(RequestBody.class, RequestParam.class, PathVariable.class)
            .map(annotations::get)
            .anyMatch(each -> each.isPresent() && !each.getBoolean("required"));
    return new MethodSupport.FromJson(
        (isOptional && !hasDefault && !parameter.getParameterType().isPrimitive())
            || isOptionalInKotlin(parameter));
  }

  private static boolean isHandler(MethodParameter parameter) {
    return AnnotatedElementUtils.hasAnnotation(parameter.getExecutable(), RequestMapping.class);
  }

  /** Returns the type of the values in an optional, an array, a collection or a map. */
  private static Class<?> getValueType(ResolvableType type) {
    if (type.isArray()) {
      return type.getComponentType().toClass();
    }
    return Stream.of(Optional.class, Collection.class, Map.class)
                .anyMatch(container -> container.isAssignableFrom(type.toClass()))
            && type.hasGenerics()
        ? getValueType(List.of(type.getGenerics()).getLast())
        : type.toClass();
  }

  /** Returns true for a nullable parameter, and for one with a default value. */
  private static boolean isOptionalInKotlin(MethodParameter parameter) {
    return KotlinDetector.isKotlinType(parameter.getDeclaringClass()) && parameter.isOptional();
  }
}
