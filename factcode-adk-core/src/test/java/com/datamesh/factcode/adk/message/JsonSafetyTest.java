package com.datamesh.factcode.adk.message;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.ref.WeakReference;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is accepted reads back, nothing stays behind, and hosts' own Jackson is respected. */
class JsonSafetyTest {

  private static final String CONTEXT =
      "{\"z\":null,\"tools\":[{\"name\":\"t\"}],\"messages\":[{\"role\":\"assistant\",\"content\":[{\"type\":\"toolCall\",\"arguments\":{\"x\":0.10,\"n\":null,\"big\":1.00000000000000000001}}]}]}";

  @Provide
  Arbitrary<Object> numbers() {
    Arbitrary<BigInteger> digits =
        Arbitraries.of(0, 1, 2, 20, 999, 1000, 1500)
            .map(n -> BigInteger.TEN.pow(n).multiply(BigInteger.valueOf(-7)));
    Arbitrary<Integer> scales =
        Arbitraries.of(-1_999_999_999, -1000, -1, 0, 1, 5, 1000, 1_999_999_999);
    return Arbitraries.oneOf(digits, Combinators.combine(digits, scales).as(BigDecimal::new));
  }

  @Property(seed = "6")
  void anyNumberThatIsAcceptedReadsBack(@ForAll("numbers") Object number) {
    Message reply =
        AssistantMessage.of(
            StopReason.TOOL_USE, List.of(ToolCall.of("a", "t", Map.of("x", number))));

    assertThat(MessageJson.readMessage(MessageJson.write(reply))).isEqualTo(reply);
  }

  @ParameterizedTest
  @ValueSource(strings = {"10e2147483647", "1e99999999999", "1e-2147483647"})
  void numberThatMightNotReadBackIsRefused(String number) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ToolCall.of("a", "t", MessageJson.readObject("{\"x\":" + number + "}")))
        .withMessageContaining("number");
  }

  @Test
  void collidingNamesAffectNeitherTheirOwnReadNorALaterOne() {
    List<String> names = List.of("");
    for (int i = 0; i < 9; i++) {
      names = names.stream().flatMap(name -> Stream.of(name + "aB", name + "b!")).toList();
    }
    String json =
        names.stream().map(name -> "\"" + name + "\":1").collect(Collectors.joining(",", "{", "}"));

    for (int i = 0; i < 3; i++) {
      assertThat(MessageJson.readObject(json)).hasSize(512);
      assertThat(MessageJson.readObject("{\"other" + i + "\":1}")).hasSize(1);
    }
  }

  @Test
  void namesAreNotRetained() {
    var name =
        new WeakReference<>(
            MessageJson.readObject("{\"" + UUID.randomUUID() + "\":1}").keySet().iterator().next());

    assertCollected(name);
  }

  public static class HostsType {
    public int value = 1;
  }

  @Test
  void hostsClassLoaderIsNotPinned() throws Exception {
    assertCollected(writeInOwnLoader());
  }

  /** Jackson creates a serializer when a mapper first meets its type. */
  static class Counting extends tools.jackson.databind.ser.std.ToStringSerializerBase {
    static final AtomicInteger CREATED = new AtomicInteger();

    Counting() {
      super(Object.class);
      CREATED.incrementAndGet();
    }

    @Override
    public String valueToString(Object value) {
      return value.toString();
    }
  }

  record Reading(
      @tools.jackson.databind.annotation.JsonSerialize(using = Counting.class) int value) {}

  @Test
  void mapperIsNotRebuiltAfterAGarbageCollection() {
    for (int i = 0; i < 3; i++) {
      System.gc();
      assertThat(MessageJson.writeObject(Map.of("a", new Reading(1))))
          .isEqualTo("{\"a\":{\"value\":\"1\"}}");
    }

    assertThat(Counting.CREATED).hasValue(1);
  }

  private static WeakReference<?> writeInOwnLoader() throws Exception {
    try (var loader =
        new URLClassLoader(
            new URL[] {HostsType.class.getProtectionDomain().getCodeSource().getLocation()},
            null)) {
      Object value = loader.loadClass(HostsType.class.getName()).getConstructor().newInstance();
      assertThat(MessageJson.writeObject(Map.of("a", Optional.of(value))))
          .isEqualTo("{\"a\":{\"value\":1}}");
      return new WeakReference<>(loader);
    }
  }

  private static void assertCollected(WeakReference<?> reference) {
    await()
        .until(() -> {
          System.gc();
          return reference.refersTo(null);
        });
  }

  @Retention(RetentionPolicy.RUNTIME)
  @JacksonAnnotationsInside
  @JsonSerialize(using = NullSerializer.class)
  @interface Masked {}

  record OnComponent(@JsonSerialize(using = NullSerializer.class) String card) {}

  record InBundle(@Masked String card) {}

  @JsonSerialize(using = NullSerializer.class)
  record OnType(String card) {}

  @JsonSerialize(using = NullSerializer.class)
  enum OnEnum {
    A
  }

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record Renamed(String cardNumber) {}

  @Test
  void jackson2sAnnotationsAreNeverIgnored() {
    assertThat(
            List.of(
                new OnComponent("1"),
                new InBundle("1"),
                new OnType("1"),
                OnEnum.A,
                new Renamed("1"),
                Map.of(new OnType("1"), 1)))
        .allSatisfy(value -> {
          FactCodeLlm llm =
              FactCodeLlm.builder(
                      new Model("p", "m"),
                      MessageJson.readContext(CONTEXT).plus(List.of(UserMessage.of("q"))),
                      new ScriptedTransport()
                          .thenCalls(ToolCall.of("a", "t", Map.of()))
                          .thenText("ok"))
                  .build();
          InvocationResult result =
              new FactCodeRunner((call, signal) -> completedFuture(Map.of("a", List.of(value))))
                  .run(llm);
          assertThatThrownBy(result::text)
              .hasMessageContainingAll("INVALID_TOOL_RESULT", "Jackson 2", "JsonSafetyTest$");
        });
  }

  @Test
  void treesOfBothJacksonsAreWrittenAsTheirJson() {
    String json = "{\"pump\":7,\"readings\":[1.5,null,\"ok\"]}";
    var mapper = tools.jackson.databind.json.JsonMapper.shared();
    var tree = mapper.readTree(json);

    assertThat(
            MessageJson.writeObject(
                Map.of(
                    "v",
                    List.of(
                        tree,
                        tree.get("pump"),
                        tree.at("/readings/1"),
                        new ObjectMapper().valueToTree(new OnComponent("1"))))))
        .isEqualTo("{\"v\":[" + json + ",7,null,{\"card\":null}]}");
  }

  record Stored(
      Context context,
      List<Message> messages,
      AssistantMessage reply,
      ToolCall call,
      ToolDefinition tool) {}

  @Test
  void hostsMapperWritesTheConversationFormatAndReadsItBack() throws IOException {
    Context context = MessageJson.readContext(CONTEXT);
    AssistantMessage reply = (AssistantMessage) context.messages().get(0);
    Stored stored =
        new Stored(
            context, context.messages(), reply, reply.toolCalls().get(0), context.tools().get(0));
    ObjectMapper two = new ObjectMapper().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
    var three =
        tools.jackson.databind.json.JsonMapper.builder()
            .changeDefaultPropertyInclusion(
                all -> all.withContentInclusion(JsonInclude.Include.NON_NULL))
            .build();

    assertThat(List.of(two.writeValueAsString(context), three.writeValueAsString(context)))
        .containsOnly(CONTEXT);
    assertThat(two.readValue(three.writeValueAsString(stored), Stored.class)).isEqualTo(stored);
    assertThat(three.readValue(two.writeValueAsString(stored), Stored.class)).isEqualTo(stored);
    assertThat(three.valueToTree(reply).get("role").asString()).isEqualTo("assistant");
    assertThatThrownBy(() -> three.readValue(MessageJson.write(reply), UserMessage.class))
        .hasMessageContaining("UserMessage");
  }
}
