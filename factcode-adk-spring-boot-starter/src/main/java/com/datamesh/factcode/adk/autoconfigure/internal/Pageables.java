package com.datamesh.factcode.adk.autoconfigure.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.datamesh.factcode.adk.internal.tool.MethodSupport;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.MethodParameter;
import org.springframework.core.env.Environment;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.web.PageableHandlerMethodArgumentResolverSupport;
import org.springframework.util.function.SingletonSupplier;

/** Makes a {@code Pageable} from a page number and a size, within the application's limits. */
final class Pageables {

  /** What the model writes. It has no sort order, because that could reveal a hidden column. */
  record PageArgument(
      @JsonProperty("page") @JsonPropertyDescription("The first page is 0.") @Nullable Integer page,
      @JsonProperty("size") @JsonPropertyDescription("The number of rows on a page")
          @Nullable Integer size) {
    PageArgument {
      checkArgument(page == null || page >= 0, "page must not be negative");
      checkArgument(size == null || size > 0, "size must be positive");
    }
  }

  /**
   * Spring Data's resolver with Spring Boot's properties, for an application without Spring MVC.
   */
  private static final class StandaloneResolver
      extends PageableHandlerMethodArgumentResolverSupport {
    StandaloneResolver(Environment properties) {
      Binder binder = Binder.get(properties);
      binder
          .bind("spring.data.web.pageable.max-page-size", Integer.class)
          .ifBound(this::setMaxPageSize);
      binder
          .bind("spring.data.web.pageable.default-page-size", Integer.class)
          .ifBound(size -> setFallbackPageable(PageRequest.ofSize(size)));
    }

    Pageable resolveWithSize(MethodParameter parameter, @Nullable String size) {
      return getPageable(parameter, size == null ? null : "0", size);
    }
  }

  private Pageables() {}

  /** Asks the application's resolver for the default page, and for the largest page. */
  static MethodSupport.Source resolve(
      MethodParameter parameter, ListableBeanFactory beans, Environment properties) {
    // The resolver is asked at the first call, because it may not exist yet.
    Supplier<Pageable> defaults =
        SingletonSupplier.of(() -> resolveWithSize(parameter, null, beans, properties));
    Supplier<Pageable> largest =
        SingletonSupplier.of(() ->
            resolveWithSize(parameter, Integer.toString(Integer.MAX_VALUE), beans, properties));
    return new MethodSupport.Converted(
        PageArgument.class,
        value -> {
          int maxSize = largest.get().getPageSize();
          Pageable firstPage =
              defaults.get().isPaged()
                  ? defaults.get()
                  : PageRequest.of(0, maxSize, defaults.get().getSort());
          PageArgument argument =
              value instanceof PageArgument given ? given : new PageArgument(null, null);
          return PageRequest.of(
              requireNonNullElse(argument.page(), firstPage.getPageNumber()),
              Math.min(requireNonNullElse(argument.size(), firstPage.getPageSize()), maxSize),
              firstPage.getSort());
        });
  }

  private static Pageable resolveWithSize(
      MethodParameter parameter,
      @Nullable String size,
      ListableBeanFactory beans,
      Environment properties) {
    Optional<Object> fromWebMvc =
        OptionalModules.HAS_WEB_MVC
            ? WebMvc.resolveWithQuery(beans, parameter, size)
            : Optional.empty();
    return fromWebMvc
        .map(Pageable.class::cast)
        .orElseGet(() -> new StandaloneResolver(properties).resolveWithSize(parameter, size));
  }
}
