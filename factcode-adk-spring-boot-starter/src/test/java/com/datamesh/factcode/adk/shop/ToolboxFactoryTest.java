package com.datamesh.factcode.adk.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.autoconfigure.SpringAiTools;
import com.datamesh.factcode.adk.autoconfigure.ToolError;
import com.datamesh.factcode.adk.autoconfigure.ToolboxFactory;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.FunctionTool;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.Min;
import jakarta.validation.constraints.Size;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.AbstractLazyCreationTargetSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.validation.annotation.Validated;

/** Which methods of a bean become tools, and which beans stop start-up. */
class ToolboxFactoryTest {
  @AutoClose
  private static final ConfigurableApplicationContext application = ShopApplication.start();

  private final ToolboxFactory factory = application.getBean(ToolboxFactory.class);
  private final Runs runs = new Runs(application);

  private static Object advised(Object bean, boolean byClass) {
    ProxyFactory proxy = new ProxyFactory(bean);
    proxy.setProxyTargetClass(byClass);
    proxy.addAdvice((MethodInterceptor) call -> "advised " + call.proceed());
    return proxy.getProxy();
  }

  public interface Store<T> {
    @Schema(name = "save", description = "Saves")
    Object save(@Schema(name = "item", description = "What to save") @Valid T value);

    @Tool(description = "Counts")
    Object count(
        List<T> items, @ToolParam(required = false, description = "Extra") @Min(0) Integer plus);

    Object annotatedOnTheClass(T value);
  }

  public abstract static class BaseStore<T> implements Store<T> {
    @Override
    public Object count(List<T> items, Integer plus) {
      return items.get(0).getClass().getSimpleName() + " " + plus;
    }
  }

  public static class LineStore extends BaseStore<Orders.Line> {
    @Override
    public String save(Orders.Line line) {
      return line.part();
    }

    /** This overload has no annotation, so it is never chosen. */
    public String save(Orders.Line line, boolean skipChecks) {
      return "unchecked";
    }

    @Override
    @Schema
    public Object annotatedOnTheClass(Orders.Line line) {
      return line.count();
    }
  }

  @ParameterizedTest
  @CsvSource({"true,false", "false,false", "true,true", "false,true"})
  void inheritedAndGenericMethodsAreCalledThroughEitherKindOfProxy(boolean byClass, boolean lazy) {
    Object bean = advised(new LineStore(), byClass);
    if (lazy) {
      ProxyFactory outer = new ProxyFactory();
      outer.setTargetSource(
          new AbstractLazyCreationTargetSource() {
            @Override
            protected Object createObject() {
              return advised(new LineStore(), byClass);
            }

            @Override
            public Class<?> getTargetClass() {
              return LineStore.class;
            }
          });
      outer.setProxyTargetClass(byClass);
      outer.addInterface(Store.class);
      bean = outer.getProxy();
    }
    Toolbox tools = factory.create(bean);
    String line = "{'part':'A','count':2}";

    assertThat(tools.definitions())
        .extracting(tool -> tool.name() + ": " + tool.description())
        .containsExactly("annotatedOnTheClass: ", "count: Counts", "save: Saves");
    assertThat(MessageJson.writeObject(tools.definitions().get(2).parameters()))
        .contains("What to save", "maxLength");
    assertThat(runs.resultOf(tools, "save", "{'item':" + line + "}"))
        .isEqualTo("{'result':'advised A'}");
    assertThat(runs.resultOf(tools, "count", "{'items':[" + line + "]}"))
        .isEqualTo("{'result':'advised Line null'}");
    assertThat(runs.resultOf(tools, "annotatedOnTheClass", "{'line':" + line + "}"))
        .isEqualTo("{'result':'advised 2'}");
    assertThat(runs.resultOf(tools, "save", "{'item':{'part':'A','count':0}}"))
        .isEqualTo("error INVALID_ARGUMENTS: item.count must be greater than 0");
    assertThat(runs.resultOf(tools, "count", "{'items':[],'plus':-1}"))
        .startsWith("error INVALID_ARGUMENTS: plus must be");
  }

  @Test
  void toolsOfSeveralBeansAndOfARepositoryAreSortedByName() {
    Toolbox tools =
        factory.create(
            application.getBean(Orders.class), application.getBean(Purchase.Repository.class));

    assertThat(tools.definitions())
        .extracting(ToolDefinition::name)
        .containsExactly("close", "count_refunded", "order", "refund");
    assertThat(runs.resultOf(tools, "count_refunded", "{'amount':0}")).isEqualTo("{'result':0}");
  }

  interface Strict {}

  record Note(@Size(max = 2, groups = Strict.class) String text) {}

  static class Accounts {
    @Schema
    String rename(Values.Account account) {
      return account.name() + " " + account.passwordHash();
    }

    @Schema
    void note(@Validated(Strict.class) Note note) {}
  }

  @Test
  void memberThatAMixInHidesIsNeitherOfferedNorSet() {
    Toolbox tools = factory.create(new Accounts());

    assertThat(MessageJson.writeObject(tools.definitions().get(1).parameters()))
        .doesNotContain("passwordHash");
    assertThat(runs.resultOf(tools, "rename", "{'account':{'name':'A','passwordHash':'x'}}"))
        .startsWith("error INVALID_ARGUMENTS");
    assertThat(runs.resultOf(tools, "rename", "{'account':{'name':'A'}}"))
        .isEqualTo("{'result':'A null'}");
  }

  @Test
  void groupsOnAParameterApply() {
    assertThat(runs.resultOf(factory.create(new Accounts()), "note", "{'note':{'text':'abc'}}"))
        .isEqualTo("error INVALID_ARGUMENTS: note.text size must be between 0 and 2");
  }

  static class Overloads {
    @Schema
    void refund(long id) {}

    @Tool
    void refund(long id, boolean skipChecks) {}
  }

  public static class Final {
    @Schema
    @Tool
    public final void skipsAdvice() {}
  }

  static class OutsideItsInterface implements Runnable {
    @Override
    public void run() {}

    @Schema
    public void hidden() {}
  }

  static class ConstrainsAnOverride implements IntConsumer {
    @Override
    @Schema
    public void accept(@Max(1) int value) {}
  }

  static Stream<Arguments> refusedBeans() {
    return Stream.of(
        Arguments.of(
            List.of(new Overloads()),
            List.of("Two tools have the name refund", "refund(long)", "refund(long,boolean)")),
        Arguments.of(List.of(new Accounts(), new Accounts()), List.of("Two tools", "Accounts")),
        Arguments.of(
            List.of(new Accounts(), advised(new ArrayList<>(), false)),
            List.of("ArrayList has no method")),
        Arguments.of(List.of(advised(new Final(), true)), List.of("skipsAdvice", "final")),
        Arguments.of(
            List.of(advised(new OutsideItsInterface(), false)), List.of("hidden", "no interface")),
        Arguments.of(
            List.of(new ConstrainsAnOverride()),
            List.of("accept", "constraints cannot be checked")));
  }

  @Test
  void finalMethodOfAProxyIsRefusedOnTheOtherRoutesToo() {
    Object proxy = advised(new Final(), true);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> SpringAiTools.toolbox(ToolCallbacks.from(proxy)))
        .withMessageContaining("final");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Toolbox.of(List.of(FunctionTool.create(proxy, "skipsAdvice"))))
        .withMessageContaining("final");
  }

  static class CatchAll {
    @Bean
    ToolError anyOther() {
      return ToolError.of(RuntimeException.class, "INTERNAL", e -> "Try later");
    }

    @Schema
    CompletableFuture<String> later() {
      return CompletableFuture.supplyAsync(() -> {
        throw new RefundTooLargeException(7);
      });
    }
  }

  @Test
  void futuresExceptionIsMappedByItsOwnTypeAndNotByItsWrapper() {
    try (var other = ShopApplication.start(CatchAll.class)) {
      Toolbox tools = other.getBean(ToolboxFactory.class).create(new CatchAll());

      assertThat(new Runs(other).resultOf(tools, "later", "{}"))
          .startsWith("error REFUND_TOO_LARGE");
    }
  }

  @ParameterizedTest
  @MethodSource("refusedBeans")
  void beanThatCannotBeOfferedStopsStartUpAndIsNamed(List<Object> beans, List<String> words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> factory.create(beans.toArray()))
        .withMessageContainingAll(words.toArray(String[]::new));
  }
}
