package com.datamesh.factcode.compatibility;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import java.util.function.BooleanSupplier;
import org.slf4j.MDC;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Profile;

/** Runs one tool round through the starter, with MDC and virtual threads. */
@EnableAutoConfiguration
public class BootHost {

  @Bean
  @Profile("!no-transport")
  CompletionTransport transport() {
    return PlainHost.transport();
  }

  public static void main(String[] args) {
    System.setProperty("spring.threads.virtual.enabled", "true");
    try (ConfigurableApplicationContext host = SpringApplication.run(BootHost.class, args)) {
      MDC.put("request", "r1");
      BooleanSupplier hasContext =
          () -> "r1".equals(MDC.get("request")) && Thread.currentThread().isVirtual();
      PlainHost.check(
          host.getBean(FactCodeLlmFactory.class).create(PlainHost.MODEL, PlainHost.QUESTION),
          host.getBean(ToolboxFactory.class).create(new PlainHost.Clock(hasContext)));
    }
  }
}
