package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.Model;
import com.zaxxer.hikari.HikariDataSource;
import javax.sql.DataSource;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** One instance of an application with the starter, an assistant and a pool of 10 connections. */
final class HostInstance implements AutoCloseable {

  static final Model MODEL = new Model("acme", "large");

  final HikariDataSource pool = new HikariDataSource();
  final ObservedDataSource dataSource = new ObservedDataSource(pool);
  final FactCodeAssistant assistant;
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();

  HostInstance(String jdbcUrl, CompletionTransport transport, Machines machines) {
    pool.setJdbcUrl(jdbcUrl);
    pool.setMaximumPoolSize(10);
    pool.setMinimumIdle(1);
    TestPropertyValues.of("factcode.adk.jdbc.initialize-schema=always", "server.shutdown=immediate")
        .applyTo(context);
    context.registerBean(DataSource.class, () -> dataSource);
    context.registerBean(CompletionTransport.class, () -> transport);
    context.register(FactCodeAdkAutoConfiguration.class, FactCodeAssistantAutoConfiguration.class);
    context.refresh();
    assistant =
        context
            .getBean(FactCodeAssistant.Builder.class)
            .model(MODEL)
            .systemPrompt("You assist.")
            .tools(context.getBean(ToolboxFactory.class).create(machines))
            .requireApproval(Machines::needsApproval)
            .build();
  }

  /** Simulates a stalled instance, which neither renews its leases nor polls for cancels. */
  void stopLeaseMonitor() {
    context.getBean(ConversationStore.class).leaseMonitor().close();
  }

  @Override
  public void close() {
    context.close();
    pool.close();
  }
}
