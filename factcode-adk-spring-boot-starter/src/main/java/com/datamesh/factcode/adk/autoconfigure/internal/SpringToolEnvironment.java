package com.datamesh.factcode.adk.autoconfigure.internal;

import com.datamesh.factcode.adk.internal.json.ValueMappers;
import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.support.StaticListableBeanFactory;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** The application's mapper, validator and exception mappings, as its tools use them. */
public final class SpringToolEnvironment implements ToolEnvironment {

  /** For a toolbox that is created without an application. */
  static final SpringToolEnvironment STANDALONE =
      new SpringToolEnvironment(
          new StaticListableBeanFactory(), new AbstractEnvironment() {}, _ -> Optional.empty());

  static {
    STANDALONE.runStartupChecks();
  }

  /** Causes can form a cycle. */
  private static final int MAX_CAUSES = 16;

  private final StartupChecks startupChecks = new StartupChecks();
  private final ListableBeanFactory beans;
  private final Environment properties;
  private final Function<Throwable, Optional<Map<String, Object>>> mappings;

  // The beans are looked up on first use, so that they may themselves depend on a factory.
  private final Supplier<Optional<JsonMapper>> mapper;
  private final Supplier<ArgumentValidator> validator;

  public SpringToolEnvironment(
      ListableBeanFactory beans,
      Environment properties,
      Function<Throwable, Optional<Map<String, Object>>> mappings) {
    this.beans = beans;
    this.properties = properties;
    this.mappings = mappings;
    this.mapper =
        SingletonSupplier.of(() -> ApplicationMapper.find(beans).map(ValueMappers::copyOf));
    this.validator =
        SingletonSupplier.of(() ->
            new ArgumentValidator(
                beans
                    .getBeanProvider(Validator.class)
                    .getIfUnique(() -> Validation.buildDefaultValidatorFactory().getValidator())));
  }

  /** Returns true if tools would skip the mix-ins and modules of the controllers' mapper. */
  public boolean controllersUseAnotherMapper() {
    return ApplicationMapper.isJackson2(beans, properties)
        || (OptionalModules.HAS_WEB_MVC && WebMvc.usesAnotherMapper(beans));
  }

  /** Call this once all singletons exist. */
  public void runStartupChecks() {
    startupChecks.runDeferred();
  }

  @Override
  public JsonMapper getMapper() {
    return mapper.get().orElseGet(ValueMappers::getDefault);
  }

  @Override
  public MethodSupport createSupport(@Nullable Object bean, Method method, Class<?> owner) {
    validator.get().checkDeclarations(owner);
    return new SpringMethodSupport(
        bean, method, new ParameterSources(beans, properties, startupChecks), validator.get());
  }

  @Override
  public List<String> validateInput(@Nullable Object input) {
    return validator.get().validateInput(input);
  }

  @Override
  public @Nullable Object getBody(@Nullable Object returned) {
    Object present = ToolEnvironment.super.getBody(returned);
    return OptionalModules.HAS_WEB ? HttpResults.getBody(present) : present;
  }

  @Override
  public Optional<Map<String, Object>> mapException(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MAX_CAUSES)
        .flatMap(cause -> mappings.apply(cause).or(() -> mapSpringException(cause)).stream())
        .findFirst();
  }

  private static Optional<Map<String, Object>> mapSpringException(Throwable failure) {
    if (OptionalModules.HAS_SECURITY && MethodSecurity.isDenial(failure)) {
      return Optional.of(ToolResultMessage.errorValue(ToolResultMessage.FORBIDDEN));
    }
    return OptionalModules.HAS_WEB ? HttpResults.mapException(failure) : Optional.empty();
  }
}
