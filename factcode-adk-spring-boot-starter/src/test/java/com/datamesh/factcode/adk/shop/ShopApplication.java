package com.datamesh.factcode.adk.shop;

import com.datamesh.factcode.adk.autoconfigure.ToolError;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.List;
import java.util.Map;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.data.domain.Page;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.module.SimpleModule;

/** An ordinary Boot application with JPA, method security and its own mapper. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableMethodSecurity
@EnableJpaRepositories(considerNestedRepositories = true)
@Import({Orders.class, Values.class, ShopApplication.Api.class})
class ShopApplication {

  @JsonIgnoreProperties("passwordHash")
  interface HidesHash {}

  static ConfigurableApplicationContext start(Class<?>... more) {
    return start(List.of(), more);
  }

  static ConfigurableApplicationContext start(List<String> properties, Class<?>... more) {
    return new SpringApplicationBuilder(ShopApplication.class)
        .sources(more)
        .properties(
            "server.address=127.0.0.1",
            "server.port=0",
            "spring.main.banner-mode=off",
            "spring.jpa.open-in-view=false",
            "spring.jackson.serialization.indent-output=true",
            "spring.jackson.default-property-inclusion=non_null")
        .run(properties.stream().map(property -> "--" + property).toArray(String[]::new));
  }

  @Bean
  SimpleModule mixIns() {
    return new SimpleModule().setMixInAnnotation(Values.Account.class, HidesHash.class);
  }

  @Bean
  ScriptedTransport model() {
    return new ScriptedTransport();
  }

  @Bean
  ToolError refundTooLarge() {
    return ToolError.of(
        RefundTooLargeException.class, "REFUND_TOO_LARGE", e -> "Refund at most " + e.total());
  }

  @RestController
  record Api(Values values) {
    @GetMapping(path = "/value", produces = "application/json")
    Map<String, Object> value() {
      return values.any();
    }

    @GetMapping(path = "/page", produces = "application/json")
    Page<Values.Account> page() {
      return values.page();
    }

    @GetMapping(path = "/pets", produces = "application/json")
    List<Values.Pet> pets() {
      return values.pets();
    }
  }
}
