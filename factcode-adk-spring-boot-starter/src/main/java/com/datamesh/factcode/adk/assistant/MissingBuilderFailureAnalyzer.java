package com.datamesh.factcode.adk.assistant;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Explains why there is no {@link FactCodeAssistant.Builder} bean to inject. */
@Order(Ordered.HIGHEST_PRECEDENCE) // Boot's own analyzer accepts every missing bean.
final class MissingBuilderFailureAnalyzer
    extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> {

  @Override
  protected @Nullable FailureAnalysis analyze(
      Throwable rootFailure, NoSuchBeanDefinitionException cause) {
    if (cause.getBeanType() != FactCodeAssistant.Builder.class) {
      return null;
    }
    return new FailureAnalysis(
        "There is no FactCodeAssistant.Builder bean. It needs spring-jdbc and one DataSource.",
        """
        Add spring-boot-starter-jdbc and a JDBC driver, and set spring.datasource.url. If there \
        are several DataSource beans, mark one @Primary. Check that factcode.adk.enabled is not \
        false.\
        """,
        cause);
  }
}
