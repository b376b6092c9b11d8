package com.datamesh.factcode.adk.shop;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonView;
import com.google.adk.tools.Annotations.Schema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.data.domain.Page;
import org.springframework.data.domain.PageImpl;

/** Returns whatever a test has set, to a controller and to a tool alike. */
public class Values {
  public record Account(String name, String passwordHash) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  public interface Pet {}

  public record Dog(String name) implements Pet {}

  public record Profile(@JsonView(Pet.class) String name, @JsonView(Account.class) String salary) {}

  volatile Object value;

  @Schema
  @Tool
  public Map<String, Object> any() {
    return Map.of("value", value);
  }

  @Schema
  @Tool
  public String text() {
    return (String) value;
  }

  @Schema
  @Tool
  @SuppressWarnings("unchecked")
  public CompletableFuture<Account> future() {
    return (CompletableFuture<Account>) value;
  }

  @Schema
  @Tool
  public Page<Account> page() {
    return new PageImpl<>(List.of(new Account("Ada", "secret")));
  }

  @Schema
  @Tool
  public List<Pet> pets() {
    return List.of(new Dog("Rex"));
  }

  @Schema
  @Tool
  @JsonView(Pet.class)
  public Profile profile() {
    return new Profile("Ada", "secret");
  }

  @Schema
  @Tool
  public String locale() {
    return LocaleContextHolder.getLocale().toString();
  }
}
