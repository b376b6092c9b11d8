package com.datamesh.factcode.adk.autoconfigure.internal;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.MethodParameter;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.converter.json.JacksonJsonHttpMessageConverter;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import tools.jackson.databind.json.JsonMapper;

/** Reads how the application has configured Spring MVC. */
final class WebMvc {

  private WebMvc() {}

  static Optional<HandlerMethodArgumentResolver> findCustomResolver(
      ListableBeanFactory beans, MethodParameter parameter) {
    return beans.getBeanProvider(RequestMappingHandlerAdapter.class).stream()
        .flatMap(adapter ->
            requireNonNullElse(
                adapter.getCustomArgumentResolvers(), List.<HandlerMethodArgumentResolver>of())
                .stream())
        .filter(resolver -> resolver.supportsParameter(parameter))
        .findFirst();
  }

  /**
   * Returns true if the first converter that would write a record as JSON has a Jackson 2 mapper,
   * or has a customized mapper that is not the bean.
   */
  @SuppressWarnings("removal")
  static boolean usesAnotherMapper(ListableBeanFactory beans) {
    record Body(String text) {}
    return beans.getBeanProvider(RequestMappingHandlerAdapter.class).stream()
        .flatMap(adapter -> adapter.getMessageConverters().stream())
        .filter(converter -> converter.canWrite(Body.class, MediaType.APPLICATION_JSON))
        .limit(1)
        .anyMatch(converter ->
            converter
                    instanceof
                    org.springframework.http.converter.json.AbstractJackson2HttpMessageConverter
                || (converter instanceof JacksonJsonHttpMessageConverter json
                    && !ApplicationMapper.find(beans).equals(Optional.of(json.getMapper()))
                    && isCustomized(json.getMapper())));
  }

  private static boolean isCustomized(JsonMapper mapper) {
    int standardMixInCount =
        mapper.serializationConfig().findMixInClassFor(ProblemDetail.class) == null ? 0 : 1;
    return mapper.rebuild().mixInHandler().localSize() > standardMixInCount
        || mapper.registeredModules().size()
            > new JacksonJsonHttpMessageConverter().getMapper().registeredModules().size();
  }

  /**
   * Returns what the parameter's custom resolver makes of a request in which every query parameter
   * has {@code value}, or that has no query if {@code value} is null.
   */
  static Optional<Object> resolveWithQuery(
      ListableBeanFactory beans, MethodParameter parameter, @Nullable String value) {
    NativeWebRequest request =
        ProxyFactory.getProxy(
            NativeWebRequest.class,
            (MethodInterceptor)
                call -> call.getMethod().getName().equals("getParameter") ? value : null);
    return findCustomResolver(beans, parameter)
        .map(resolver -> {
          try {
            return resolver.resolveArgument(parameter, null, request, null);
          } catch (Exception e) {
            throw new IllegalArgumentException(
                "The resolver of its parameter " + parameter.getParameter().getName() + " failed.",
                e);
          }
        });
  }
}
