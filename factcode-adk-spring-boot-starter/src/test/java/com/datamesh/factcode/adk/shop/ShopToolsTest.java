package com.datamesh.factcode.adk.shop;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.adk.tools.Annotations.Schema;
import java.io.IOException;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.execution.ToolCallResultConverter;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.client.RestClient;
import reactor.core.publisher.Mono;

/** A tool method behaves as it would behind a controller, in whichever way it is offered. */
class ShopToolsTest {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);
  private static final Values.Account ADA = new Values.Account("Ada", "secret");

  @AutoClose
  private static final ConfigurableApplicationContext application = ShopApplication.start();

  private final Runs runs = new Runs(application);
  private final Values values = application.getBean(Values.class);
  private final Orders orders = application.getBean(Orders.class);
  private final Purchase.Repository purchases = application.getBean(Purchase.Repository.class);

  @BeforeEach
  void signInAndCreateAPurchase() {
    signIn("ROLE_CLERK");
    purchases.save(Purchase.withId(1L));
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
    LocaleContextHolder.resetLocaleContext();
  }

  private static void signIn(String role) {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("user", "", role));
  }

  private static Toolbox toolbox(Route route, Object bean, String name) {
    return route.createToolbox(application, bean, name);
  }

  private String call(Route route, Object bean, String name, String arguments) {
    return runs.resultOf(toolbox(route, bean, name), name, arguments);
  }

  private String valueOf(Route route, Object value) {
    values.value = value;
    return call(route, values, "any", "{}");
  }

  private static JsonNode json(String text) throws IOException {
    return JSON.readTree(text.replace('\'', '"'));
  }

  private static JsonNode fromController(String path) throws IOException {
    String port = application.getEnvironment().getProperty("local.server.port");
    return JSON.readTree(
        RestClient.create()
            .get()
            .uri("http://localhost:" + port + path)
            .retrieve()
            .body(byte[].class));
  }

  private int refunded() {
    return purchases.findById(1L).orElseThrow().refunded;
  }

  @ParameterizedTest
  @EnumSource
  void mixInAndViewHideWhatTheyHideFromAController(Route route) {
    assertThat(valueOf(route, ADA)).isEqualTo("{'value':{'name':'Ada'}}");
    assertThat(call(route, values, "profile", "{}")).isEqualTo("{'name':'Ada'}");
  }

  @Test
  void mixInAlsoHidesForAnOwnExecutorAFunctionAndBehindAPlugin() {
    Toolbox function =
        SpringAiTools.toolbox(
            FunctionToolCallback.builder("own", () -> Map.of("value", ADA))
                .description("d")
                .build());
    ToolExecutor own = (call, signal) -> completedFuture(Map.of("value", ADA));

    assertThat(
            List.of(
                new FactCodeRunner(function),
                new FactCodeRunner(own),
                new FactCodeRunner(own, List.of(() -> "idle"))))
        .map(runner -> Runs.resultOf(runs.run(runner, function.definitions(), "own", "{}")))
        .containsOnly("{'value':{'name':'Ada'}}");
  }

  @Test
  void factorysToolboxNeedsNoInvocationOfTheStarter() {
    values.value = ADA;

    assertThat(
            toolbox(Route.FACTORY, values, "any").execute(ToolCall.of("c", "any", Map.of()), null))
        .isCompletedWithValue(Map.of("value", Map.of("name", "Ada")));
  }

  @ParameterizedTest
  @EnumSource
  void anyValueIsWhatTheControllerReturns(Route route) throws IOException {
    Toolbox tools = toolbox(route, values, "any");
    Random random = new Random(21);
    for (int i = 0; i < 150; i++) {
      values.value = randomValue(random, 4);

      assertThat(json(runs.resultOf(tools, "any", "{}"))).isEqualTo(fromController("/value"));
    }
  }

  record Pair(Object first, Object second) {}

  private static Object randomValue(Random random, int depth) {
    Supplier<Object> inner = () -> randomValue(random, depth - 1);
    return switch (random.nextInt(depth == 0 ? 10 : 15)) {
      case 0 -> random.nextInt(9999) + "e" + random.nextInt(999);
      case 1 -> random.nextLong();
      case 2 -> BigDecimal.valueOf(random.nextLong(), random.nextInt(20));
      case 3 -> random.nextBoolean() ? Double.NaN : random.nextDouble();
      case 4 -> Instant.ofEpochMilli(random.nextInt());
      case 5 -> Date.from(Instant.ofEpochMilli(random.nextInt()));
      case 6 -> Duration.ofSeconds(random.nextInt());
      case 7 -> new Values.Account("泵 🔧\n" + random.nextInt(), "secret");
      case 8 -> new Values.Dog("Rex");
      case 9 -> List.of(Route.ADK, new byte[] {1}, Locale.GERMANY, LocalDate.EPOCH, true);
      case 10 -> Stream.generate(inner).limit(random.nextInt(4)).toList();
      case 11 -> Map.of(random.nextInt(), inner.get());
      case 12 -> Optional.of(inner.get());
      case 13 -> new Pair(inner.get(), null);
      default -> new Pair(inner.get(), inner.get());
    };
  }

  @ParameterizedTest
  @EnumSource
  void pageAndListOfSubtypesAreWhatTheControllerReturns(Route route) throws IOException {
    if (route != Route.SPRING_AI) { // Spring AI makes no callback, because a Page is a Supplier.
      assertThat(json(call(route, values, "page", "{}"))).isEqualTo(fromController("/page"));
    }
    assertThat(json(call(route, values, "pets", "{}")).get("result"))
        .isEqualTo(fromController("/pets"));
  }

  @ParameterizedTest
  @EnumSource
  void stringStaysTheString(Route route) {
    for (String text : List.of("4021e581", "007", "null", "true", "1.10", "[1]")) {
      values.value = text;

      assertThat(call(route, values, "text", "{}")).isEqualTo("{'result':'" + text + "'}");
    }
  }

  @ParameterizedTest
  @EnumSource
  void futureIsAwaited(Route route) {
    values.value = CompletableFuture.supplyAsync(() -> ADA);
    assertThat(call(route, values, "future", "{}")).isEqualTo("{'name':'Ada'}");

    values.value = CompletableFuture.failedFuture(new IOException("secret"));
    assertThat(call(route, values, "future", "{}")).isEqualTo("error TOOL_FAILED");
    assertThat(runs.failures).singleElement().isInstanceOf(IOException.class);

    values.value =
        CompletableFuture.supplyAsync(() -> {
          throw new RefundTooLargeException(7);
        });
    assertThat(call(route, values, "future", "{}"))
        .isEqualTo("error REFUND_TOO_LARGE: Refund at most 7");
    assertThat(valueOf(route, List.of(completedFuture(1)))).startsWith("error INVALID_TOOL_RESULT");
    assertThat(valueOf(route, Mono.just(1))).startsWith("error INVALID_TOOL_RESULT");
  }

  @ParameterizedTest
  @EnumSource
  void valueIsWrittenOnceAndWithinItsBounds(Route route) {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);
    Object deep = Stream.<Object>iterate(1, List::of).skip(200).findFirst().orElseThrow();

    assertThat(valueOf(route, List.of(1, 2).iterator())).isEqualTo("{'value':[1,2]}");
    assertThat(valueOf(route, Collections.nCopies(3000, "x".repeat(100)).iterator()))
        .startsWith("error TOOL_RESULT_TOO_LARGE: The tool did finish");
    assertThat(valueOf(route, Stream.generate(() -> "endless").iterator()))
        .startsWith("error TOOL_RESULT_TOO_LARGE");
    assertThat(valueOf(route, cycle)).startsWith("error INVALID_TOOL_RESULT");
    assertThat(valueOf(route, deep)).startsWith("error INVALID_TOOL_RESULT");
  }

  @Test
  void ownExecutorsOversizedResultStillEndsTheInvocation() {
    ToolExecutor own = (call, signal) -> completedFuture(Map.of("a", "x".repeat(70_000)));

    assertThat(
            runs.run(
                    new FactCodeRunner(own),
                    List.of(ToolDefinition.of("own", "", Map.of())),
                    "own",
                    "{}")
                .error())
        .hasValue(ErrorCode.TOOL_RESULT_TOO_LARGE);
  }

  public static final class Person {
    public String pin = "secret";

    public String getName() {
      return "Ada";
    }
  }

  public static final class NameOnly implements ToolCallResultConverter {
    @Override
    public String convert(Object result, Type returnType) {
      return "{\"name\":\"" + ((Person) result).getName() + "\"}";
    }
  }

  static class Converted {
    @Tool(resultConverter = NameOnly.class)
    public Person person() {
      return new Person();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ADK")
  void toolsOwnConverterTakesThePlaceOfTheMapper(Route route) {
    assertThat(call(route, new Converted(), "person", "{}")).isEqualTo("{'name':'Ada'}");
  }

  public static class Reactive {
    @Schema
    @Tool
    public Mono<String> later() {
      return Mono.just("never");
    }
  }

  @ParameterizedTest
  @EnumSource
  void monoIsRefusedAtStartUp(Route route) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolbox(route, new Reactive(), "later"))
        .withMessageContaining("Mono");
  }

  @ParameterizedTest
  @EnumSource
  void brokenConstraintIsNamedWithItsMessageAndNothingRuns(Route route) {
    assertThat(call(route, orders, "refund", "{'id':1,'amount':501}"))
        .isEqualTo("error INVALID_ARGUMENTS: amount needs a manager");
    assertThat(
            call(
                route,
                orders,
                "order",
                "{'lines':[{'part':'A','count':1},{'part':'A','count':0}]}"))
        .isEqualTo("error INVALID_ARGUMENTS: lines[1].count must be greater than 0");
    assertThat(call(route, orders, "order", "{'lines':[]}"))
        .isEqualTo("error INVALID_ARGUMENTS: lines must not be empty");
    assertThat(refunded()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void schemaShowsTheConstraintsAndNoBoundsOfALong(Route route) {
    assertThat(schemaOf(route, "refund"))
        .contains("'maximum':500")
        .doesNotContain("9223372036854775807");
    assertThat(schemaOf(route, "order"))
        .contains(
            "'minItems':1",
            "'minLength':1",
            "'maxLength':8",
            "'pattern':'^(?:[A-Z]+)$'",
            "'exclusiveMinimum':0");
  }

  private String schemaOf(Route route, String name) {
    return MessageJson.writeObject(
            toolbox(route, orders, name).only(name).definitions().get(0).parameters())
        .replace('"', '\'');
  }

  @ParameterizedTest
  @EnumSource
  void securityTransactionAndMappedExceptionsApply(Route route) {
    assertThat(call(route, orders, "refund", "{'id':1,'amount':30}")).isEqualTo("{'result':30}");
    assertThat(call(route, orders, "refund", "{'id':1,'amount':80}"))
        .isEqualTo("error REFUND_TOO_LARGE: Refund at most 100");
    assertThat(call(route, orders, "refund", "{'id':2,'amount':1}")).isEqualTo("error TOOL_FAILED");
    signIn("ROLE_VIEWER");
    assertThat(call(route, orders, "refund", "{'id':1,'amount':1}")).isEqualTo("error FORBIDDEN");
    SecurityContextHolder.clearContext();
    assertThat(call(route, orders, "refund", "{'id':1,'amount':1}")).isEqualTo("error FORBIDDEN");
    assertThat(refunded()).isEqualTo(30);
  }

  @ParameterizedTest
  @EnumSource
  void lazyCollectionGivesAnErrorThatSaysTheToolDidFinish(Route route) {
    assertThat(call(route, orders, "close", "{'id':1}"))
        .startsWith("error INVALID_TOOL_RESULT: The tool did finish");
    assertThat(refunded()).isEqualTo(100);
    assertThat(runs.failures)
        .singleElement()
        .satisfies(
            failure -> assertThat(failure).hasStackTraceContaining("LazyInitializationException"));
    assertThat(IgnoredFailures.lines())
        .anyMatch(line -> line.getFormattedMessage().contains("LazyInitializationException"));
  }

  @ParameterizedTest
  @EnumSource
  void nobodyIsAskedToApproveACallThatBreaksAConstraint(Route route) {
    Toolbox tools = toolbox(route, orders, "refund");
    FactCodeRunner runner = new FactCodeRunner(tools).pausingBefore(call -> true);

    assertThat(
            Runs.resultOf(runs.run(runner, tools.definitions(), "refund", "{'id':1,'amount':501}")))
        .startsWith("error INVALID_ARGUMENTS");
    assertThat(
            runs.run(runner, tools.definitions(), "refund", "{'id':1,'amount':5}").pendingCalls())
        .hasSize(1);
    assertThat(refunded()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void callersLocaleIsCurrentAndIsNotLeftBehind(Route route) {
    LocaleContextHolder.setLocale(Locale.GERMAN);
    assertThat(call(route, values, "locale", "{}")).isEqualTo("{'result':'de'}");

    LocaleContextHolder.resetLocaleContext();
    assertThat(call(route, values, "locale", "{}"))
        .isEqualTo("{'result':'" + Locale.getDefault() + "'}");
  }

  @Test
  void eachOfManyUsersHasOnlyTheirOwnRights() throws Exception {
    Toolbox tools = toolbox(Route.FACTORY, orders, "refund");
    List<Callable<Boolean>> users =
        IntStream.range(0, 64)
            .<Callable<Boolean>>mapToObj(i ->
                () -> {
                  signIn(i % 2 == 0 ? "ROLE_CLERK" : "ROLE_VIEWER");
                  return runs.resultOf(tools, "refund", "{'id':1,'amount':0}").contains("FORBIDDEN")
                      == (i % 2 == 1);
                })
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(8);

    assertThat(threads.invokeAll(users)).allSatisfy(right -> assertThat(right.get()).isTrue());
    threads.shutdown();
  }
}
