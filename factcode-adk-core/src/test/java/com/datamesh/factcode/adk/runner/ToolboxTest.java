package com.datamesh.factcode.adk.runner;

import static com.datamesh.factcode.adk.runner.ToolboxRuns.llmThatCalls;
import static com.datamesh.factcode.adk.runner.ToolboxRuns.resultOf;
import static com.datamesh.factcode.adk.runner.ToolboxRuns.schemaOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.adk.agents.LlmAgent;
import com.google.adk.tools.AgentTool;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.adk.tools.GoogleSearchTool;
import com.google.adk.tools.LoadMemoryTool;
import com.google.adk.tools.LongRunningFunctionTool;
import com.google.adk.tools.ToolContext;
import com.google.common.collect.ImmutableList;
import com.google.genai.types.FunctionDeclaration;
import io.reactivex.rxjava3.core.Completable;
import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.core.Maybe;
import io.reactivex.rxjava3.core.Single;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.annotation.JsonNaming;

/**
 * What a toolbox does with a tool's value, failure and cancellation, and which tools it refuses.
 */
class ToolboxTest {

  @RegisterExtension final CapturedLog log = new CapturedLog();

  record Payment(BigDecimal amount, Instant at, @JsonIgnore String card) {}

  private static final Payment PAYMENT =
      new Payment(new BigDecimal("12345678901234567.10"), Instant.EPOCH, "secret");

  @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
  record ForJackson3(String pumpId) {}

  static final class Returns {
    final CountDownLatch started = new CountDownLatch(1);
    final CountDownLatch stopped = new CountDownLatch(1);

    public void nothing() {}

    public Payment none() {
      return null;
    }

    public Optional<Payment> empty() {
      return Optional.empty();
    }

    public String text() {
      return "{\"a\":1}";
    }

    public long number() {
      return Long.MAX_VALUE;
    }

    public List<LocalDate> list() {
      return List.of(LocalDate.EPOCH);
    }

    public Payment payment() {
      return PAYMENT;
    }

    public Optional<Payment> present() {
      return Optional.of(PAYMENT);
    }

    public Single<Payment> single() {
      return Single.just(PAYMENT);
    }

    public Maybe<Payment> maybe() {
      return Maybe.empty();
    }

    public Completable completable() {
      return Completable.complete();
    }

    public CompletableFuture<Payment> future() {
      return CompletableFuture.supplyAsync(() -> PAYMENT);
    }

    public Map<String, Object> error() {
      return ToolResultMessage.errorValue("NOT_FOUND", "Try P-101");
    }

    public double notJson() {
      return Double.NaN;
    }

    public ForJackson3 jackson3() {
      return new ForJackson3("secret");
    }

    public String large() {
      return "x".repeat(300_000);
    }

    public void throwing() throws IOException {
      throw new IOException("secret");
    }

    public Single<String> failingSingle() {
      return Single.error(new IOException("secret"));
    }

    public CompletableFuture<String> failingFuture() {
      return CompletableFuture.failedFuture(new IOException("secret"));
    }

    public void blocking() throws InterruptedException {
      started.countDown();
      try {
        new CountDownLatch(1).await();
      } finally {
        stopped.countDown();
      }
    }

    public Single<String> endlessSingle() {
      return Single.<String>never()
          .doOnSubscribe(subscription -> started.countDown())
          .doOnDispose(stopped::countDown);
    }

    public CompletableFuture<String> endlessFuture() {
      CompletableFuture<String> future = new CompletableFuture<>();
      var _ = future.whenComplete((value, failure) -> stopped.countDown());
      started.countDown();
      return future;
    }
  }

  private final Returns returns = new Returns();

  private Toolbox toolbox(String method) {
    return Toolbox.of(List.of(FunctionTool.create(returns, method)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          nothing     | {}
          none        | {'result':null}
          empty       | {'result':null}
          maybe       | {'result':null}
          completable | {}
          text        | {'result':'{\\'a\\':1}'}
          number      | {'result':9223372036854775807}
          list        | {'result':['1970-01-01']}
          payment     | {'amount':12345678901234567.10,'at':'1970-01-01T00:00:00Z'}
          present     | {'amount':12345678901234567.10,'at':'1970-01-01T00:00:00Z'}
          single      | {'amount':12345678901234567.10,'at':'1970-01-01T00:00:00Z'}
          future      | {'amount':12345678901234567.10,'at':'1970-01-01T00:00:00Z'}
          error       | error NOT_FOUND: Try P-101
          notJson     | error INVALID_TOOL_RESULT: The tool did finish, but its result cannot be shown. Do not repeat the call.
          jackson3    | {'pump_id':'secret'}
          large       | error TOOL_RESULT_TOO_LARGE: The tool did finish, but its result is too large. Ask for less, and repeat no change.
          """)
  void returnedValueBecomesTheResult(String method, String result) {
    assertThat(resultOf(toolbox(method), method, "{}")).isEqualTo(result);
  }

  @ParameterizedTest
  @ValueSource(strings = {"throwing", "failingSingle", "failingFuture"})
  void exceptionReachesOnlyTheListener(String method) {
    Toolbox tools = toolbox(method);
    List<Throwable> heard = new CopyOnWriteArrayList<>();
    FactCodeLlm llm = llmThatCalls(tools, method, "{}");
    llm.addListener(
        new InvocationListener() {
          @Override
          public void onToolFailure(ToolCall call, Throwable cause) {
            heard.add(cause);
          }
        });

    InvocationResult result = new FactCodeRunner(tools).run(llm);

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(result.messages().get(1).text()).isEqualTo("TOOL_FAILED");
    assertThat(heard).singleElement().isInstanceOf(IOException.class);
    assertThat(log.text())
        .contains("TOOL_FAILED", "ToolboxTest$Returns." + method + "(")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"blocking", "endlessSingle", "endlessFuture"})
  void cancelStopsTheMethod(String method) throws InterruptedException {
    Toolbox tools = toolbox(method);
    FactCodeLlm llm = llmThatCalls(tools, method, "{}");
    CompletableFuture<InvocationResult> result = new FactCodeRunner(tools).start(llm);
    returns.started.await();

    llm.cancel();

    await().until(() -> returns.stopped.getCount() == 0);
    assertThat(result.join().messages().get(1).text()).isEqualTo("OUTCOME_UNKNOWN");
  }

  public static class Service {
    @Schema(name = "get_status")
    public String status(String id) {
      return id;
    }

    public static int twice(int number) {
      return 2 * number;
    }
  }

  @Test
  void staticMethodAndMethodOfASpringProxyAreCalled() {
    ProxyFactory proxy = new ProxyFactory(new Service());
    proxy.addAdvice((MethodInterceptor) call -> "advised " + call.proceed());
    Toolbox tools =
        Toolbox.of(
            List.of(
                FunctionTool.create(proxy.getProxy(), "status"),
                FunctionTool.create(Service.class, "twice")));

    assertThat(resultOf(tools, "get_status", "{'id':'P'}")).isEqualTo("{'result':'advised P'}");
    assertThat(resultOf(tools, "twice", "{'number':2}")).isEqualTo("{'result':4}");
    assertThat(resultOf(tools, "twice", "{'number':3}")).isEqualTo("{'result':6}");
  }

  @Test
  void callToAnotherToolIsAnErrorValue() {
    var value = toolbox("nothing").execute(ToolCall.of("c", "other", Map.of()), null);

    assertThat(value).isCompletedWithValue(Map.of("error", "UNKNOWN_TOOL"));
  }

  static final class OwnTool extends BaseTool {
    OwnTool() {
      super("own", "A tool with a Gemini schema");
    }

    @Override
    public Optional<FunctionDeclaration> declaration() {
      return Optional.of(
          FunctionDeclaration.fromJson(
              """
              {"name": "own", "parameters": {"type": "OBJECT", "required": ["type"], "properties": {
                "type": {"type": "STRING", "format": "enum", "enum": ["A"]},
                "floor": {"type": "INTEGER", "enum": ["1"]},
                "tags": {"type": "ARRAY", "maxItems": 2, "items": {"type": "STRING", "nullable": true}},
                "either": {"anyOf": [{"type": "BOOLEAN"}]}}}}
              """));
    }

    @Override
    public Single<Map<String, Object>> runAsync(Map<String, Object> args, ToolContext context) {
      args.remove("type");
      return Single.just(args);
    }
  }

  @Test
  void ownSubclassOfBaseToolGetsAJsonSchemaAndCheckedArguments() {
    Toolbox tools = Toolbox.of(List.of(new OwnTool()));

    assertThat(schemaOf(tools))
        .isEqualTo(
            "{'properties':{'either':{'anyOf':[{'type':'boolean'}]},"
                + "'floor':{'enum':[1],'type':'integer'},"
                + "'tags':{'items':{'type':['string','null']},'maxItems':2,'type':'array'},"
                + "'type':{'enum':['A'],'type':'string'}},'required':['type'],'type':'object'}");
    assertThat(resultOf(tools, "own", "{'type':'A','tags':[null]}")).isEqualTo("{'tags':[null]}");
    assertThat(resultOf(tools, "own", "{}")).isEqualTo("error INVALID_ARGUMENTS: type is required");
  }

  static final class Unwrapped {
    @JsonUnwrapped public Payment payment;
  }

  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  record Point(int x, int y) {}

  static final class Unsupported {
    public void point(Point point) {}

    public void guava(ImmutableList<String> list) {}

    public void plain() {}

    public void context(ToolContext toolContext) {}

    public void reserved(String toolContext) {}

    public void primitive(@Schema(optional = true) int limit) {}

    public void twice(@Schema(name = "b") String a, String b) {}

    public void unwrapped(Unwrapped value) {}

    public void file(File file) {}

    public Flowable<String> stream() {
      return Flowable.empty();
    }

    public Future<String> future() {
      return new CompletableFuture<>();
    }
  }

  static Stream<Arguments> unsupportedTools() {
    Unsupported host = new Unsupported();
    return Stream.of(
        Arguments.of(FunctionTool.create(host, "context"), "takes a ToolContext"),
        Arguments.of(FunctionTool.create(host, "reserved"), "reserves the parameter name"),
        Arguments.of(FunctionTool.create(host, "primitive"), "limit is optional"),
        Arguments.of(FunctionTool.create(host, "twice"), "b is used twice"),
        Arguments.of(FunctionTool.create(host, "point"), "written as an array"),
        Arguments.of(FunctionTool.create(host, "guava"), "no constructor"),
        Arguments.of(
            FunctionTool.create(new ProxyFactory((Runnable) () -> {}).getProxy(), "run"),
            "JDK proxy"),
        Arguments.of(FunctionTool.create(host, "unwrapped"), "@JsonUnwrapped"),
        Arguments.of(FunctionTool.create(host, "file"), "java.io.File has no JSON Schema"),
        Arguments.of(FunctionTool.create(host, "stream"), "returns a Flowable"),
        Arguments.of(FunctionTool.create(host, "future"), "returns a Future"),
        Arguments.of(FunctionTool.create(host, "plain", true), "pausingBefore"),
        Arguments.of(FunctionTool.create(Integer.class, "bitCount"), "-parameters"),
        Arguments.of(LongRunningFunctionTool.create(host, "plain"), "long-running"),
        Arguments.of(new LoadMemoryTool(), "subclass of FunctionTool"),
        Arguments.of(AgentTool.create(LlmAgent.builder().name("a").build()), "another agent"),
        Arguments.of(GoogleSearchTool.INSTANCE, "changing ADK's request"),
        Arguments.of(new BaseTool("silent", "") {}, "no function declaration"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("unsupportedTools")
  void unsupportedToolIsRefusedWithTheReason(BaseTool tool, String reason) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Toolbox.of(List.of(tool)))
        .withMessageStartingWith("The tool " + tool.name() + " cannot be offered.")
        .withMessageContaining(reason);
  }

  @Test
  void repeatedNameIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Toolbox.of(List.of(new OwnTool(), new OwnTool())))
        .withMessage("Two tools have the name own.");
  }
}
