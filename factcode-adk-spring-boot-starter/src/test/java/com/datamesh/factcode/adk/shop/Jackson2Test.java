package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.deser.std.NullifyingDeserializer;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import com.google.adk.tools.Annotations.Schema;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Jackson 2's annotations and mappers are never skipped in silence. */
class Jackson2Test {

  @AutoClose
  private static final ConfigurableApplicationContext application = ShopApplication.start();

  private final ToolboxFactory toolboxes = application.getBean(ToolboxFactory.class);
  private final Runs runs = new Runs(application);

  public interface Named {
    String name();
  }

  record OnProperty(@JsonSerialize(using = NullSerializer.class) String card) {}

  record Narrowed(@JsonSerialize(as = Named.class) @JsonIgnoreProperties("other") Person person) {}

  record Person(String name, String card) implements Named {}

  @JsonSerialize(using = NullSerializer.class)
  record OnType(String card) {}

  @JsonSerialize(keyUsing = NullSerializer.class)
  record OnKey(String card) {}

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  @JsonIgnoreProperties("card_pin")
  record Renamed(String cardPin) {}

  record Untyped(Object value) {
    @Schema
    Object read() {
      return value;
    }
  }

  private String resultOf(Object value) {
    return runs.resultOf(toolboxes.create(new Untyped(value)), "read", "{}");
  }

  static Stream<Object> maskedValues() {
    return Stream.of(
        new OnProperty("secret"),
        new Narrowed(new Person("A", "secret")),
        List.of(new OnType("secret")),
        Map.of(new OnKey("secret"), 1),
        new Renamed("secret"),
        JsonNodeFactory.instance.objectNode().putPOJO("a", new OnType("secret")));
  }

  @ParameterizedTest
  @MethodSource("maskedValues")
  void valueWithAJackson2MaskIsNotWritten(Object value) {
    assertThat(resultOf(value)).startsWith("error INVALID_TOOL_RESULT");
    assertThat(runs.failures)
        .singleElement()
        .satisfies(failure ->
            assertThat(failure).hasMessageContaining("tools.jackson.databind.annotation.Json"));
  }

  record Decoded(@JsonDeserialize(using = NullifyingDeserializer.class) String role) {}

  @SuppressWarnings({"unused", "EffectivelyPrivate"}) // The toolbox finds the methods.
  static Stream<Object> refusedBeans() {
    return Stream.of(
        new Object() {
          @Schema
          public List<Narrowed> read() {
            return List.of();
          }
        },
        new Object() {
          @Schema
          public void write(List<Decoded> value) {}
        },
        new Object() {
          @Schema
          public void write(Renamed value) {}
        });
  }

  @ParameterizedTest
  @MethodSource("refusedBeans")
  void declaredTypeIsRefusedAtStartUpWithTheImportToChange(Object bean) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolboxes.create(bean))
        .withMessageContainingAll(
            "com.fasterxml.jackson.databind.annotation.Json",
            "tools.jackson.databind.annotation.Json");
  }

  @JsonSerialize(as = Unchanged.class)
  record Unchanged(
      @JsonSerialize Decoded decoded,
      @JsonSerialize(using = NullSerializer.class)
          @tools.jackson.databind.annotation.JsonSerialize(
              using = tools.jackson.databind.ser.std.NullSerializer.class)
          String card) {}

  @Test
  void annotationWithoutEffectOrWithACounterpartIsAccepted() {
    assertThat(resultOf(new Unchanged(new Decoded("a"), "secret")))
        .isEqualTo("{'decoded':{'role':'a'},'card':null}");
  }

  static class Trees {
    @Schema
    public JsonNode extend(ObjectNode tree) {
      return tree.putPOJO("account", new Values.Account("Ada", "secret"));
    }
  }

  @Test
  void treeIsReadAndWritten() {
    assertThat(
            runs.resultOf(
                toolboxes.create(new Trees()), "extend", "{'tree':{'n':[0.10,null,true,'a']}}"))
        .isEqualTo("{'n':[0.10,null,true,'a'],'account':{'name':'Ada'}}");
  }

  static class Jackson2Mapper {
    @Bean
    ObjectMapper objectMapper() {
      return new ObjectMapper();
    }
  }

  @Test
  void controllersOnJackson2StopStartUp() {
    assertThatThrownBy(() ->
            ShopApplication.start(
                    List.of(
                        "spring.http.converters.preferred-json-mapper=jackson2",
                        "logging.level.org.springframework.boot=off"),
                    Jackson2Mapper.class)
                .close())
        .hasStackTraceContaining("Jackson 2");
  }

  @Test
  void jackson2MapperThatNoControllerUsesIsAccepted() {
    try (var other = ShopApplication.start(Jackson2Mapper.class)) {
      assertThat(
              new Runs(other)
                  .resultOf(
                      other.getBean(ToolboxFactory.class).create(new Untyped(1)), "read", "{}"))
          .isEqualTo("{'result':1}");
    }
  }
}
