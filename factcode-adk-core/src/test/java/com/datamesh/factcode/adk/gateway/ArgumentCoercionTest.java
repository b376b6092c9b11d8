package com.datamesh.factcode.adk.gateway;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.FactCodeRunner;
import com.datamesh.factcode.adk.runner.InvocationResult;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Arguments as small models write them. */
class ArgumentCoercionTest {
  @AutoClose private final MockGateway gateway = new MockGateway();

  private static Map<String, Object> json(String text) {
    return MessageJson.readObject(text.replace('\'', '"'));
  }

  private InvocationResult run(
      Dialect api, String schema, String arguments, FactCodeRunner runner) {
    Context context =
        Context.builder()
            .tools(List.of(ToolDefinition.of("t", "", json(schema))))
            .message(UserMessage.of("Q"))
            .build();
    gateway.play(api.calls(List.of("t"), arguments));
    return runner.run(
        FactCodeLlm.builder(MockGateway.MODEL, context, gateway.transport(api)).build());
  }

  private Map<String, Object> received(Dialect api, String schema, String arguments) {
    gateway.ran.clear();
    assertThat(run(api, schema, arguments, gateway.runner()).text()).isEqualTo("Done.");
    return gateway.ran.get(0).arguments();
  }

  /** A row without a last column expects the value as the model wrote it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'type':'integer'} | '5' | 5
          {'type':'integer'} | '-9007199254740993123' | -9007199254740993123
          {'type':'number'} | '0.10' | 0.10
          {'type':'boolean'} | 'true' | true
          {'type':'boolean'} | 'False' | false
          {'type':'string'} | 4711 | '4711'
          {'type':'string','enum':['OPEN','DONE']} | 'open' | 'OPEN'
          {'enum':[1,2]} | '2' | 2
          {'const':'on'} | 'ON' | 'on'
          {'anyOf':[{'const':'OPEN'},{'const':'DONE'},{'type':'null'}]} | 'open' | 'OPEN'
          {'$ref':'#node'} | {'n':'2'} | {'n':2}
          {'const':'On'} | 'ON' |
          {'enum':['W','kW','MW']} | 'mW' |
          {'enum':['W','kW','MW']} | 'mw' |
          {'enum':['MB']} | 'Mb' |
          {'oneOf':[{'const':'kW'},{'const':'MW'}]} | 'mw' |
          {'type':'integer'} | '1.000' |
          {'type':'integer'} | '1e3' |
          {'type':'integer'} | '1e0' |
          {'type':['integer','null']} | '2.0' |
          {'enum':[1,1000]} | '1.000' |
          {'type':['integer','null']} | '5' | 5
          {'anyOf':[{'type':'integer'},{'type':'null'}]} | '5' | 5
          {'anyOf':[{'type':'integer'},{'type':'number'}]} | '5' | 5
          {'type':'array','items':{'type':'integer'}} | '[1,\\'2\\']' | [1,2]
          {'type':'array','items':[{'type':'integer'},{'type':'string'}]} | ['1',2,'3'] | [1,'2','3']
          {'prefixItems':[{'type':'string'}],'items':{'type':'integer'}} | ['1','2'] | ['1',2]
          {'$ref':'#/$defs/node'} | '{\\'n\\':\\'1\\'}' | {'n':1}
          {'$ref':'#/$defs/node'} | {'n':'1,000','next':{'n':'2','next':null}} | {'n':'1,000','next':{'n':2}}
          {'additionalProperties':{'type':'boolean'}} | {'x':'true','y':null} | {'x':true,'y':null}
          {'oneOf':[{'properties':{'k':{'const':'a'},'n':{'type':'integer'}}},{'properties':{'k':{'const':'b'}}}]} | {'k':'a','n':'5'} | {'k':'a','n':5}
          {'oneOf':[{'properties':{'k':{'const':'a'},'n':{'type':'integer'}}},{'properties':{'k':{'const':'b'}}}]} | {'k':'b','n':'5'} |
          {'type':'integer'} | '1,000' |
          {'type':'integer'} | '007' |
          {'type':'integer'} | '2.5' |
          {'type':'integer'} | '' |
          {'type':'number'} | 'NaN' |
          {'type':'boolean'} | 'yes' |
          {'type':'boolean'} | 1 |
          {'type':'string'} | 1.10 |
          {'type':'string'} | true |
          {'type':'string'} | '[1]' |
          {'type':'array'} | 'a' |
          {'type':'array'} | '[1' |
          {'type':['integer','null']} | 'null' |
          {'type':['string','integer']} | '5' |
          {'anyOf':[{'type':'integer'},{'type':'string'}]} | '5' |
          {'anyOf':[{'type':'boolean'},{'enum':['TRUE']}]} | 'true' |
          {'enum':['mW','MW']} | 'mw' |
          {'patternProperties':{'x':{}},'additionalProperties':{'type':'integer'}} | {'x':'5'} |
          {} | '5' |
          {} | null |
          {'type':['string','null']} | null |
          {'type':'string','nullable':true} | null |
          {'properties':{'r':{'type':'string'}},'required':['r']} | {'r':null} |
          {'allOf':[{'properties':{'r':{'type':'string'}}},{'required':['r']}]} | {'r':null} |
          """)
  void onlyReadingIsTaken(String type, String written, String expected) {
    String schema =
        "{'properties':{'a':"
            + type
            + "},'$defs':{'node':{'$anchor':'node','type':'object','properties':{'n':{'type':'integer'},'next':{'$ref':'#/$defs/node'}}}}}";
    for (Dialect api : Dialect.values()) {
      assertThat(received(api, schema, "{'a':" + written + "}"))
          .isEqualTo(json("{'a':" + requireNonNullElse(expected, written) + "}"));
    }
  }

  @ParameterizedTest
  @CsvSource({"allOf,allOf", "anyOf,oneOf", "allOf,anyOf"})
  void sharedReferencesAreReadOnce(String outer, String inner) {
    assertThat(received(Dialect.CHAT, SchemasTest.sharedReferences(outer, inner, 60), "{'n':'5'}"))
        .isEqualTo(Map.of("n", 5));
  }

  @Test
  void approvalAndStoreSeeTheCorrectedValue() {
    FactCodeRunner runner =
        gateway
            .runner()
            .pausingBefore(
                call -> call.arguments().get("amount") instanceof Integer amount && amount > 1000);

    InvocationResult result =
        run(
            Dialect.CHAT,
            "{'properties':{'amount':{'type':'integer'},'note':{'type':'string'}}}",
            "{'amount':'5000','note':null}",
            runner);

    assertThat(gateway.ran).isEmpty();
    assertThat(result.pendingCalls()).hasSize(1);
    assertThat(MessageJson.write(result.messages().get(0))).contains("{\"amount\":5000}");
  }

  @ParameterizedTest
  @EnumSource
  void identicalRepeatedObjectsAreReadOnce(Dialect api) {
    assertThat(received(api, "{}", "'{}{}'")).isEmpty();
    assertThat(received(api, "{}", "'{\\'a\\':1} {\\'a\\': 1}{\\'a\\':1}'"))
        .isEqualTo(Map.of("a", 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{}{\\'a\\':1}", "{\\'a\\':1}{\\'a\\':2}", "{}{", "{}null", "{}{}1"})
  void differentObjectsStayMalformed(String arguments) {
    run(Dialect.CHAT, "{}", "'" + arguments + "'", gateway.runner());

    assertThat(gateway.ran).isEmpty();
    assertThat(gateway.last().endsWithNote()).isTrue();
  }

  /** Allocation stands for the work, because it does not depend on the machine's load. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          `#/$defs/bN` | 'properties':{'kind':{'const':'kN'},'n':{'type':'integer'}} | {'kind':'kN','n':'5'}
          `#bN`        | 'properties':{'kind':{'const':'kN'},'n':{'type':'integer'}} | {'kind':'kN','n':'5'}
          `#bN`        | 'properties':{'kind':{'enum':[N]},'n':{'type':'integer'}}   | {'kind':N,'n':'5'}
          `#/$defs/bN` | 'properties':{'pN':{'type':'integer'}},'required':['pN']    | {'pN':'5'}
          `#/$defs/bN` | 'properties':{'pN':{'type':'integer'}},'additionalProperties':false | {'pN':'5'}
          `#/$defs/bN` | 'const':'KN'                                                | 'kN'
          """)
  void largeUnionCostsLittleForEachRow(String reference, String branch, String row) {
    String schema =
        "{'properties':{'rows':{'items':{'anyOf':[%s]}}},'$defs':{%s}}"
            .formatted(
                repeat("{'$ref':'" + reference + "'}", 300),
                repeat("'bN':{'$anchor':'bN'," + branch + "}", 300));
    ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    received(Dialect.ANTHROPIC, "{}", "{}");
    long before = threads.getTotalThreadAllocatedBytes();

    Map<String, Object> arguments =
        received(Dialect.ANTHROPIC, schema, "{'rows':[" + repeat(row, 2000) + "]}");

    assertThat(threads.getTotalThreadAllocatedBytes() - before).isLessThan(200_000_000);
    assertThat(MessageJson.writeObject(arguments))
        .containsAnyOf(":5}", "K299")
        .doesNotContain("\"5\"");
  }

  private static String repeat(String template, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> template.replace("N", Integer.toString(i % 300)))
        .collect(Collectors.joining(","));
  }
}
