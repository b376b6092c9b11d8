package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import com.google.adk.tools.Annotations.Schema;
import io.micrometer.context.ContextRegistry;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.concurrent.DelegatingSecurityContextCallable;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.context.SecurityContextImpl;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.context.annotation.RequestScope;
import org.springframework.web.context.request.RequestAttributesThreadLocalAccessor;

/** The examples and the claims of the sections of docs/tools.md on Spring beans. */
class SpringServicesPageTest {
  static final class Tenants {
    static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

    private Tenants() {}
  }

  public static class Basket {
    private String item = "nothing";

    public void add(String added) {
      item = added;
    }

    public String item() {
      return item;
    }
  }

  static class RequestTools {
    private final Basket basket;

    RequestTools(Basket basket) {
      this.basket = basket;
    }

    @Schema
    String basket() {
      return Tenants.CURRENT.get() + " " + basket.item() + " " + LocaleContextHolder.getLocale();
    }
  }

  @RestController
  static class Chat {
    private final ApplicationContext application;

    Chat(ApplicationContext application) {
      this.application = application;
    }

    @Bean
    @RequestScope
    static Basket basket() {
      return new Basket();
    }

    @GetMapping("/ask")
    String ask(String tenant) {
      Basket basket = application.getBean(Basket.class);
      Tenants.CURRENT.set(tenant);
      try {
        basket.add("for " + tenant);
        return new Runs(application)
            .resultOf(
                application.getBean(ToolboxFactory.class).create(new RequestTools(basket)),
                "basket",
                "{}");
      } finally {
        Tenants.CURRENT.remove();
      }
    }
  }

  @AutoClose
  private static final ConfigurableApplicationContext application =
      ShopApplication.start(Chat.class);

  private final ToolboxFactory toolboxes = application.getBean(ToolboxFactory.class);
  private final FactCodeLlmFactory factory = application.getBean(FactCodeLlmFactory.class);
  private final ScriptedTransport script = application.getBean(ScriptedTransport.class);
  private final Purchase.Repository purchases = application.getBean(Purchase.Repository.class);
  private final Toolbox tools = toolboxes.create(application.getBean(Orders.class));
  private final Model model = new Model("acme", "m");

  @BeforeEach
  void createAPurchase() {
    script.reset();
    SecurityContextHolder.getContext()
        .setAuthentication(new TestingAuthenticationToken("boss", "", "ROLE_CLERK"));
    purchases.save(Purchase.withId(1L));
  }

  @AfterEach
  void clearContext() {
    SecurityContextHolder.clearContext();
    ContextRegistry.getInstance().removeThreadLocalAccessor("tenant");
    ContextRegistry.getInstance()
        .removeThreadLocalAccessor(RequestAttributesThreadLocalAccessor.KEY);
  }

  private int refunded() {
    return purchases.findById(1L).orElseThrow().refunded;
  }

  @Test
  void narrowedAndMergedToolboxes() {
    Toolbox erp = toolboxes.create(application.getBean(Values.class)).only("text");

    Toolbox forViewers = tools.only("order");
    Toolbox all = tools.plus(erp.withPrefix("erp_"));

    assertThat(forViewers.definitions()).hasSize(1);
    assertThat(all.definitions()).extracting(ToolDefinition::name).contains("refund", "erp_text");
  }

  @Test
  void tenantRequestScopeAndLocaleOfARealRequestReachTheTool() {
    ContextRegistry.getInstance()
        .registerThreadLocalAccessor("tenant", Tenants.CURRENT)
        .registerThreadLocalAccessor(new RequestAttributesThreadLocalAccessor());
    String url =
        "http://localhost:"
            + application.getEnvironment().getProperty("local.server.port")
            + "/ask?tenant=";

    for (String tenant : List.of("north", "south")) {
      assertThat(
              RestClient.create()
                  .get()
                  .uri(url + tenant)
                  .header("Accept-Language", "de")
                  .retrieve()
                  .body(String.class))
          .isEqualTo("{'result':'" + tenant + " for " + tenant + " de'}");
    }
  }

  @Test
  void callersRollbackDoesNotUndoATool() {
    application
        .getBean(TransactionTemplate.class)
        .executeWithoutResult(transaction -> {
          new Runs(application).resultOf(tools, "refund", "{'id':1,'amount':30}");
          transaction.setRollbackOnly();
        });

    assertThat(refunded()).isEqualTo(30);
  }

  private static AssistantMessage refund(String id) {
    return AssistantMessage.of(
        StopReason.TOOL_USE, List.of(ToolCall.of(id, "refund", Map.of("id", 1, "amount", 10))));
  }

  private Context paused() {
    return Context.builder()
        .tools(tools.definitions())
        .message(UserMessage.of("Q"))
        .message(refund("a"))
        .build();
  }

  @Test
  void approvedCallRunsWithTheRightsOfTheUserWhoAsked() throws Exception {
    Authentication requester = new TestingAuthenticationToken("viewer", "", "ROLE_VIEWER");
    FactCodeRunner runner = new FactCodeRunner(tools);
    Context context = paused();
    script.thenText("Done.");

    Callable<InvocationResult> resume =
        () -> {
          try (FactCodeLlm llm = factory.create(model, context)) {
            return runner.resuming(call -> true).run(llm);
          }
        };
    InvocationResult result =
        new DelegatingSecurityContextCallable<>(resume, new SecurityContextImpl(requester)).call();

    assertThat(result.messages().get(0).text()).isEqualTo("FORBIDDEN");
    assertThat(refunded()).isZero();
  }

  @Test
  void supervisorsRightsServeOnlyTheApprovedCalls() {
    List<ToolCall> approved = refund("a").toolCalls();
    script.thenReply(refund("b"));

    Limits limits = factory.limits().withMaxToolCalls(approved.size());
    try (FactCodeLlm llm = factory.create(model, paused(), limits)) {
      assertThat(new FactCodeRunner(tools).resuming(approved::contains).run(llm).error())
          .hasValue(ErrorCode.TOOL_CALL_LIMIT);
    }

    assertThat(refunded()).isEqualTo(10);
  }

  record Writer(Connection database, CountDownLatch started, CountDownLatch ended) {
    @Schema
    void write() throws SQLException {
      started.countDown();
      while (!Thread.currentThread().isInterrupted()) {
        LockSupport.park();
      }
      try (Statement statement = database.createStatement()) {
        statement.execute("create table interrupted (id int)");
      } finally {
        ended.countDown();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"file,false", "async,true"})
  void interruptClosesAnH2FileUnlessItsUrlSaysAsync(
      String prefix, boolean survives, @TempDir Path folder) throws Exception {
    Connection database =
        DriverManager.getConnection(
            "jdbc:h2:" + prefix + ":" + folder.resolve("shop") + ";WRITE_DELAY=0");
    Writer writer = new Writer(database, new CountDownLatch(1), new CountDownLatch(1));
    Toolbox writing = toolboxes.create(writer);
    script.thenCalls(ToolCall.of("a", "write", Map.of()));
    FactCodeLlm llm =
        factory.create(
            model,
            Context.builder().tools(writing.definitions()).message(UserMessage.of("Q")).build());
    var _ = new FactCodeRunner(writing).start(llm);
    writer.started().await();

    llm.cancel();
    writer.ended().await();

    Throwable failure =
        catchThrowable(() -> {
          try (database;
              Statement statement = database.createStatement()) {
            statement.execute("create table later (id int)");
          }
        });
    assertThat(failure == null).isEqualTo(survives);
  }
}
