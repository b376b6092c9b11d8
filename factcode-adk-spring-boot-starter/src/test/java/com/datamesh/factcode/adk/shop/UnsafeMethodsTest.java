package com.datamesh.factcode.adk.shop;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.CancellationSignal;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.tools.Annotations.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Principal;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.function.FunctionToolCallback;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.io.FileSystemResource;
import org.springframework.core.io.Resource;
import org.springframework.http.HttpStatus;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.web.bind.annotation.CookieValue;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.context.request.async.DeferredResult;
import org.springframework.web.context.request.async.WebAsyncTask;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;
import org.springframework.web.servlet.mvc.method.annotation.SseEmitter;
import org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody;

/** Parameters that the model must not supply, and values that must not be written. */
class UnsafeMethodsTest {

  @Retention(RetentionPolicy.RUNTIME)
  @AuthenticationPrincipal(expression = "toUpperCase()")
  @interface CurrentUser {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface CurrentTenant {}

  public record Tenant(String id) {}

  static class TenantResolver implements WebMvcConfigurer, HandlerMethodArgumentResolver {
    @Override
    public void addArgumentResolvers(List<HandlerMethodArgumentResolver> resolvers) {
      resolvers.add(this);
    }

    @Override
    public boolean supportsParameter(MethodParameter parameter) {
      return parameter.getParameterType() == Tenant.class;
    }

    @Override
    public Object resolveArgument(
        MethodParameter parameter,
        ModelAndViewContainer container,
        NativeWebRequest request,
        WebDataBinderFactory binders) {
      return new Tenant("north");
    }
  }

  @AutoClose
  private static final ConfigurableApplicationContext application =
      ShopApplication.start(TenantResolver.class);

  private final ToolboxFactory toolboxes = application.getBean(ToolboxFactory.class);
  private final Runs runs = new Runs(application);

  @BeforeEach
  void signIn() {
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("viewer", "", "ROLE_VIEWER"));
  }

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  public static class Identity {
    @Schema
    @Tool
    public String identify(
        @AuthenticationPrincipal String user,
        @CurrentUser String upper,
        Authentication authentication,
        Principal principal) {
      return String.join(" ", user, upper, authentication.getName(), principal.getName());
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ADK")
  void principalComesFromTheCallerAndIsNotOffered(Route route) {
    Toolbox tools = route.createToolbox(application, new Identity(), "identify");

    assertThat(tools.definitions().getFirst().parameters()).containsEntry("properties", Map.of());
    assertThat(runs.resultOf(tools, "identify", "{}"))
        .isEqualTo("{'result':'viewer VIEWER viewer viewer'}");
    assertThat(runs.resultOf(tools, "identify", "{'user':'admin'}"))
        .startsWith("error INVALID_ARGUMENTS");
  }

  public record Attachment(String name, List<Resource> files) {}

  public record Download(String name, InputStream content) {}

  public static class Refused {
    public void attribute(@RequestAttribute String tenant) {}

    public void header(@RequestHeader String tenant) {}

    public void cookie(@CookieValue String tenant) {}

    public void annotation(@CurrentTenant String tenant) {}

    public void resolver(Tenant tenant) {}

    @GetMapping("/form")
    public void form(Values.Account account) {}

    @GetMapping("/entity/{id}")
    public void entity(@PathVariable("id") Purchase purchase) {}

    @GetMapping("/zone")
    public void zone(ZoneId zone) {}

    public Resource resource() {
      return null;
    }

    public ResponseEntity<FileSystemResource> response() {
      return null;
    }

    public Optional<Attachment> nested() {
      return Optional.empty();
    }

    public Download stream() {
      return null;
    }

    public DeferredResult<String> deferred() {
      return null;
    }

    public WebAsyncTask<String> task() {
      return null;
    }

    public ResponseEntity<SseEmitter> emitter() {
      return null;
    }

    public StreamingResponseBody body() {
      return null;
    }
  }

  static Stream<Method> refusedMethods() {
    return Stream.of(Refused.class.getDeclaredMethods())
        .filter(method -> Modifier.isPublic(method.getModifiers()));
  }

  @ParameterizedTest
  @MethodSource("refusedMethods")
  void methodIsRefusedAtStartUp(Method method) {
    ToolCallback callback =
        MethodToolCallback.builder()
            .toolDefinition(
                org.springframework.ai.tool.definition.ToolDefinition.builder()
                    .name(method.getName())
                    .description("d")
                    .inputSchema("{}")
                    .build())
            .toolMethod(method)
            .toolObject(new Refused())
            .build();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolboxes.create(callback))
        .withMessageStartingWith("The tool " + method.getName() + " cannot be offered.");
    if (!method.getName().equals("resolver")) { // Only the application knows its resolvers.
      assertThatIllegalArgumentException().isThrownBy(() -> SpringAiTools.toolbox(callback));
    }
  }

  public static class Account {
    @Schema
    public String read(@AuthenticationPrincipal String user) {
      return user;
    }
  }

  @Test
  void toolboxWithoutSpringRefusesThePrincipal() {

    assertThatIllegalArgumentException()
        .isThrownBy(() -> Route.ADK.createToolbox(application, new Account(), "read"))
        .withMessageContainingAll("@AuthenticationPrincipal", "ToolboxFactory");
  }

  public static class Handler {
    @Schema
    @PostMapping("/orders/{id}")
    public String find(
        @PathVariable long id,
        @RequestParam(required = false) String note,
        int limit,
        @RequestBody Tenant body) {
      return id + " " + note + " " + limit + " " + body.id();
    }
  }

  @Test
  void modelSuppliesTheBodyQueryParametersAndPathVariablesOfAHandler() {
    assertThat(
            runs.resultOf(
                toolboxes.create(new Handler()), "find", "{'id':1,'limit':2,'body':{'id':'a'}}"))
        .isEqualTo("{'result':'1 null 2 a'}");
  }

  public record Untyped(Callable<Object> code) {
    @Schema
    public Object read() throws Exception {
      return code.call();
    }
  }

  private String resultOf(Callable<Object> code) {
    return runs.resultOf(toolboxes.create(new Untyped(code)), "read", "{}");
  }

  @Test
  void fileBehindAResourceIsNeverOpened(@TempDir Path directory) throws IOException {
    Path file = Files.writeString(directory.resolve("report.txt"), "secret");
    Resource resource = new FileSystemResource(file);
    ToolExecutor own = (_, _) -> completedFuture(Map.of("file", resource));

    assertThat(
            List.of(
                resource,
                ResponseEntity.ok(resource),
                Map.of("a", new Attachment("a", List.of(resource))),
                new DeferredResult<>(),
                new ByteArrayInputStream(new byte[1])))
        .allSatisfy(
            value -> assertThat(resultOf(() -> value)).startsWith("error INVALID_TOOL_RESULT"));
    assertThat(
            runs.run(
                    new FactCodeRunner(own),
                    List.of(ToolDefinition.of("own", "", Map.of())),
                    "own",
                    "{}")
                .error())
        .hasValue(ErrorCode.INVALID_TOOL_RESULT);
    assertThat(file).hasContent("secret");
  }

  @ResponseStatus(HttpStatus.GONE)
  @SuppressWarnings("serial")
  static class ArchivedException extends RuntimeException {}

  @Test
  void httpErrorGivesItsStatusAndNoText() {
    ProblemDetail problem = ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "secret");

    assertThat(resultOf(() -> problem)).isEqualTo("error HTTP_409");
    assertThat(resultOf(() -> Optional.of(problem))).isEqualTo("error HTTP_409");
    assertThat(
            resultOf(() -> {
              throw new ResponseStatusException(HttpStatus.NOT_FOUND, "secret");
            }))
        .isEqualTo("error HTTP_404");
    assertThat(
            resultOf(() -> {
              throw new ArchivedException();
            }))
        .isEqualTo("error HTTP_410");
  }

  @Test
  void missingValueDiffersFromVoid() {
    assertThat(List.of(resultOf(() -> null), resultOf(Optional::empty)))
        .containsOnly("{'result':null}");
  }

  @ParameterizedTest
  @EnumSource
  void viewerIsNotAskedToApproveACallThatMethodSecurityDenies(Route route) {
    Toolbox tools = route.createToolbox(application, application.getBean(Orders.class), "refund");

    InvocationResult result =
        runs.run(
            new FactCodeRunner(tools).pausingBefore(_ -> true),
            tools.definitions(),
            "refund",
            "{'id':1,'amount':5}");

    assertThat(result.pendingCalls()).isEmpty();
    assertThat(Runs.resultOf(result)).isEqualTo("error FORBIDDEN");
  }

  record WrappedSignal(CancellationSignal signal) implements CancellationSignal {
    @Override
    public boolean isCancelled() {
      return signal.isCancelled();
    }

    @Override
    public void onCancel(Runnable callback) {
      signal.onCancel(callback);
    }

    @Override
    public Duration remaining() {
      return signal.remaining();
    }
  }

  @ParameterizedTest
  @EnumSource
  void wrappedSignalKeepsTheMapperOrFails(Route route) {
    Values values = new Values();
    values.value = new Values.Account("Ada", "secret");
    Toolbox tools = route.createToolbox(application, values, "any");
    FactCodeRunner runner =
        new FactCodeRunner((call, signal) -> tools.execute(call, new WrappedSignal(signal)));

    assertThat(Runs.resultOf(runs.run(runner, tools.definitions(), "any", "{}")))
        .isEqualTo(route == Route.FACTORY ? "{'value':{'name':'Ada'}}" : "error TOOL_FAILED");
  }

  @Test
  void inputOfAFunctionIsValidated() {
    Toolbox tools =
        SpringAiTools.toolbox(
            FunctionToolCallback.builder("order", (Orders.Line line) -> line)
                .inputType(Orders.Line.class)
                .build());

    assertThat(runs.resultOf(tools, "order", "{'part':'A','count':0}"))
        .isEqualTo("error INVALID_ARGUMENTS: count must be greater than 0");
  }
}
