package com.datamesh.factcode.adk.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.google.adk.tools.FunctionTool;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** The schemas of Java types on the strict mocks of all three APIs. */
class GeneratedSchemasTest {

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "kind")
  public sealed interface Shape {}

  public record Circle(long radius) implements Shape {}

  public record Group(List<Shape> shapes, Optional<Group> next) implements Shape {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
  public sealed interface Contact {}

  public record Email(String address) implements Contact {}

  public record Phone(int number) implements Contact {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, include = JsonTypeInfo.As.WRAPPER_OBJECT)
  public sealed interface Action {}

  public record Close(boolean force) implements Action {}

  public enum Level {
    LOW
  }

  public record Patch(Optional<String> assignee, Optional<Level> level, String title) {}

  public static final class Ticket {
    public Optional<String> assignee;
    public String title = "unchanged";
  }

  public static final class Tools {
    public String apply(
        Shape shape,
        Contact contact,
        Action action,
        Map<Long, List<Level>> levels,
        JsonNode payload,
        Patch patch,
        Ticket ticket) {
      return Arrays.asList(
              shape, contact, action, levels, payload, patch, ticket.assignee, ticket.title)
          .toString();
    }
  }

  @AutoClose private final MockGateway gateway = new MockGateway();

  @ParameterizedTest
  @EnumSource
  void schemaIsAcceptedAndNullClearsAProperty(Dialect api) {
    Toolbox tools = Toolbox.of(List.of(FunctionTool.create(new Tools(), "apply")));
    Context context =
        Context.builder().tools(tools.definitions()).message(UserMessage.of("Q")).build();
    gateway.play(
        api.calls(
            List.of("apply"),
            """
            {'shape':{'kind':'Group','shapes':[{'kind':'Circle','radius':'2'}]},'contact':{'number':7},
             'action':{'Close':{'force':true}},'levels':{'7':['LOW']},'payload':[1],
             'patch':{'assignee':null,'level':null,'title':null},'ticket':{'assignee':null}}\
            """));

    InvocationResult result =
        new FactCodeRunner(tools)
            .run(FactCodeLlm.builder(MockGateway.MODEL, context, gateway.transport(api)).build());

    assertThat(result.text()).isEqualTo("Done.");
    assertThat(result.messages().get(1).text())
        .contains(
            "[Group[shapes=[Circle[radius=2]], next=Optional.empty], Phone[number=7], Close[force=true], {7=[LOW]}, [1]",
            "title=null], Optional.empty, unchanged]");
  }
}
