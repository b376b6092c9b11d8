package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.autoconfigure.internal.SpringToolEnvironment;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Scope;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.function.SingletonSupplier;

/**
 * Registers {@link FactCodeLlmFactory} and {@link ToolboxFactory}. It starts no thread and
 * publishes no executor or mapper.
 */
@AutoConfiguration
@Conditional(FactCodeAdkAutoConfiguration.UnlessSwitchedOff.class)
@EnableConfigurationProperties(FactCodeAdkProperties.class)
public final class FactCodeAdkAutoConfiguration {

  FactCodeAdkAutoConfiguration() {}

  @Bean
  static BeanFactoryPostProcessor factCodePropertyCheck(Environment environment) {
    return _ -> PropertyCheck.check(environment);
  }

  /**
   * Creates a factory and chooses the mapper at start-up, so that a missing transport or an
   * ambiguous mapper is reported then. Spring would create a prototype bean only on first use.
   */
  @Bean
  SmartInitializingSingleton factCodeStartupCheck(
      ObjectProvider<FactCodeLlmFactory> factories, SpringToolEnvironment toolEnvironment) {
    return () -> {
      factories.forEach(_ -> {});
      if (toolEnvironment.controllersUseAnotherMapper()) {
        throw InvalidSetupException.anotherMapper();
      }
      var _ = toolEnvironment.getMapper();
      toolEnvironment.runStartupChecks();
    };
  }

  @Bean
  SpringToolEnvironment factCodeToolEnvironment(
      ApplicationContext context, ObjectProvider<ToolError> errors) {
    Supplier<List<ToolError>> mappings =
        SingletonSupplier.of(() -> errors.orderedStream().toList());
    return new SpringToolEnvironment(
        context, context.getEnvironment(), failure -> ToolError.valueFor(failure, mappings.get()));
  }

  @Bean
  ToolboxFactory factCodeToolboxFactory(SpringToolEnvironment toolEnvironment) {
    return new ToolboxFactory(toolEnvironment);
  }

  @Bean
  OpenInvocations factCodeOpenInvocations(ApplicationContext context) {
    return new OpenInvocations(context);
  }

  @Bean
  @ConditionalOnMissingBean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  FactCodeLlmFactory factCodeLlmFactory(
      ObjectProvider<CompletionTransport> transports,
      FactCodeAdkProperties properties,
      OpenInvocations open,
      ObjectProvider<ObservationRegistry> observations,
      ObjectProvider<UsageMeters> meters,
      ObjectProvider<InvocationListener> listeners,
      SpringToolEnvironment toolEnvironment) {
    CompletionTransport transport;
    try {
      transport = transports.getIfAvailable();
    } catch (NoUniqueBeanDefinitionException e) {
      throw InvalidSetupException.severalTransports(e.getBeanNamesFound());
    }
    if (transport == null) {
      throw InvalidSetupException.missingTransport();
    }
    return new StandardFactory(
        transport,
        properties,
        open,
        observations.getIfUnique(() -> ObservationRegistry.NOOP),
        meters.getIfAvailable(),
        listeners,
        toolEnvironment);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    @Bean
    UsageMeters factCodeUsageMeters(ObjectProvider<MeterRegistry> registry, OpenInvocations open) {
      return new UsageMeters(registry.getIfUnique(), open);
    }
  }

  /**
   * Any spelling of false switches the starter off. {@link PropertyCheck} reports a value that is
   * not a boolean.
   */
  static final class UnlessSwitchedOff implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      String enabled = context.getEnvironment().getProperty("factcode.adk.enabled", "true");
      return !Set.of("false", "off", "no", "0").contains(enabled.strip().toLowerCase(Locale.ROOT));
    }
  }
}
