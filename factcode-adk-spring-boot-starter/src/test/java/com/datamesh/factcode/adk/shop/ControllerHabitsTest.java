package com.datamesh.factcode.adk.shop;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.annotation.JsonView;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.FunctionTool;
import jakarta.validation.UnexpectedTypeException;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.Positive;
import jakarta.validation.groups.ConvertGroup;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.method.MethodToolCallback;
import org.springframework.ai.tool.support.ToolDefinitions;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.domain.Pageable;
import org.springframework.http.ResponseEntity;
import org.springframework.validation.annotation.Validated;

/** Services that were written for a controller, and rely on what the controller did for them. */
class ControllerHabitsTest {
  @AutoClose
  private static final ConfigurableApplicationContext application = ShopApplication.start();

  private final ToolboxFactory toolboxes = application.getBean(ToolboxFactory.class);
  private final Runs runs = new Runs(application);

  interface Draft {}

  record Payment(@NotNull @Positive Integer amount) {}

  static class Payments {
    @Schema
    void one(Payment value) {}

    @Schema
    void list(List<Payment> value) {}

    @Schema
    void array(Payment[] value) {}

    @Schema
    void map(Map<String, Payment> value) {}

    @Schema
    void optional(Optional<Payment> value) {}

    @Schema
    void group(@Validated(Draft.class) Payment value) {}

    @Schema
    void converted(@Valid @ConvertGroup(to = Draft.class) Payment value) {}
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          one       | {'amount':-5}                | error INVALID_ARGUMENTS: value.amount must be greater than 0
          one       | {}                           | error INVALID_ARGUMENTS: value.amount must not be null
          list      | [{'amount':1},{'amount':-5}] | error INVALID_ARGUMENTS: value[1].amount must be greater than 0
          array     | [{'amount':-5}]              | error INVALID_ARGUMENTS: value[0].amount must be greater than 0
          map       | {'a':{'amount':-5}}          | error INVALID_ARGUMENTS: value[a].amount must be greater than 0
          optional  | {'amount':-5}                | error INVALID_ARGUMENTS: value.amount must be greater than 0
          optional  | null                         | {}
          one       | {'amount':5}                 | {}
          group     | {'amount':-5}                | {}
          converted | {'amount':-5}                | {}
          """)
  void objectIsValidatedAlthoughOnlyTheControllerSaysValid(
      String tool, String value, String result) {
    assertThat(runs.resultOf(toolboxes.create(new Payments()), tool, "{'value':" + value + "}"))
        .isEqualTo(result);
  }

  public interface Checkout {
    @Schema
    void pay(@Validated(Final.class) Order order);
  }

  interface Final {}

  record Order(@Positive(groups = Final.class) int count) {}

  @Test
  void groupOnAnInterfacesParameterApplies() {
    Checkout bean =
        new Checkout() {
          @Override
          public void pay(Order order) {}
        };

    assertThat(runs.resultOf(toolboxes.create(bean), "pay", "{'order':{'count':0}}"))
        .isEqualTo("error INVALID_ARGUMENTS: order.count must be greater than 0");
  }

  static class Mixed {
    @Tool
    int misplaced(@NotBlank Long id, @Max(100) int amount) {
      return amount;
    }

    @Tool
    static int version() {
      return 1;
    }

    @Tool
    String renamed(@Schema(name = "pump_id") String id) {
      return id;
    }
  }

  @Test
  void constraintThatCannotBeCheckedKeepsTheMethodFromRunning() {
    assertThat(runs.resultOf(toolboxes.create(new Mixed()), "misplaced", "{'id':1,'amount':5000}"))
        .isEqualTo("error TOOL_FAILED");
    assertThat(runs.failures).singleElement().isInstanceOf(UnexpectedTypeException.class);
  }

  @Test
  void springAisStaticMethodsAndParameterNamesWork() {
    Toolbox callbacks = SpringAiTools.toolbox(ToolCallbacks.from(new Mixed()));

    assertThat(runs.resultOf(toolboxes.create(new Mixed()), "version", "{}"))
        .isEqualTo("{'result':1}");
    assertThat(runs.resultOf(callbacks, "version", "{}")).isEqualTo("{'result':1}");
    assertThat(runs.resultOf(callbacks, "renamed", "{'id':'P'}")).isEqualTo("{'result':'P'}");
  }

  static class Viewed {
    @Schema
    @Tool
    void pay(@JsonView(Draft.class) Payment payment) {}
  }

  @Test
  void viewOnAParameterIsRefusedBecauseItWouldNotProtectAnyMember() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> toolboxes.create(new Viewed()))
        .withMessageContaining("@JsonView");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SpringAiTools.toolbox(ToolCallbacks.from(new Viewed())))
        .withMessageContaining("@JsonView");
  }

  public interface Cancellations {
    @Schema
    long cancel(long orderId);

    @Tool
    long reopen(long orderId);
  }

  public static class ShortNames implements Cancellations {
    @Override
    public long cancel(long id) {
      return id;
    }

    @Override
    public long reopen(long id) {
      return id;
    }
  }

  @Test
  void parametersHaveTheNamesOfTheDeclarationThatWasOffered() throws Exception {
    Method cancel = Cancellations.class.getMethod("cancel", long.class);
    ShortNames bean = new ShortNames();
    Toolbox callback =
        SpringAiTools.toolbox(
            MethodToolCallback.builder()
                .toolDefinition(ToolDefinitions.from(cancel))
                .toolMethod(cancel)
                .toolObject(bean)
                .build());

    assertThat(
            List.of(
                toolboxes.create(bean),
                Toolbox.of(List.of(FunctionTool.create(bean, cancel))),
                callback))
        .map(tools -> runs.resultOf(tools, "cancel", "{'orderId':7}"))
        .containsOnly("{'result':7}");
    assertThat(runs.resultOf(toolboxes.create(bean), "reopen", "{'orderId':7}"))
        .isEqualTo("{'result':7}");
  }

  record Search(Purchase.Repository purchases) {
    @Schema
    List<Long> ids(Pageable pageable) {
      return purchases.findAll(pageable).map(purchase -> purchase.id).getContent();
    }

    @Tool
    int size(Pageable pageable) {
      return pageable.getPageSize();
    }
  }

  @Test
  void pageableIsAPageNumberAndASize() {
    Purchase.Repository purchases = application.getBean(Purchase.Repository.class);
    for (long id = 1; id <= 5; id++) {
      purchases.save(Purchase.withId(id));
    }
    Toolbox tools = toolboxes.create(new Search(purchases));

    assertThat(runs.resultOf(tools, "ids", "{'pageable':{'page':1,'size':2}}"))
        .isEqualTo("{'result':[3,4]}");
    assertThat(runs.resultOf(tools, "size", "{'pageable':{'page':0,'size':2}}"))
        .isEqualTo("{'result':2}");
    assertThat(runs.resultOf(tools, "size", "{'pageable':{'page':0,'size':9999}}"))
        .isEqualTo("{'result':2000}");
    assertThat(runs.resultOf(tools, "ids", "{'pageable':{'page':-1,'size':2}}"))
        .startsWith("error INVALID_ARGUMENTS: pageable");
    assertThat(runs.resultOf(tools, "ids", "{'pageable':{'page':0,'size':2,'sort':'total'}}"))
        .isEqualTo("error INVALID_ARGUMENTS: pageable.sort is not a known field");
  }

  static class Client {
    @Schema
    ResponseEntity<Values.Account> account(int status) {
      return ResponseEntity.status(status)
          .header("Set-Cookie", "secret")
          .body(new Values.Account("Ada", "secret"));
    }

    @Schema
    CompletableFuture<ResponseEntity<List<Values.Pet>>> pets() {
      return completedFuture(ResponseEntity.ok(List.of(new Values.Dog("Rex"))));
    }

    @Schema
    ResponseEntity<Void> nothing() {
      return ResponseEntity.noContent().build();
    }
  }

  @Test
  void responseEntityGivesItsBodyAndNeverItsHeaders() {
    Toolbox tools = toolboxes.create(new Client());

    assertThat(runs.resultOf(tools, "account", "{'status':200}")).isEqualTo("{'name':'Ada'}");
    assertThat(runs.resultOf(tools, "account", "{'status':404}")).isEqualTo("error HTTP_404");
    assertThat(runs.resultOf(tools, "nothing", "{}")).isEqualTo("{}");
    assertThat(runs.resultOf(tools, "pets", "{}"))
        .isEqualTo(
            runs.resultOf(toolboxes.create(application.getBean(Values.class)), "pets", "{}"));
  }
}
