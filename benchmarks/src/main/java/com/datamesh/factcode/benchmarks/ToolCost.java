package com.datamesh.factcode.benchmarks;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.FunctionTool;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import tools.jackson.databind.json.JsonMapper;

/**
 * Prints the process CPU of an invocation with one tool call, for a small and a large result, in
 * each way of offering a tool, and for a small and a large argument. The model is in the same
 * process, so HTTP is not part of the figure.
 */
public final class ToolCost {
  private static final String ANSWER = "The feed pump is running.";

  public record Order(long id, String customer, BigDecimal total, boolean paid) {}

  /** The host's service. */
  public record Orders(List<Order> rows) {
    @Schema
    @Tool
    public List<Order> list(String customer) {
      return rows;
    }

    @Schema
    public int save(List<Order> orders) {
      return orders.size();
    }
  }

  private final JsonMapper mapper = new JsonMapper();
  private final AnnotationConfigApplicationContext host = new AnnotationConfigApplicationContext();

  private ToolCost() {
    host.registerBean(JsonMapper.class, () -> mapper);
    host.registerBean(
        CompletionTransport.class,
        () -> createModel(ToolCall.of("c", "list", Map.of("customer", "Ada"))));
    host.register(FactCodeAdkAutoConfiguration.class);
    host.refresh();
  }

  private static CompletionTransport createModel(ToolCall call) {
    return (_, context, _) -> {
      Message last = context.messages().get(context.messages().size() - 1);
      return completedFuture(
          last instanceof ToolResultMessage result
              ? AssistantMessage.of(result.isError() ? result.text() : ANSWER)
              : AssistantMessage.of(StopReason.TOOL_USE, List.of(call)));
    };
  }

  public static void main(String[] args) throws Exception {
    ToolCost cost = new ToolCost();
    Map<String, List<Supplier<String>>> cases = new LinkedHashMap<>();
    for (int records : new int[] {800, 1}) {
      for (String route :
          List.of(
              "factory",
              "FunctionTool",
              "SpringAiTools",
              "executor",
              "mapper",
              "argument",
              "read")) {
        Random random = new Random(1);
        var inputs =
            Stream.generate(() -> cost.prepare(route, orders(records, random))).limit(16).toList();
        cases.put("%-14s %3d records".formatted(route, records), inputs);
      }
    }
    CpuMeter.printCosts(cases);
    System.exit(0);
  }

  /** 800 records are 55 KB of JSON. */
  private static Orders orders(int records, Random random) {
    return new Orders(
        Stream.generate(() ->
                new Order(
                    random.nextInt(1_000_000),
                    "Customer " + random.nextInt(10_000),
                    BigDecimal.valueOf(random.nextInt(100_000), 2),
                    random.nextBoolean()))
            .limit(records)
            .toList());
  }

  private Supplier<String> prepare(String route, Orders orders) {
    if (route.equals("mapper")) { // Only writes the value, as a controller does.
      return () -> mapper.writeValueAsString(orders.rows()).isEmpty() ? "" : ANSWER;
    }
    if (route.equals("read")) { // Only reads the argument, as a controller does.
      String json = mapper.writeValueAsString(orders.rows());
      return () -> mapper.readValue(json, Order[].class).length == 0 ? "" : ANSWER;
    }
    Toolbox tools =
        switch (route) {
          case "FunctionTool" -> Toolbox.of(List.of(FunctionTool.create(orders, "list")));
          case "SpringAiTools" -> SpringAiTools.toolbox(ToolCallbacks.from(orders));
          default ->
              host.getBean(ToolboxFactory.class)
                  .create(orders)
                  .only(route.equals("argument") ? "save" : "list");
        };
    ToolExecutor own = (_, _) -> completedFuture(Map.of("result", orders.rows()));
    FactCodeRunner runner = new FactCodeRunner(route.equals("executor") ? own : tools);
    FactCodeLlmFactory factory = host.getBean(FactCodeLlmFactory.class);
    Context context =
        Context.builder()
            .tools(tools.definitions())
            .message(UserMessage.of("Which orders?"))
            .build();
    CompletionTransport model =
        route.equals("argument")
            ? createModel(ToolCall.of("c", "save", Map.of("orders", orders.rows())))
            : host.getBean(CompletionTransport.class);
    return () -> {
      try (FactCodeLlm llm = factory.create(Workload.MODEL, context, factory.limits(), model)) {
        return runner.run(llm).text();
      }
    };
  }
}
