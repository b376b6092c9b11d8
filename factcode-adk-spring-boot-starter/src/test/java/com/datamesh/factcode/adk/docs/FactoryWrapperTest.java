package com.datamesh.factcode.adk.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.CompletionTransport;
import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.autoconfigure.FactCodeAdkAutoConfiguration;
import com.datamesh.factcode.adk.autoconfigure.FactCodeLlmFactory;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;

/** The example of docs/operations.md that wraps the starter's factory. */
class FactoryWrapperTest {

  /** A host's wrapper. This one allows no tool calls. */
  static final class MyFactory extends FactCodeLlmFactory {
    private final FactCodeLlmFactory standard;

    MyFactory(FactCodeLlmFactory standard) {
      this.standard = standard;
    }

    @Override
    public Limits limits() {
      return standard.limits();
    }

    @Override
    public FactCodeLlm create(Model model, Context context, Limits limits) {
      return standard.create(model, context, limits.withMaxToolCalls(0));
    }

    @Override
    public FactCodeLlm create(
        Model model, Context context, Limits limits, CompletionTransport transport) {
      return standard.create(model, context, limits.withMaxToolCalls(0), transport);
    }
  }

  static class Host {
    @Bean
    static BeanPostProcessor wrapFactory() {
      return new BeanPostProcessor() {
        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
          return bean instanceof FactCodeLlmFactory standard ? new MyFactory(standard) : bean;
        }
      };
    }
  }

  @Test
  void wrapperSeesEveryInvocationAndThePropertiesStillApply() {
    Context question =
        Context.builder()
            .tools(List.of(ToolDefinition.of("t", "", Map.of())))
            .message(UserMessage.of("Q"))
            .build();
    FactCodeRunner runner = new FactCodeRunner((call, signal) -> new CompletableFuture<>());

    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(FactCodeAdkAutoConfiguration.class))
        .withUserConfiguration(Host.class)
        .withPropertyValues("factcode.adk.max-model-calls=2")
        .withBean(
            CompletionTransport.class,
            () -> new ScriptedTransport().thenCalls(ToolCall.of("a", "t", Map.of())))
        .run(host -> {
          FactCodeLlmFactory factory = host.getBean(FactCodeLlmFactory.class);
          assertThat(factory.limits().maxModelCalls()).isEqualTo(2);
          assertThat(runner.run(factory.create(new Model("acme", "m"), question)).error())
              .hasValue(ErrorCode.TOOL_CALL_LIMIT);
        });
  }
}
