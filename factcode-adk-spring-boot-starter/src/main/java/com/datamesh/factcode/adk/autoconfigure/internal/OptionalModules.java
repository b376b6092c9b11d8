package com.datamesh.factcode.adk.autoconfigure.internal;

import org.springframework.util.ClassUtils;

/** Which optional libraries the host has. A class that uses one is loaded only if it is present. */
final class OptionalModules {
  static final boolean HAS_SECURITY = isPresent("org.springframework.security.core.Authentication");
  static final boolean HAS_SPRING_AI = isPresent("org.springframework.ai.tool.annotation.Tool");
  static final boolean HAS_WEB = isPresent("org.springframework.http.HttpEntity");
  static final boolean HAS_WEB_MVC =
      isPresent("org.springframework.web.servlet.DispatcherServlet")
          && isPresent("jakarta.servlet.Servlet");

  private OptionalModules() {}

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, OptionalModules.class.getClassLoader());
  }
}
