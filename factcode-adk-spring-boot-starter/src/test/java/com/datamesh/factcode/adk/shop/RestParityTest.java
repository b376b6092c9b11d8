package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.FunctionTool;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Negative;
import jakarta.validation.constraints.PositiveOrZero;
import jakarta.validation.constraints.Size;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.hibernate.validator.constraints.Length;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.boot.jackson.autoconfigure.JsonMapperBuilderCustomizer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.domain.Pageable;
import org.springframework.data.web.PageableDefault;
import org.springframework.data.web.config.PageableHandlerMethodArgumentResolverCustomizer;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.deser.std.FunctionalScalarDeserializer;
import tools.jackson.databind.module.SimpleModule;

/** A tool binds the value that its controller binds, or refuses the arguments. */
class RestParityTest {

  public record Sku(String family, int number) {}

  public static class Member {
    private final String role = String.valueOf("user");
    private final List<String> groups = new ArrayList<>();
    public String displayName = "unnamed";
    public boolean admin;
    public int loginCount = 1;
    public Optional<String> assignee;

    public String getRole() {
      return role;
    }

    public List<String> getGroups() {
      return groups;
    }

    @Override
    public String toString() {
      return Arrays.asList(role, groups, displayName, admin, loginCount, assignee).toString();
    }
  }

  public record Login(String name, boolean admin) {}

  static final class NameOnly extends ValueDeserializer<Login> {
    @Override
    public Login deserialize(JsonParser parser, DeserializationContext context) {
      return new Login(context.readTree(parser).path("name").asString(""), false);
    }
  }

  @JsonDeserialize(using = NameOnly.class)
  interface LoginMixIn {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
  public sealed interface Filter {}

  public record Above(int minCount) implements Filter {}

  public record AllOf(List<Filter> filters) implements Filter {}

  public record Category(String name, List<Category> children) {}

  public enum Priority {
    LOW,
    HIGH;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public record Request(
      Member member,
      Login login,
      Sku mainSku,
      Filter filter,
      Category category,
      Priority priority,
      @JsonFormat(pattern = "dd.MM.yyyy") LocalDate dueDay,
      OffsetDateTime createdAt,
      Map<Long, BigDecimal> prices,
      Map<String, Object> extras,
      JsonNode payload) {}

  @RestController
  static class Requests {
    @Schema
    @Tool
    @PostMapping(path = "/requests", produces = "text/plain")
    public String submit(@RequestBody Request request) {
      return request.toString().replace('"', '`');
    }

    @Bean
    static JsonMapperBuilderCustomizer customizer() {
      SimpleModule module =
          new SimpleModule("skus")
              .addDeserializer(
                  Sku.class,
                  new FunctionalScalarDeserializer<>(
                      Sku.class,
                      text -> new Sku(text.substring(0, 1), Integer.parseInt(text.substring(2)))));
      return builder ->
          builder
              .addModule(module)
              .addMixIn(Login.class, LoginMixIn.class)
              .withConfigOverride(
                  Member.class,
                  override ->
                      override.setIgnorals(
                          JsonIgnoreProperties.Value.forIgnoredProperties("admin")));
    }
  }

  /** Each entry is a valid property of a request. */
  private static final List<String> VALID =
      List.of(
          "'member':{'displayName':'A','loginCount':2}",
          "'member':{'assignee':null,'displayName':null}",
          "'member':{'assignee':'B'}",
          "'login':{'name':'A','admin':true}",
          "'mainSku':'A-7'",
          "'filter':{'filters':[{'minCount':3,'kind':'Above'}],'kind':'AllOf'}",
          "'category':{'name':'a','children':[{'name':'b','children':[{'name':'c'}]}]}",
          "'priority':'high'",
          "'dueDay':'31.01.2026'",
          "'createdAt':'2026-03-01T10:00:00+02:00'",
          "'prices':{'7':0.10}",
          "'extras':{'a':[0.10,null,2]}",
          "'payload':{'a':[1,'b']}");

  /** REST accepts most of these, and ignores or converts a part. */
  private static final List<String> INVALID =
      List.of(
          "'member':{'role':'admin'}",
          "'member':{'groups':['admins']}",
          "'member':{'admin':true}",
          "'member':{'loginCount':2.5}",
          "'member':{'loginCount':'5000'}",
          "'filter':{'kind':'AllOf','filters':[{'kind':'Above','minCount':2.5}]}",
          "'filter':{'kind':'AllOf','filters':[{'kind':'Above','minCount':'5000'}]}",
          "'filter':{'kind':'Above','minCount':1,'filters':[]}",
          "'filter':{'kind':'Other'}",
          "'category':{'children':[{'children':[{'other':1}]}]}",
          "'category':{'children':[{'name':5}]}",
          "'priority':1",
          "'dueDay':'2026-01-31'",
          "'prices':{'seven':1}",
          "'prices':{'7':'5000'}",
          "'other':1");

  private static final List<Object> SCALARS =
      Arrays.asList(
          null,
          true,
          0,
          7,
          new BigDecimal("2.0"),
          new BigDecimal("2.5"),
          "",
          "5000",
          "low",
          "B-1",
          List.of(),
          Map.of());

  private static ConfigurableApplicationContext start(String setting) {
    return ShopApplication.start(List.of("spring.jackson." + setting), Requests.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "default-property-inclusion=always",
        "property-naming-strategy=SNAKE_CASE",
        "deserialization.use-big-decimal-for-floats=true",
        "mapper.accept-case-insensitive-properties=true"
      })
  void toolBindsWhatTheControllerBindsOrRefuses(String setting) {
    try (var application = start(setting)) {
      Toolbox tools =
          Route.FACTORY.createToolbox(application, application.getBean(Requests.class), "submit");
      Runs runs = new Runs(application);
      RestClient rest =
          RestClient.create(
              "http://localhost:" + application.getEnvironment().getProperty("local.server.port"));
      UnaryOperator<String> toJson =
          properties ->
              ("{" + (setting.contains("SNAKE") ? toSnakeCase(properties) : properties) + "}")
                  .replace('\'', '"');
      UnaryOperator<String> callTool =
          json -> runs.resultOf(tools, "submit", "{'request':" + json + "}");
      UnaryOperator<String> callRest =
          json ->
              rest.post()
                  .uri("/requests")
                  .contentType(MediaType.APPLICATION_JSON)
                  .body(json)
                  .exchange((_, response) -> "{'result':'" + response.bodyTo(String.class) + "'}");

      assertThat(VALID)
          .map(toJson)
          .allSatisfy(json -> assertThat(callTool.apply(json)).isEqualTo(callRest.apply(json)));
      assertThat(INVALID)
          .map(toJson)
          .allSatisfy(
              json -> assertThat(callTool.apply(json)).startsWith("error INVALID_ARGUMENTS"));
      assertThat(MessageJson.writeObject(tools.definitions().getFirst().parameters()))
          .doesNotContain("role", "groups", "admin");

      Random random = new Random(26);
      int boundCount = 0;
      for (int i = 0; i < 300; i++) {
        Map<String, Object> request = new LinkedHashMap<>();
        for (int j = random.nextInt(3); j >= 0; j--) {
          List<String> source = random.nextInt(8) == 0 ? INVALID : VALID;
          request.putAll(
              MessageJson.readObject(toJson.apply(source.get(random.nextInt(source.size())))));
        }
        request.replaceAll((_, value) -> mutate(value, random));
        String json = MessageJson.writeObject(request);
        String result = callTool.apply(json);
        if (!result.startsWith("error INVALID_ARGUMENTS")) {
          boundCount++;
          assertThat(result).as(json).isEqualTo(callRest.apply(json));
        }
      }
      assertThat(boundCount).isBetween(75, 250);
    }
  }

  private static String toSnakeCase(String properties) {
    return Pattern.compile("([a-z])([A-Z])(?=\\w*':)")
        .matcher(properties)
        .replaceAll(match -> match.group(1) + "_" + match.group(2).toLowerCase(Locale.ROOT));
  }

  /** Replaces about one value in eight, at any depth. */
  private static Object mutate(Object value, Random random) {
    if (random.nextInt(8) == 0) {
      return SCALARS.get(random.nextInt(SCALARS.size()));
    }
    if (value instanceof Map<?, ?> object) {
      Map<Object, Object> copy = new LinkedHashMap<>(object);
      copy.replaceAll((_, property) -> mutate(property, random));
      return copy;
    }
    return value instanceof List<?> array
        ? array.stream().map(each -> mutate(each, random)).toList()
        : value;
  }

  static class Inputs {
    @Schema
    @Tool
    public String bind(
        Filter filter, Category category, JsonNode payload, Map<Long, Integer> counts) {
      return List.of(filter, category.children().size(), payload, counts).toString();
    }

    @Schema
    @Tool
    public String update(Member member) {
      return member.toString();
    }

    @Schema
    @Tool
    public String page(@PageableDefault(size = 7, sort = "total") Pageable pageable) {
      return pageable.getPageNumber() + " " + pageable.getPageSize() + " " + pageable.getSort();
    }

    @Schema
    @Tool
    public void bounds(
        @Min(10) @PositiveOrZero int first,
        Optional<@Min(0) Integer> second,
        @Size(max = 3) @Length(max = 9) String third,
        List<@Max(5) @Negative Integer> fourth) {}
  }

  @ParameterizedTest
  @EnumSource
  void schemaAndBindingAgreeOnEveryRoute(Route route) {
    try (var application =
        ShopApplication.start(
            List.of("spring.data.web.pageable.max-page-size=50"), Requests.class)) {
      Runs runs = new Runs(application);
      Function<String, Toolbox> tool = name -> route.createToolbox(application, new Inputs(), name);

      assertThat(
              runs.resultOf(
                  tool.apply("bind"),
                  "bind",
                  "{'filter':{'kind':'Above','minCount':2.0},'category':{'children':[{}]},'payload':[1],'counts':{'7':1}}"))
          .isEqualTo("{'result':'[Above[minCount=2], 1, [1], {7=1}]'}");
      assertThat(runs.resultOf(tool.apply("update"), "update", "{'member':{'admin':true}}"))
          .startsWith("error");
      assertThat(
              MessageJson.writeObject(tool.apply("update").definitions().getFirst().parameters())
                  .replace('"', '\''))
          .contains("'assignee':{'type':['string','null']}");
      assertThat(
              MessageJson.writeObject(tool.apply("bounds").definitions().getFirst().parameters())
                  .replace('"', '\''))
          .contains(
              "'first':{'minimum':10,",
              "'second':{'minimum':0,",
              "'maxLength':3",
              "'items':{'exclusiveMaximum':0,'type'");
      if (route != Route.ADK) {
        Toolbox pages = tool.apply("page");
        assertThat(runs.resultOf(pages, "page", "{}")).isEqualTo("{'result':'0 7 total: ASC'}");
        assertThat(runs.resultOf(pages, "page", "{'pageable':{'page':2,'size':9999}}"))
            .isEqualTo("{'result':'2 50 total: ASC'}");
        assertThat(
                runs.resultOf(pages, "page", "{'pageable':{'page':0,'size':5,'pageSize':100000}}"))
            .isEqualTo("error INVALID_ARGUMENTS: pageable.pageSize is not a known field");
      }
    }
  }

  static class SmallPages {
    @Bean
    PageableHandlerMethodArgumentResolverCustomizer smallPages() {
      return resolver -> resolver.setMaxPageSize(9);
    }
  }

  @Test
  void maxPageSizeOfACustomizerApplies() {
    try (var application = ShopApplication.start(SmallPages.class)) {
      Toolbox pages = Route.FACTORY.createToolbox(application, new Inputs(), "page");

      assertThat(new Runs(application).resultOf(pages, "page", "{'pageable':{'page':0,'size':99}}"))
          .startsWith("{'result':'0 9");
    }
  }

  /** The schema was made before the application's mapper was known. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "FACTORY")
  void staticToolboxFailsIfTheApplicationsMapperReadsOtherNames(Route route) {
    try (var application = start("property-naming-strategy=SNAKE_CASE")) {
      Runs runs = new Runs(application);

      assertThat(
              runs.resultOf(
                  route.createToolbox(application, new Inputs(), "update"),
                  "update",
                  "{'member':{'displayName':'A'}}"))
          .isEqualTo("error TOOL_FAILED");
      assertThat(runs.failures).singleElement().asString().contains("ToolboxFactory");
    }
  }

  @Test
  void factoryBindsFunctionToolsAndCallbacksWithTheApplicationsMapper() {
    try (var application = start("property-naming-strategy=SNAKE_CASE")) {
      ToolboxFactory toolboxes = application.getBean(ToolboxFactory.class);
      Runs runs = new Runs(application);
      Toolbox function =
          toolboxes.create(
              FunctionToolCallback.builder("update", (Member member) -> member.toString())
                  .inputType(Member.class)
                  .build());

      assertThat(
              List.of(
                  toolboxes.create(FunctionTool.create(new Inputs(), "update")),
                  toolboxes.create((Object[]) ToolCallbacks.from(new Inputs()))))
          .allSatisfy(tools ->
              assertThat(runs.resultOf(tools, "update", "{'member':{'display_name':'A'}}"))
                  .contains("A, false"));
      assertThat(runs.resultOf(function, "update", "{'display_name':'A'}")).contains("A, false");
    }
  }
}
