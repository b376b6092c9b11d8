package com.datamesh.factcode.sample;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.springframework.aop.framework.Advised;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The real sample on a free port. Its demo model answers unless a test sets a script. */
final class Host implements AutoCloseable {

  final ConfigurableApplicationContext context;
  final Client viewer;
  final Client engineer;
  private volatile CompletionTransport model;

  Host(String... properties) {
    this(beans -> {}, properties);
  }

  Host(Consumer<GenericApplicationContext> beans, String... properties) {
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "server.port",
                "0",
                "spring.main.banner-mode",
                "off",
                "spring.datasource.url",
                "jdbc:h2:mem:" + UUID.randomUUID()));
    Stream.of(properties)
        .map(property -> property.split("=", 2))
        .forEach(pair -> settings.put(pair[0], pair[1]));
    context =
        new SpringApplicationBuilder(SampleHostApplication.class)
            .initializers((GenericApplicationContext app) -> {
              beans.accept(app);
              app.registerBean(
                  "scripted",
                  CompletionTransport.class,
                  () -> scriptedOr(app.getBean("transport", CompletionTransport.class)),
                  bean -> bean.setPrimary(true));
            })
            .run(
                settings.entrySet().stream().map(setting -> "--" + setting).toArray(String[]::new));
    int port = context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    viewer = new Client(port, "viewer:demo");
    engineer = new Client(port, "engineer:demo");
  }

  private CompletionTransport scriptedOr(CompletionTransport own) {
    return (pinned, request, signal) ->
        (model == null ? own : model).complete(pinned, request, signal);
  }

  ScriptedTransport script() {
    ScriptedTransport script = new ScriptedTransport();
    model = script;
    return script;
  }

  /** The demo model, which after its tools have run waits to be let go. */
  Gate gate() {
    Gate gate = new Gate(new CompletableFuture<>(), new CompletableFuture<>());
    CompletionTransport demo = context.getBean("transport", CompletionTransport.class);
    model =
        (pinned, request, signal) -> {
          if (request.messages().get(request.messages().size() - 1) instanceof ToolResultMessage) {
            gate.reached().complete(null);
            return gate.opened().thenCompose(open -> demo.complete(pinned, request, signal));
          }
          return demo.complete(pinned, request, signal);
        };
    return gate;
  }

  record Gate(CompletableFuture<Void> reached, CompletableFuture<Void> opened) {
    void awaitReached() {
      reached.orTimeout(20, TimeUnit.SECONDS).join();
    }

    void open() {
      opened.complete(null);
    }
  }

  /** Intercepts the next call to a method of a bean that has a proxy. */
  void once(String bean, String method, MethodInterceptor interceptor) {
    AtomicBoolean used = new AtomicBoolean();
    MethodInterceptor advice =
        call ->
            call.getMethod().getName().equals(method) && !used.getAndSet(true)
                ? interceptor.invoke(call)
                : call.proceed();
    ((Advised) context.getBean(bean)).addAdvice(advice);
  }

  /** Makes the next call to such a method wait, before it starts, to be let go. */
  Gate gateBefore(String bean, String method) {
    Gate gate = new Gate(new CompletableFuture<>(), new CompletableFuture<>());
    once(
        bean,
        method,
        call -> {
          gate.reached().complete(null);
          gate.opened().join();
          return call.proceed();
        });
    return gate;
  }

  JdbcClient jdbc() {
    return context.getBean(JdbcClient.class);
  }

  long count(String table) {
    return jdbc().sql("select count(*) from " + table).query(Long.class).single();
  }

  void use(CompletionTransport other) {
    model = other;
  }

  void useDemoModel() {
    model = null;
  }

  List<String> audit(String conversationId) {
    return jdbc()
        .sql(
            "select username || ' ' || outcome from tool_audit where conversation_id = ? order by id")
        .param(conversationId)
        .query(String.class)
        .list();
  }

  @Override
  public void close() {
    context.close();
  }
}
