package com.datamesh.factcode.adk.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Schemas that are valid, but that providers refuse as they are. */
class SchemasTest {

  @AutoClose private final MockGateway gateway = new MockGateway();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'type':'object'} | {'type':'object','properties':{}}
          {'type':'object','properties':null} | {'type':'object','properties':{}}
          {'properties':{'a':{'type':'object'}}} | {'type':'object','properties':{'a':{'type':'object'}}}
          {'properties':{'type':{'anyOf':[{'type':'array'}]}}} | {'type':'object','properties':{'type':{'anyOf':[{'type':'array','items':{}}]}}}
          {'properties':{'a':{},'b':{}},'anyOf':[{'required':['a']},{'required':['b']}]} | {'type':'object','properties':{'a':{},'b':{}},'description':'Give the arguments of one of these sets: [[\\'a\\'],[\\'b\\']]'}
          {'allOf':[{'properties':{'a':{}},'required':['a']},{'allOf':[{'properties':{'b':{}}}]}]} | {'type':'object','properties':{'a':{},'b':{}},'required':['a']}
          {'oneOf':[{'properties':{'k':{'const':1}}},{'properties':{'k':{'const':2},'b':{}}}]} | {'type':'object','properties':{'k':{'anyOf':[{'const':1},{'const':2}]},'b':{}}}
          {'anyOf':[{'allOf':[{'required':['a']},{'required':['b']}]},{'required':['c']}]} | {'type':'object','properties':{},'description':'Give the arguments of one of these sets: [[\\'a\\',\\'b\\'],[\\'c\\']]'}
          {'allOf':[{'$ref':'#/$defs/n','properties':{'b':{}}}],'$defs':{'n':{'properties':{'a':{}}}}} | {'type':'object','properties':{'a':{},'b':{}}}
          {'$ref':'#/$defs/n','$defs':{'n':{'properties':{'a':{}},'anyOf':[{'$ref':'#/$defs/n'}]}}} | {'type':'object','properties':{'a':{}}}
          {'oneOf':[{'required':['k','a']},{'required':['k']}]} | {'type':'object','properties':{},'required':['k']}
          {'properties':{'p':{'type':'array','items':[{'type':'number'},{'type':'array'}]}}} | {'type':'object','properties':{'p':{'type':'array','prefixItems':[{'type':'number'},{'type':'array','items':{}}],'items':{}}}}
          {'properties':{'p':{'type':'array','items':[{}],'additionalItems':false}}} | {'type':'object','properties':{'p':{'type':'array','prefixItems':[{}],'items':{},'maxItems':1}}}
          {'properties':{'p':{'items':[{'type':'number'},{'$ref':'#/properties/p/items/0'}]}}} | {'type':'object','properties':{'p':{'prefixItems':[{'type':'number'},{'$ref':'#/$defs/ref1'}],'items':{}}},'$defs':{'ref1':{'type':'number'}}}
          {'oneOf':[{'properties':{'a':{'type':'string'}}},{'properties':{'b':{'$ref':'#/oneOf/0/properties/a'}}}]} | {'type':'object','properties':{'a':{'type':'string'},'b':{'$ref':'#/$defs/ref1'}},'$defs':{'ref1':{'type':'string'}}}
          {'anyOf':[{'properties':{'a':{}}},{'$ref':'#/anyOf/0'}]} | {'type':'object','properties':{'a':{}}}
          {'properties':{'a':{},'b':{'$ref':'#/properties/a'},'c':{'$ref':'#'}}} | {'type':'object','properties':{'a':{},'b':{'$ref':'#/properties/a'},'c':{'$ref':'#'}}}
          {'$ref':'#/definitions/a%20b','definitions':{'a b':{'properties':{'next':{'$ref':'#/definitions/a%20b'}}},'unused':{}}} | {'type':'object','properties':{'next':{'$ref':'#/definitions/a%20b'}},'definitions':{'a b':{'properties':{'next':{'$ref':'#/definitions/a%20b'}}}}}
          {'properties':{'a':{'$ref':'n'}},'$defs':{'n':{'$id':'n'}}} | {'type':'object','properties':{'a':{'$ref':'n'}},'$defs':{'n':{'$id':'n'}}}
          {'properties':{'a':{'$ref':'#/$defs/gone','description':'d'}}} | {'type':'object','properties':{'a':{'description':'d'}}}
          {'properties':{'items':{'default':{'items':[1]}},'$top':{}}} | {'type':'object','properties':{'items':{'default':{'items':[1]}},'$top':{}}}
          {'properties':{'a':{'pattern':'^(?!x).+'},'b':{'items':{'pattern':'\\\\p{L}'}},'c':{'pattern':'(?<=a)b'}}} | {'type':'object','properties':{'a':{},'b':{'items':{}},'c':{}}}
          {'properties':{'pattern':{'pattern':'^(?:[*+a-z]+)\\\\d\\\\n\\\\(?=\\\\b$'}}} | {'type':'object','properties':{'pattern':{'pattern':'^(?:[*+a-z]+)\\\\d\\\\n\\\\(?=\\\\b$'}}}
          {'patternProperties':{'^a':{},'^(?!a)':{}},'additionalProperties':false} | {'type':'object','properties':{},'patternProperties':{'^a':{}}}
          {'properties':{'n':{'minimum':0,'maximum':9223372036854775807}}} | {'type':'object','properties':{'n':{'minimum':0}}}
          {'properties':{'n':{'exclusiveMinimum':-9223372036854775808,'exclusiveMaximum':9223372036854775807}}} | {'type':'object','properties':{'n':{}}}
          {'$ref':'#/$defs/m','$defs':{'m':{'additionalProperties':{'type':'integer'}}}} | {'type':'object','properties':{},'additionalProperties':{'type':'integer'}}
          """)
  void schemaIsSentInAFormThatProvidersAccept(String given, String expected) throws IOException {
    for (Dialect api : Dialect.values()) {
      assertThat(sent(api, given))
          .isEqualTo(MockGateway.JSON.readTree(expected.replace('\'', '"')));
    }
  }

  @ParameterizedTest
  @EnumSource
  void choiceOfHundredsOfVariantsIsFlat(Dialect api) {
    String variants =
        IntStream.range(0, 600)
            .mapToObj(i ->
                "{'properties':{'kind':{'const':%d},'id':{'type':'string'}},'required':['kind']}"
                    .formatted(i))
            .collect(Collectors.joining(","));

    JsonNode schema = sent(api, "{'oneOf':[" + variants + "]}");

    assertThat(schema.at("/properties/kind/anyOf")).hasSize(600);
    assertThat(schema.at("/properties/id").toString()).isEqualTo("{\"type\":\"string\"}");
    assertThat(schema.get("required").toString()).isEqualTo("[\"kind\"]");
  }

  @ParameterizedTest
  @CsvSource({"allOf,allOf", "anyOf,oneOf", "allOf,anyOf"})
  void sharedReferencesAreWrittenOnce(String outer, String inner) {
    assertThat(sent(Dialect.CHAT, sharedReferences(outer, inner, 16)).toString())
        .hasSizeLessThan(200)
        .contains("minimum", "maximum");
  }

  /** Each level combines both definitions of the level below. */
  static String sharedReferences(String outer, String inner, int levels) {
    StringBuilder definitions =
        new StringBuilder(
            "'a0':{'properties':{'n':{'type':'integer','minimum':1}}},'b0':{'properties':{'n':{'type':'integer','maximum':9}}}");
    for (int i = 1; i <= levels; i++) {
      definitions.append(
          ",'a%1$d':{'%3$s':[{'$ref':'#/$defs/a%2$d'},{'$ref':'#/$defs/b%2$d'}]},'b%1$d':{'%4$s':[{'$ref':'#/$defs/b%2$d'},{'$ref':'#/$defs/a%2$d'}]}"
              .formatted(i, i - 1, outer, inner));
    }
    return "{'$ref':'#/$defs/a" + levels + "','$defs':{" + definitions + "}}";
  }

  @ParameterizedTest
  @EnumSource
  void orderOfTheToolsDoesNotChangeTheRequest(Dialect api) {
    ToolDefinition read = ToolDefinition.of("read", "", Map.of());
    ToolDefinition write = ToolDefinition.of("write", "", Map.of());

    ask(api, write, read);
    ask(api, read, write);

    assertThat(gateway.requests.get(0).text()).isEqualTo(gateway.last().text());
  }

  @ParameterizedTest
  @CsvSource({"CHAT,3d_view", "RESPONSES,-v", "ANTHROPIC,2fa.check"})
  void nameThatStartsWithNoLetterIsMappedBothWays(Dialect api, String name) {
    gateway.policy =
        request ->
            gateway.ran.isEmpty()
                ? new MockGateway.Response(
                    200, api.calls(request.json().get("tools").findValue("name").asText()))
                : null;

    ask(api, ToolDefinition.of(name, "", Map.of()));

    assertThat(gateway.ran).extracting(ToolCall::name).containsExactly(name);
  }

  private JsonNode sent(Dialect api, String schema) {
    ask(api, ToolDefinition.of("t", "", MessageJson.readObject(schema.replace('\'', '"'))));
    return gateway
        .last()
        .json()
        .findValue(api == Dialect.ANTHROPIC ? "input_schema" : "parameters");
  }

  private void ask(Dialect api, ToolDefinition... tools) {
    Context context = Context.builder().tools(List.of(tools)).message(UserMessage.of("Q")).build();
    assertThat(gateway.run(gateway.transport(api), MockGateway.MODEL, context).text())
        .isEqualTo("Done.");
  }
}
