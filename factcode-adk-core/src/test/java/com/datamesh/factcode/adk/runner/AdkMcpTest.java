package com.datamesh.factcode.adk.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.mcp.McpContract;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.mcp.McpAsyncToolset;
import com.google.adk.tools.mcp.McpSessionManager;
import com.google.adk.tools.mcp.McpToolset;
import com.google.adk.tools.mcp.StdioConnectionParameters;
import com.google.adk.tools.mcp.StdioServerParameters;
import com.google.adk.tools.mcp.StreamableHttpServerParameters;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tools of ADK's {@code McpToolset}. */
class AdkMcpTest extends McpContract {
  @RegisterExtension final CapturedLog log = new CapturedLog();

  private StdioServerParameters process() {
    List<String> command = server.command();
    return StdioServerParameters.builder()
        .command(command.get(0))
        .args(command.subList(1, command.size()))
        .build();
  }

  @Override
  protected Toolbox connect(Transport transport, Duration requestTimeout) {
    Object parameters =
        transport == Transport.STDIO
            ? StdioConnectionParameters.builder()
                .serverParams(process())
                .timeout((float) requestTimeout.toSeconds())
                .build()
            : StreamableHttpServerParameters.builder()
                .url(server.url() + "/mcp")
                .readTimeout(requestTimeout)
                .build();
    McpToolset toolset = new McpToolset(new McpSessionManager(parameters), new ObjectMapper());
    closeLater(toolset);
    return Toolbox.of(toolset.getTools(null).toList().blockingGet());
  }

  @Test
  void asynchronousToolsetWorksToo() throws Exception {
    McpAsyncToolset toolset =
        new McpAsyncToolset.Builder().connectionParams(process().toServerParameters()).build();
    closeLater(toolset);

    assertThat(call(Toolbox.of(toolset.getTools(null).toList().blockingGet()), "{'id':'a'}"))
        .containsExactly("{'result':'Done'}");
  }

  @Test
  void onlyTheSdkLogsTheTextOfAnError() {
    server.tool = parameters -> "'error':{'code':-32603,'message':'secret'}";

    call(connect(Transport.HTTP, Duration.ofMinutes(1)), "{'id':'a'}");

    assertThat(log.text().lines())
        .filteredOn(line -> line.contains("secret"))
        .allMatch(line -> line.startsWith("io.modelcontextprotocol."));
  }

  private Toolbox wholeToolset() {
    McpToolset toolset =
        new McpToolset(StreamableHttpServerParameters.builder().url(server.url() + "/mcp").build());
    closeLater(toolset);
    return Toolbox.ofMcp(toolset);
  }

  @Test
  void wholeToolsetGetsANewClientAfterARefusedHandshake() {
    Toolbox tools = wholeToolset();
    server.forgetSessions();
    server.handshakesToRefuse.set(1);

    assertThat(call(tools, "{'id':'a'}", "{'id':'b'}", "{'id':'c'}"))
        .containsOnly("{'result':'Done'}");
    assertThat(server.runs).isEqualTo(Map.of("a", 1, "b", 1, "c", 1));
  }

  @Test
  void callsShareReconnectionsDuringAnOutageAndRunAfterIt() throws Exception {
    Toolbox tools = wholeToolset();
    server.forgetSessions();
    server.handshakesToRefuse.set(Integer.MAX_VALUE);
    long clientCountBefore = countHttpClients();

    for (int round = 0; round < 3; round++) {
      inParallel(30, _ -> assertThat(act(tools, "a")).startsWith("error NOT_RUN"));
    }

    assertThat(server.handshakeCount).hasValueLessThan(15);
    assertThat(countHttpClients()).isLessThanOrEqualTo(clientCountBefore);
    server.handshakesToRefuse.set(0);
    assertThat(act(tools, "b")).isEqualTo("{'result':'Done'}");
    assertThat(server.runs).isEqualTo(Map.of("b", 1));
  }

  private static long countHttpClients() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().endsWith("SelectorManager"))
        .count();
  }

  @Test
  void callsThatWaitForASlowReconnectionDidNotRunAndStartNoOther() {
    Toolbox tools = wholeToolset();
    server.forgetSessions();
    server.handshakesToRefuse.set(Integer.MAX_VALUE);
    assertThat(act(tools, "first")).startsWith("error NOT_RUN");
    Semaphore release = new Semaphore(0);
    server.beforeHandshake = release::acquireUninterruptibly;
    int expectedCount = server.handshakeCount.get() + 1;
    Limits limits = Limits.defaults().withTimeout(Duration.ofSeconds(4));
    AtomicInteger interruptedToolCount = new AtomicInteger();
    ToolExecutor counting =
        (call, signal) ->
            tools
                .execute(call, signal)
                .whenComplete((_, _) -> interruptedToolCount.incrementAndGet());

    List<CompletableFuture<InvocationResult>> results =
        Stream.generate(() -> llmThatCalls(tools, "{'id':'a'}").limits(limits).build())
            .limit(10)
            .map(new FactCodeRunner(counting)::start)
            .toList();
    List<String> texts =
        results.stream().map(each -> each.join().messages().get(1).text()).toList();
    await().until(() -> interruptedToolCount.get() == 10);
    release.release(1000);

    assertThat(texts).containsOnly("NOT_RUN");
    await()
        .during(Duration.ofSeconds(1))
        .untilAtomic(server.handshakeCount, count -> assertThat(count).isEqualTo(expectedCount));
    assertThat(server.runs).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ofMcp", "of"})
  void toolsWithAResultMapperAreRefused(String route) throws Exception {
    McpToolset toolset = createToolsetWithResultMapper();
    List<BaseTool> tools = toolset.getTools(null).toList().blockingGet();

    assertThatIllegalArgumentException()
        .isThrownBy(() -> {
          var _ = route.equals("of") ? Toolbox.of(tools) : Toolbox.ofMcp(toolset);
        })
        .withMessageContainingAll("act", "callToolResultMapper");
  }

  /** Uses reflection, because older versions of ADK have no mapper. The test is skipped there. */
  private McpToolset createToolsetWithResultMapper() throws ReflectiveOperationException {
    Class<?> mapperType;
    try {
      mapperType = Class.forName("com.google.adk.tools.mcp.CallToolResultMapper");
    } catch (ClassNotFoundException e) {
      return Assumptions.abort("This version of ADK has no CallToolResultMapper");
    }
    Object mapper =
        Proxy.newProxyInstance(
            mapperType.getClassLoader(), new Class<?>[] {mapperType}, (_, _, _) -> Map.of());
    StreamableHttpServerParameters parameters =
        StreamableHttpServerParameters.builder().url(server.url() + "/mcp").build();
    Object builder = McpToolset.class.getMethod("builder").invoke(null);
    Class<?> builderType = builder.getClass();
    builderType
        .getMethod("connectionParams", StreamableHttpServerParameters.class)
        .invoke(builder, parameters);
    builderType.getMethod("callToolResultMapper", mapperType).invoke(builder, mapper);
    McpToolset toolset = (McpToolset) builderType.getMethod("build").invoke(builder);
    closeLater(toolset);
    return toolset;
  }

  @Test
  void refusedCredentialsAreForbidden() {
    Toolbox tools = wholeToolset();
    server.statusOfCalls = 403;

    assertThat(call(tools, "{'id':'a'}")).singleElement().asString().startsWith("error FORBIDDEN");
    assertThat(server.refusedCalls).hasValue(1);
  }
}
