package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.annotation.JsonView;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import com.google.adk.tools.Annotations.Schema;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.math.BigDecimal;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Pageable;
import org.springframework.http.converter.HttpMessageConverters;
import org.springframework.http.converter.json.JacksonJsonHttpMessageConverter;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.json.JsonMapper;

/** Types, annotations and configurations that ordinary applications have. */
class ApplicationTypesTest {

  /** It depends on a toolbox, as an interceptor's service may. */
  record Configurer(Toolbox tools) implements WebMvcConfigurer {
    @Bean
    static Toolbox tools(ToolboxFactory toolboxes) {
      return toolboxes.create(new Methods());
    }
  }

  @AutoClose
  private static final ConfigurableApplicationContext application =
      ShopApplication.start(Configurer.class);

  private final Runs runs = new Runs(application);

  @Retention(RetentionPolicy.RUNTIME)
  @JsonView(Values.Pet.class)
  @interface PublicView {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  @JsonSubTypes(@JsonSubTypes.Type(value = Cat.class, name = "cat"))
  public interface Animal {}

  public record Cat(int age) implements Animal {}

  public static class Sku {
    @JsonValue String text;

    protected Sku() {}

    @JsonCreator
    Sku(String text) {
      this.text = text;
    }
  }

  static final class YesOrNo extends ValueDeserializer<Boolean> {
    @Override
    public Boolean deserialize(JsonParser parser, DeserializationContext context) {
      return parser.getString().equals("Y");
    }
  }

  public enum Code {
    FIRST;

    @JsonValue
    int getNumber() {
      return 1;
    }

    @JsonCreator
    static Code of(int number) {
      return values()[number - 1];
    }
  }

  public record Form(
      Cat cat,
      Sku sku,
      @JsonDeserialize(using = YesOrNo.class) Boolean active,
      Map<Code, String> labels,
      @JsonFormat(shape = JsonFormat.Shape.STRING) BigDecimal amount,
      List<byte[]> files) {}

  public static class Methods {
    @Schema
    public Form echo(Form form) {
      return form;
    }

    @Schema
    @PublicView
    public Values.Profile profile() {
      return new Values.Profile("Ada", "secret");
    }

    @Schema
    @GetMapping("/search")
    public String search(
        @RequestParam(defaultValue = "10") int limit,
        @RequestBody(required = false) Cat cat,
        Pageable page) {
      return limit + " " + cat + " " + page.getPageSize();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          echo    | {'form':{'cat':{'type':'cat','age':2}}} | {'cat':{'type':'cat','age':2}}
          echo    | {'form':{'sku':'A-7'}}                  | {'sku':'A-7'}
          echo    | {'form':{'active':'Y'}}                 | {'active':true}
          echo    | {'form':{'labels':{'1':'a'}}}           | {'labels':{'1':'a'}}
          echo    | {'form':{'amount':'0.10'}}              | {'amount':'0.10'}
          echo    | {'form':{'amount':'1,5'}}               | error INVALID_ARGUMENTS: form.amount must be a number in a string
          echo    | {'form':{'files':['AQI=',[1,2]]}}       | {'files':['AQI=','AQI=']}
          profile | {}                                      | {'name':'Ada'}
          search  | {}                                      | {'result':'10 null 20'}
          """)
  void toolBehavesAsAController(String tool, String arguments, String expected) {
    assertThat(runs.resultOf(application.getBean(Toolbox.class), tool, arguments))
        .isEqualTo(expected);
  }

  record RawPin(
      @JsonRawValue
          @com.fasterxml.jackson.databind.annotation.JsonSerialize(using = NullSerializer.class)
          String pin) {}

  public static class Pool {
    public Connection getConnection() {
      throw new AssertionError("No getter may run");
    }
  }

  @Test
  @SuppressWarnings("removal")
  void valueThatWouldLoseItsMaskOrOpenAConnectionIsRefused() {
    Values values = new Values();
    Toolbox tools = Route.FACTORY.createToolbox(application, values, "any");

    for (Object value :
        List.of(
            new RawPin("1234"),
            new org.springframework.http.converter.json.MappingJacksonValue("secret"),
            new Pool())) {
      values.value = value;
      assertThat(runs.resultOf(tools, "any", "{}")).startsWith("error INVALID_TOOL_RESULT");
    }
  }

  static class OwnConverter implements WebMvcConfigurer {
    @Override
    public void configureMessageConverters(HttpMessageConverters.ServerBuilder builder) {
      builder.withJsonConverter(
          new JacksonJsonHttpMessageConverter(
              JsonMapper.builder().addMixIn(Cat.class, ShopApplication.HidesHash.class).build()));
    }
  }

  static class ResolvedParameter {
    @Schema
    public void read(UnsafeMethodsTest.Tenant tenant) {}

    @Bean
    static Toolbox tools(ToolboxFactory toolboxes) {
      return toolboxes.create(new ResolvedParameter());
    }
  }

  @Test
  void settingsThatOnlySpringMvcKnowsStopStartUp() {
    List<String> quiet = List.of("logging.level.org.springframework.boot=off");

    assertThatThrownBy(() -> ShopApplication.start(quiet, OwnConverter.class).close())
        .hasStackTraceContaining("JsonMapper bean");
    assertThatThrownBy(() ->
            ShopApplication.start(
                    quiet, ResolvedParameter.class, UnsafeMethodsTest.TenantResolver.class)
                .close())
        .hasStackTraceContaining("argument resolver");
  }
}
