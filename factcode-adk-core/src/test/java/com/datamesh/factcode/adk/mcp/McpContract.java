package com.datamesh.factcode.adk.mcp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for MCP tools on either transport, however they reach a toolbox. */
public abstract class McpContract {
  public enum Transport {
    STDIO,
    HTTP
  }

  private static final Duration LONG = Duration.ofMinutes(5);

  protected final McpTestServer server = new McpTestServer();
  private final List<AutoCloseable> clients = new ArrayList<>();

  /** Connects to the server, and passes what must be closed to {@link #closeLater}. */
  protected abstract Toolbox connect(Transport transport, Duration requestTimeout) throws Exception;

  protected final void closeLater(AutoCloseable client) {
    clients.add(client);
  }

  @AfterEach
  final void close() throws Exception {
    for (AutoCloseable client : clients) {
      client.close();
    }
    server.close();
  }

  protected static FactCodeLlm.Builder llmThatCalls(Toolbox tools, String... arguments) {
    String name = tools.definitions().get(0).name();
    ToolCall[] calls =
        IntStream.range(0, arguments.length)
            .mapToObj(i ->
                ToolCall.of("c" + i, name, MessageJson.readObject(arguments[i].replace('\'', '"'))))
            .toArray(ToolCall[]::new);
    Context context =
        Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build();
    return FactCodeLlm.builder(
            new Model("acme", "m"),
            context,
            new ScriptedTransport().thenCalls(calls).thenText("Done."))
        .limits(Limits.defaults().withTimeout(Duration.ofSeconds(20)));
  }

  /** Runs one batch. Returns each result's text with single quotes, after "error " for an error. */
  protected static List<String> call(Toolbox tools, String... arguments) {
    InvocationResult invocation =
        new FactCodeRunner(tools).run(llmThatCalls(tools, arguments).build());
    assertThat(invocation.error()).isEmpty();
    return invocation.messages().stream()
        .filter(ToolResultMessage.class::isInstance)
        .map(ToolResultMessage.class::cast)
        .map(result -> (result.isError() ? "error " : "") + result.text().replace('"', '\''))
        .toList();
  }

  protected static String act(Toolbox tools, String id) {
    return call(tools, "{'id':'" + id + "'}").get(0);
  }

  protected static void inParallel(int users, IntConsumer user) throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<Object> each :
        threads.invokeAll(
            IntStream.range(0, users)
                .mapToObj(i -> Executors.callable(() -> user.accept(i)))
                .toList())) {
      each.get();
    }
    threads.shutdown();
  }

  /** Makes the call with the id "slow" wait for the returned latch. */
  private CountDownLatch holdSlowCall() {
    CountDownLatch release = new CountDownLatch(1);
    Function<JsonNode, String> usual = server.tool;
    server.tool =
        parameters -> {
          if (parameters.at("/arguments/id").asText().equals("slow")) {
            var _ = Uninterruptibles.awaitUninterruptibly(release, 30, TimeUnit.SECONDS);
          }
          return usual.apply(parameters);
        };
    return release;
  }

  @ParameterizedTest
  @EnumSource
  final void concurrentBatchesAllRunExactlyOnce(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG);

    inParallel(
        8,
        user -> {
          for (int batch = 0; batch < 34; batch++) {
            String id = "{'id':'" + user + " " + batch;
            assertThat(call(tools, id + "a'}", id + "b'}", id + "c'}"))
                .containsOnly("{'result':'Done'}");
          }
        });

    assertThat(server.runs.values()).hasSize(816).containsOnly(1);
  }

  @Test
  final void callsAfterARestartRunOnceOnANewSession() throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG);

    for (int restart = 0; restart < 5; restart++) {
      server.forgetSessions();
      String round = " " + restart;
      inParallel(
          1 + 2 * restart,
          user -> assertThat(act(tools, user + round)).isEqualTo("{'result':'Done'}"));
    }

    assertThat(server.runs.values()).hasSize(25).containsOnly(1);
  }

  @Test
  final void callAfterARefusedHandshakeRunsOnceOrNotAtAll() throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG);
    server.forgetSessions();
    server.handshakesToRefuse.set(1);

    String result = act(tools, "a");

    assertThat(result)
        .startsWith(server.runs.equals(Map.of("a", 1)) ? "{'result':'Done'}" : "error NOT_RUN");
  }

  @ParameterizedTest
  @EnumSource
  final void callToAServerThatHasExitedDidNotRun(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG);
    act(tools, "before");
    server.exit();

    assertThat(call(tools, "{'id':'a'}", "{'id':'b'}"))
        .allMatch(result -> result.startsWith("error NOT_RUN"));
    assertThat(server.runs).containsOnlyKeys("before");
  }

  @ParameterizedTest
  @EnumSource
  final void callThatOutlastsTheClientsTimeoutHasAnUnknownOutcome(Transport transport)
      throws Exception {
    Toolbox tools = connect(transport, Duration.ofSeconds(3));
    CountDownLatch release = holdSlowCall();

    assertThat(act(tools, "slow")).startsWith("error OUTCOME_UNKNOWN");

    release.countDown();
    assertThat(act(tools, "next")).isEqualTo("{'result':'Done'}");
    assertThat(server.runs).isEqualTo(Map.of("slow", 1, "next", 1));
  }

  @ParameterizedTest
  @EnumSource
  final void callWhoseConnectionBreaksHasAnUnknownOutcome(Transport transport) throws Exception {
    Toolbox tools = connect(transport, Duration.ofSeconds(3));
    CountDownLatch release = holdSlowCall();
    CompletableFuture<String> result =
        CompletableFuture.supplyAsync(() -> act(tools, "slow"), task -> new Thread(task).start());
    await().until(() -> server.runs.containsKey("slow"));

    server.exit();

    assertThat(result.get()).startsWith("error OUTCOME_UNKNOWN");
    assertThat(server.runs).isEqualTo(Map.of("slow", 1));
    release.countDown();
  }

  @Test
  final void callThatIsRunningWhenItsSessionIsReplacedIsNotRepeated() throws Exception {
    Toolbox tools = connect(Transport.HTTP, Duration.ofSeconds(3));
    CountDownLatch release = holdSlowCall();
    CompletableFuture<String> result =
        CompletableFuture.supplyAsync(() -> act(tools, "slow"), task -> new Thread(task).start());
    await().until(() -> server.runs.containsKey("slow"));
    server.forgetSessions();

    assertThat(act(tools, "next")).isEqualTo("{'result':'Done'}");

    assertThat(result.get()).startsWith("error OUTCOME_UNKNOWN");
    assertThat(server.runs).isEqualTo(Map.of("slow", 1, "next", 1));
    release.countDown();
  }

  @Test
  final void proxysErrorHasAnUnknownOutcome() throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG);
    server.statusOfCalls = 504;

    assertThat(act(tools, "a")).startsWith("error OUTCOME_UNKNOWN");
    assertThat(server.refusedCalls).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(ints = {401, 403})
  final void revokedTokenIsForbiddenWhereTheSdkReportsTheStatus(int status) throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG);
    server.statusOfPings = status;
    server.statusOfCalls = status;
    boolean sdkReportsStatus =
        getClass()
                .getResource(
                    "/io/modelcontextprotocol/client/transport/McpHttpClientTransportAuthorizationException.class")
            != null;

    assertThat(act(tools, "a"))
        .startsWith(sdkReportsStatus ? "error FORBIDDEN" : "error OUTCOME_UNKNOWN");
    assertThat(server.refusedCalls).hasValue(1);
  }

  @Test
  final void serverThatIgnoresPingsIsStillCalled() throws Exception {
    server.ignoresPings = true;

    assertThat(act(connect(Transport.STDIO, LONG), "a")).isEqualTo("{'result':'Done'}");
  }

  @Test
  final void lostPingDoesNotKeepLaterCallsFromRunning() throws Exception {
    Toolbox tools = connect(Transport.STDIO, LONG);
    server.ignoresPings = true;
    assertThat(act(tools, "a")).startsWith("error NOT_RUN");

    server.ignoresPings = false;

    assertThat(act(tools, "b")).isEqualTo("{'result':'Done'}");
    assertThat(server.runs).isEqualTo(Map.of("b", 1));
  }

  @Test
  final void pingNeedsNoSecondThreadOfTheHostsExecutor() throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG);
    ExecutorService oneThread = Executors.newSingleThreadExecutor();
    closeLater(oneThread::shutdownNow);

    var _ =
        new FactCodeRunner(tools)
            .run(llmThatCalls(tools, "{'id':'a'}").executor(oneThread).build());

    assertThat(server.runs).isEqualTo(Map.of("a", 1));
  }

  @Test
  final void callIsSentToAServerThatIsTooBusyToAnswerAPing() throws Exception {
    server.oneAtATime = true;
    Toolbox tools = connect(Transport.STDIO, LONG);
    CountDownLatch release = holdSlowCall();
    var _ = new FactCodeRunner(tools).start(llmThatCalls(tools, "{'id':'slow'}").build());
    await().until(() -> server.runs.containsKey("slow"));
    CompletableFuture<InvocationResult> waiting =
        new FactCodeRunner(tools).start(llmThatCalls(tools, "{'id':'waiting'}").build());

    // This is longer than the time after which a silent, idle server counts as gone.
    assertThatThrownBy(() -> waiting.get(11, TimeUnit.SECONDS))
        .isInstanceOf(TimeoutException.class);
    release.countDown();

    assertThat(waiting.get().messages().get(1).text()).contains("Done");
    assertThat(server.runs).isEqualTo(Map.of("slow", 1, "waiting", 1));
  }

  @ParameterizedTest
  @EnumSource
  final void callRunsAfterTheServerWasBusyWithOtherWork(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG);
    Semaphore idle = new Semaphore(0);
    server.beforePing = idle::acquireUninterruptibly;
    CompletableFuture<InvocationResult> result =
        new FactCodeRunner(tools).start(llmThatCalls(tools, "{'id':'a'}").build());

    assertThatThrownBy(() -> result.get(4500, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    idle.release(100);

    assertThat(result.get().messages().get(1).text()).contains("Done");
    assertThat(server.runs).isEqualTo(Map.of("a", 1));
  }

  @Test
  final void callRunsAfterTheServerWasBusyWithACancelledCall() throws Exception {
    server.oneAtATime = true;
    Toolbox tools = connect(Transport.STDIO, LONG);
    CountDownLatch release = holdSlowCall();
    FactCodeLlm cancelled = llmThatCalls(tools, "{'id':'slow'}").build();
    CompletableFuture<InvocationResult> first = new FactCodeRunner(tools).start(cancelled);
    await().until(() -> server.runs.containsKey("slow"));
    cancelled.cancel();
    CompletableFuture<InvocationResult> next =
        new FactCodeRunner(tools).start(llmThatCalls(tools, "{'id':'next'}").build());

    assertThatThrownBy(() -> next.get(4500, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    release.countDown();

    assertThat(first.get().messages().get(1).text()).isEqualTo("OUTCOME_UNKNOWN");
    assertThat(next.get().messages().get(1).text()).contains("Done");
    assertThat(server.runs).isEqualTo(Map.of("slow", 1, "next", 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"ping", "handshake"})
  final void callThatIsCancelledBeforeItIsSentDidNotRun(String slowStep) throws Exception {
    Toolbox tools = connect(Transport.HTTP, LONG).withPrefix("erp_");
    Semaphore release = new Semaphore(0);
    if (slowStep.equals("ping")) {
      server.beforePing = release::acquireUninterruptibly;
    } else {
      server.beforeHandshake = release::acquireUninterruptibly;
      server.forgetSessions();
    }
    FactCodeLlm llm = llmThatCalls(tools, "{'id':'a'}").build();
    CompletableFuture<InvocationResult> result = new FactCodeRunner(tools).start(llm);
    await().until(release::hasQueuedThreads);

    llm.cancel();
    release.release(100);

    assertThat(result.get().messages().get(1).text()).isEqualTo("NOT_RUN");
    assertThat(act(tools, "next")).isEqualTo("{'result':'Done'}");
    assertThat(server.runs).containsOnlyKeys("next");
  }

  /** Each line has what the server sends, and then what the model gets. TEXT(x) is a text block. */
  private static final String RESULTS =
      """
      'result':{'content':[TEXT(1234e56)]} | {'result':'1234e56'}
      'result':{'content':[TEXT(42)]} | {'result':'42'}
      'result':{'content':[TEXT(null)]} | {'result':'null'}
      'result':{'content':[TEXT([INFO] up)]} | {'result':'[INFO] up'}
      'result':{'content':[]} | {}
      'result':{'content':[TEXT({\\'flow\\': 12345678901234567.10})]} | {'flow':12345678901234567.10}
      'result':{'content':[TEXT([1]),{'type':'image','data':'AA==','mimeType':'image/png'}]} | {'result':[[1],'[Content of type image was left out, because it is not text.]']}
      'result':{'content':[TEXT({\\'error\\':\\'boom\\'})]} | {'result':{'error':'boom'}}
      'result':{'content':[],'structuredContent':{'error':'boom'}} | {'result':{'error':'boom'}}
      'result':{'content':[TEXT(Only 2 of 900 rows are shown)],'structuredContent':{'rows':[1,2]}} | {'result':{'rows':[1,2]},'text':'Only 2 of 900 rows are shown'}
      'result':{'content':[TEXT({\\'next\\':3})],'structuredContent':{'rows':[1,2]}} | {'result':{'rows':[1,2]},'text':{'next':3}}
      'result':{'content':[TEXT({\\'b\\': 1.0, \\'a\\': 12345678901234567.10})],'structuredContent':{'a':12345678901234567.10,'b':1}} | {'b':1.0,'a':12345678901234567.10}
      'result':{'content':[TEXT({\\'a\\':1}),TEXT(More follow)],'structuredContent':{'a':1}} | {'result':{'a':1},'text':'More follow'}
      'result':{'content':[TEXT(Gone)],'structuredContent':{'ok':true,'message':'Gone'}} | {'ok':true,'message':'Gone'}
      'result':{'content':[TEXT(The file)],'structuredContent':{'content':'The file'}} | {'content':'The file'}
      'result':{'content':[TEXT([1, 2])],'structuredContent':{'entities':[1,2]}} | {'entities':[1,2]}
      'result':{'content':[TEXT(1),TEXT(2)],'structuredContent':{'result':[1,2]}} | {'result':[1,2]}
      'result':{'content':[TEXT(No such order)],'isError':true} | error TOOL_FAILED: No such order
      'result':{'content':[],'structuredContent':{'reason':'Locked'},'isError':true} | error TOOL_FAILED: {'reason':'Locked'}
      'result':{'content':[],'isError':true} | error TOOL_FAILED
      'error':{'code':-32602,'message':'Invalid params','data':'limit is too large'} | error TOOL_FAILED: Invalid params: limit is too large
      'error':{'code':-32601,'message':'No such tool'} | error TOOL_FAILED: No such tool
      'error':{'code':-32603,'message':'secret'} | error TOOL_FAILED
      'error':{'code':-32001,'message':'Request timed out'} | error OUTCOME_UNKNOWN: The call may have taken effect. Check that before you repeat it.
      """;

  @ParameterizedTest
  @EnumSource
  final void modelGetsWhatTheServerSaid(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG);
    List<String[]> cases = RESULTS.lines().map(line -> line.split(" \\| ", 2)).toList();
    server.tool =
        parameters ->
            cases.get(parameters.at("/arguments/id").asInt())[0].replaceAll(
                "TEXT\\((.*?)\\)", "{'type':'text','text':'$1'}");

    assertThat(IntStream.range(0, cases.size()).mapToObj(i -> act(tools, Integer.toString(i))))
        .containsExactlyElementsOf(cases.stream().map(each -> each[1]).toList());
    assertThat(server.runs.values()).containsOnly(1);
  }

  @ParameterizedTest
  @EnumSource
  final void sendsNullThatTheSchemaAllows(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG);
    server.tool =
        parameters ->
            "'result':{'content':[],'structuredContent':" + parameters.get("arguments") + "}";
    String arguments = "{'id':'a','untyped':null,'owner':null,'state':null,'label':null}";

    assertThat(call(tools, arguments)).containsExactly(arguments);
  }

  @ParameterizedTest
  @EnumSource
  final void optionalNullIsNotSentAndAPrefixStaysInTheHost(Transport transport) throws Exception {
    Toolbox tools = connect(transport, LONG).withPrefix("erp_");
    server.tool =
        parameters ->
            "'result':{'content':[],'structuredContent':{'name':"
                + parameters.get("name")
                + ",'got':"
                + parameters.get("arguments")
                + "}}";

    assertThat(
            call(
                tools,
                "{'id':'a','limit':null,'note':null,'due':null,'edits':[{'text':null}]}",
                "{'id':1}"))
        .containsExactly(
            "{'name':'act','got':{'id':'a','note':null,'due':null,'edits':[{}]}}",
            "error INVALID_ARGUMENTS: id must be of type string");
  }
}
