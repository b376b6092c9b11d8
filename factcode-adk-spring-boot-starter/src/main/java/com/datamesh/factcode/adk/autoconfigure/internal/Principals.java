package com.datamesh.factcode.adk.autoconfigure.internal;

import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import java.security.Principal;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.MethodParameter;
import org.springframework.expression.Expression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AnnotationTemplateExpressionDefaults;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.annotation.SecurityAnnotationScanners;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolderStrategy;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** Supplies the caller's principal, from the security context in which the tool runs. */
final class Principals {

  private Principals() {}

  /** Returns nothing if the parameter does not ask for the principal. */
  static Optional<MethodSupport.Source> resolve(
      MethodParameter parameter, ListableBeanFactory beans) {
    AuthenticationPrincipal annotation =
        SecurityAnnotationScanners.requireUnique(
                AuthenticationPrincipal.class,
                beans
                    .getBeanProvider(AnnotationTemplateExpressionDefaults.class)
                    .getIfUnique(AnnotationTemplateExpressionDefaults::new))
            .scan(parameter.getParameter());
    Class<?> type = parameter.getParameterType();
    if (annotation == null
        && type != Principal.class
        && !Authentication.class.isAssignableFrom(type)) {
      return Optional.empty();
    }
    Function<Authentication, @Nullable Object> getter =
        annotation == null ? Principals::hideAnonymous : createGetter(annotation, beans);
    ObjectProvider<SecurityContextHolderStrategy> strategies =
        beans.getBeanProvider(SecurityContextHolderStrategy.class);
    return Optional.of(
        new MethodSupport.Supplied(() -> {
          Authentication authentication =
              strategies
                  .getIfUnique(SecurityContextHolder::getContextHolderStrategy)
                  .getContext()
                  .getAuthentication();
          Object value = authentication == null ? null : getter.apply(authentication);
          boolean isAssignable = value == null || ClassUtils.isAssignableValue(type, value);
          Assert.state(
              isAssignable || (annotation != null && !annotation.errorOnInvalidType()),
              () -> "The principal is not a " + type.getName());
          return isAssignable ? value : null;
        }));
  }

  /** A servlet request has no principal for an anonymous user either. */
  private static @Nullable Object hideAnonymous(Authentication authentication) {
    return authentication instanceof AnonymousAuthenticationToken ? null : authentication;
  }

  private static Function<Authentication, @Nullable Object> createGetter(
      AuthenticationPrincipal annotation, ListableBeanFactory beans) {
    Expression expression =
        new SpelExpressionParser()
            .parseExpression(annotation.expression().isEmpty() ? "#root" : annotation.expression());
    return authentication -> {
      StandardEvaluationContext context =
          new StandardEvaluationContext(authentication.getPrincipal());
      context.setBeanResolver(new BeanFactoryResolver(beans));
      return expression.getValue(context);
    };
  }
}
