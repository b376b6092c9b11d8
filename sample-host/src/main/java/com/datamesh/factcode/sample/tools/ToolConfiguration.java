package com.datamesh.factcode.sample.tools;

import com.datamesh.factcode.adk.autoconfigure.ToolError;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.runner.Toolbox;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.config.annotation.method.configuration.EnableMethodSecurity;

/** Offers the plant's service to the model, and says which exceptions the model may hear about. */
@Configuration(proxyBeanMethods = false)
@EnableMethodSecurity
class ToolConfiguration {
  @Bean
  Plant plant() {
    return Plant.example();
  }

  @Bean
  Toolbox tools(ToolboxFactory toolboxes, PlantService plant) {
    return toolboxes.create(plant);
  }

  @Bean
  ToolError unknownEquipment() {
    return ToolError.of(
        Plant.UnknownEquipmentException.class,
        "NOT_FOUND",
        e -> "The plant has no equipment with this id.");
  }

  @Bean
  ToolError missingRole() {
    return ToolError.of(
        AccessDeniedException.class,
        ToolResultMessage.FORBIDDEN,
        e -> "Only a user with the role engineer may do this.");
  }
}
