package com.datamesh.factcode.adk.autoconfigure.internal;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.env.Environment;
import tools.jackson.databind.json.JsonMapper;

/** Finds the mapper with which the application's controllers read and write JSON. */
final class ApplicationMapper {

  private ApplicationMapper() {}

  static Optional<JsonMapper> find(ListableBeanFactory beans) {
    return Optional.ofNullable(beans.getBeanProvider(JsonMapper.class).getIfAvailable());
  }

  /** Follows Spring Boot's choice: Jackson 2 is used on request, or if there is no other mapper. */
  static boolean isJackson2(ListableBeanFactory beans, Environment properties) {
    boolean prefersJackson2 =
        Stream.of("converters", "codecs")
            .map(name -> properties.getProperty("spring.http." + name + ".preferred-json-mapper"))
            .anyMatch("jackson2"::equalsIgnoreCase);
    return (prefersJackson2 || find(beans).isEmpty())
        && beans.getBeanProvider(ObjectMapper.class).stream()
            .anyMatch(mapper -> "JSON".equals(mapper.getFactory().getFormatName()));
  }
}
