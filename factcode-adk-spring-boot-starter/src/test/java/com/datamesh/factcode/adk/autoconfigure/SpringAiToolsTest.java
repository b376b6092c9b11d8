package com.datamesh.factcode.adk.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.IgnoredFailures;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.datamesh.factcode.adk.testing.ScriptedTransport;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.support.ToolCallbacks;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.ai.tool.annotation.ToolParam;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.function.FunctionToolCallback;

/** Spring AI's method, function and MCP callbacks in a toolbox, run through ADK. */
class SpringAiToolsTest {

  record Refund(BigDecimal amount, LocalDate day) {}

  record Receipt(BigDecimal amount, LocalDate day) {}

  static class Shop {
    @Tool(description = "Refunds an order")
    Receipt refund(BigDecimal amount, LocalDate day) {
      return new Receipt(amount, day);
    }

    @Tool
    String amounts(List<Refund> refunds, double rate) {
      return "was " + refunds.get(0).amount() + " at " + rate;
    }

    @Tool
    Map<String, String> again() {
      return Map.of("error", "ALREADY_REFUNDED");
    }

    @Tool
    long count(long from, @ToolParam(required = false) Integer step) {
      return from + (step == null ? 1 : step);
    }

    @Tool
    Refund none() {
      return null;
    }

    @Tool
    void crash() throws IOException {
      throw new IOException("secret");
    }

    @Tool
    String tenant(ToolContext context) {
      return "of " + context.getContext().get("tenant");
    }
  }

  private static String resultOf(Toolbox tools, String name, String arguments) {
    ToolCall call = ToolCall.of("c", name, MessageJson.readObject(arguments.replace('\'', '"')));
    Context context =
        Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build();
    ScriptedTransport model = new ScriptedTransport().thenCalls(call).thenText("Done.");
    try (FactCodeLlm llm = FactCodeLlm.builder(new Model("acme", "m"), context, model).build()) {
      var result = (ToolResultMessage) new FactCodeRunner(tools).run(llm).messages().get(1);
      return (result.isError() ? "error " : "") + result.text().replace('"', '\'');
    }
  }

  @AfterEach
  void noToolsTextIsLogged() {
    assertThat(IgnoredFailures.lines())
        .noneMatch(line -> line.getThrowableProxy() != null)
        .noneMatch(line -> line.getFormattedMessage().contains("secret"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          refund  | {'amount':12.5,'day':'2026-03-01'} | {'amount':12.5,'day':'2026-03-01'}
          refund  | {'amount':12345678901234567.89,'day':'2026-03-01'} | {'amount':12345678901234567.89,'day':'2026-03-01'}
          amounts | {'refunds':[{'amount':12345678901234567.89,'day':'2026-03-01'}],'rate':0.50000000000000000001} | {'result':'was 12345678901234567.89 at 0.5'}
          refund  | {'amount':1,'day':'1 March'}       | error INVALID_ARGUMENTS: day must be a date such as 2026-01-31
          again   | {}                                 | error ALREADY_REFUNDED
          count   | {'from':9007199254740992}          | {'result':9007199254740993}
          count   | {'from':9007199254740993.0,'step':0} | {'result':9007199254740993}
          count   | {'from':1,'step':2.0}              | {'result':3}
          count   | {'from':1.5}                       | error INVALID_ARGUMENTS: from must be of type integer
          count   | {'from':1,'step':3000000000}       | error INVALID_ARGUMENTS: step is out of range
          count   | {'from':1e19}                      | error INVALID_ARGUMENTS: from is out of range
          count   | {}                                 | error INVALID_ARGUMENTS: from is required
          none    | {}                                 | {'result':null}
          crash   | {}                                 | error TOOL_FAILED
          tenant  | {}                                 | {'result':'of null'}
          """)
  void annotatedMethod(String name, String arguments, String result) {
    Toolbox tools = SpringAiTools.toolbox(ToolCallbacks.from(new Shop()));

    assertThat(resultOf(tools, name, arguments)).isEqualTo(result);
  }

  @Test
  void methodGetsTheHostsToolContext() {
    List<ToolCallback> callbacks = List.of(ToolCallbacks.from(new Shop()));
    Toolbox tools = SpringAiTools.toolbox(callbacks, Map.of("tenant", "north"));

    assertThat(resultOf(tools, "tenant", "{}")).isEqualTo("{'result':'of north'}");
    assertThat(tools.definitions().toString()).doesNotContain("north");
  }

  @Test
  void function() {
    Toolbox tools =
        SpringAiTools.toolbox(
            FunctionToolCallback.builder(
                    "echo", (Refund refund) -> new Shop().refund(refund.amount(), refund.day()))
                .description("Echoes")
                .inputType(Refund.class)
                .build());
    String refund = "{'amount':12345678901234567.89,'day':'2026-03-01'}";

    assertThat(tools.definitions().get(0).description()).isEqualTo("Echoes");
    assertThat(resultOf(tools, "echo", refund)).isEqualTo(refund);
  }

  record Folder(String name, List<Folder> children) {}

  static class Files {
    @Tool
    String first(Folder folder, Map<Long, String> owners, @ToolParam(required = false) int depth) {
      return folder.children().get(0).name() + owners.get(7L) + depth;
    }
  }

  @Test
  void parametersThatOnlySpringAiCanDescribeStillBind() {
    String arguments =
        "{'folder':{'name':'a','children':[{'name':'b','children':[]}]},'owners':{'7':'c'},'depth':1}";

    assertThat(resultOf(SpringAiTools.toolbox(ToolCallbacks.from(new Files())), "first", arguments))
        .isEqualTo("{'result':'bc1'}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "4021e581|{'result':'4021e581'}",
        "42|{'result':42}",
        "{\"a\":1}|{'a':1}",
        "Plain|{'result':'Plain'}"
      })
  void hostsOwnCallbackGivesText(String output, String result) {
    ToolCallback inner = ToolCallbacks.from(new Direct())[0];
    ToolCallback own =
        new ToolCallback() {
          @Override
          public ToolDefinition getToolDefinition() {
            return inner.getToolDefinition();
          }

          @Override
          public String call(String input) {
            return output;
          }
        };

    assertThat(resultOf(SpringAiTools.toolbox(own), "receipt", "{}")).isEqualTo(result);
  }

  static class Direct {
    @Tool(returnDirect = true)
    String receipt() {
      return "For the user only";
    }
  }

  @Test
  void toolWhoseResultMustSkipTheModelIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SpringAiTools.toolbox(ToolCallbacks.from(new Direct())))
        .withMessageContainingAll("receipt", "returnDirect");
  }
}
