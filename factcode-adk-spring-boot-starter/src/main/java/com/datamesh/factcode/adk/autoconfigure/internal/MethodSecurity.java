package com.datamesh.factcode.adk.autoconfigure.internal;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.Method;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.PointcutAdvisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AuthenticationCredentialsNotFoundException;
import org.springframework.security.util.SimpleMethodInvocation;

/** Asks Spring Security's method interceptors about a call, without running the method. */
final class MethodSecurity {

  /** Ends the check where an interceptor would go on to the method. */
  @SuppressWarnings("serial")
  private static final class AccessGranted extends RuntimeException {
    AccessGranted() {
      super(null, null, false, false);
    }
  }

  private MethodSecurity() {}

  static boolean isDenial(Throwable failure) {
    return failure instanceof AccessDeniedException
        || failure instanceof AuthenticationCredentialsNotFoundException;
  }

  /**
   * Throws what an interceptor throws before the method. Checks that need its value are skipped.
   */
  static void checkAccess(@Nullable Object bean, Method method, @Nullable Object[] arguments)
      throws Throwable {
    if (!(bean instanceof Advised proxy)) {
      return;
    }
    Object target = requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
    MethodInvocation invocation =
        new SimpleMethodInvocation(target, method, arguments) {
          @Override
          public Object proceed() {
            throw new AccessGranted();
          }
        };
    for (Advisor advisor : proxy.getAdvisors()) {
      if (advisor instanceof PointcutAdvisor security
          && security.getAdvice() instanceof MethodInterceptor interceptor
          && interceptor.getClass().getName().startsWith("org.springframework.security.")
          && security
              .getPointcut()
              .getMethodMatcher()
              .matches(method, AopUtils.getTargetClass(bean))) {
        try {
          interceptor.invoke(invocation);
        } catch (AccessGranted _) {
          // The next interceptor may still deny the call.
        }
      }
    }
    checkAccess(AopProxyUtils.getSingletonTarget(bean), method, arguments);
  }
}
