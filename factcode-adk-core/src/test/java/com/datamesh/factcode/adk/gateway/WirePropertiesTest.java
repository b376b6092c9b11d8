package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.MockGateway.MODEL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.FactCodeLlm;
import com.datamesh.factcode.adk.Generators;
import com.datamesh.factcode.adk.TransportException;
import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.MessageJson;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AfterProperty;

/** What holds for any history and any response. */
class WirePropertiesTest {

  private static final List<String> REPLIES =
      List.of(
          """
          {"choices":[{"finish_reason":"tool_calls","message":{"content":[{"type":"text","text":"<think>a</think>b"}],
           "reasoning":"r","refusal":null,"reasoning_details":[{"format":"anthropic","signature":"s"}],
           "tool_calls":[{"id":"a","function":{"name":"alarms","arguments":"{\\"x\\":1}"},"extra_content":{"a":1}}]}}],
           "error":null,"usage":{"prompt_tokens":9,"completion_tokens":1,"total_tokens":12,"prompt_tokens_details":{"cached_tokens":2}}}\
          """,
          """
          {"status":"completed","error":null,"incomplete_details":null,"output":[
           {"type":"reasoning","id":"rs_1","summary":[{"type":"summary_text","text":"s"}],"content":[{"type":"reasoning_text","text":"t"}],"encrypted_content":"e"},
           {"type":"message","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"a"},{"type":"refusal","refusal":"b"}]},
           {"type":"function_call","call_id":"a","name":"alarms","arguments":"{\\"x\\":1}"}],
           "usage":{"input_tokens":9,"output_tokens":1,"total_tokens":10,"input_tokens_details":{"cached_tokens":2}}}\
          """,
          """
          {"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"t","signature":"s"},{"type":"redacted_thinking","data":"d"},
           {"type":"text","text":"a"},{"type":"tool_use","id":"a","name":"alarms","input":{"x":1}}],
           "error":null,"usage":{"input_tokens":1,"output_tokens":2,"cache_read_input_tokens":3}}\
          """);
  private static final List<String> ODD_VALUES =
      List.of(
          "null",
          "-1",
          "1e400",
          "99999999999999999999",
          "0.5",
          "true",
          "\"\"",
          "\"\\ud83d\"",
          "\"{\"",
          "\"length\"",
          "[]",
          "[null]",
          "[[1]]",
          "{}",
          "{\"code\":429}",
          "[".repeat(200) + "]".repeat(200));

  private final MockGateway gateway = new MockGateway();
  private final List<HttpTransport> transports =
      Stream.of(Dialect.values()).map(api -> gateway.transport(api).withRetries(0)).toList();

  @AfterProperty
  void close() {
    gateway.close();
  }

  @Provide
  Arbitrary<Context> histories() {
    return Generators.histories();
  }

  @Property(seed = "4", tries = 400)
  void anyHistoryGivesARequestThatProvidersAccept(@ForAll("histories") Context history) {
    assertThat(history.mended().mended()).isEqualTo(history.mended());
    for (HttpTransport transport : transports) {
      assertThat(gateway.run(transport, MODEL, history).text()).isEqualTo("Done.");
    }
  }

  @Property(seed = "5", tries = 2250)
  void anyResponseGivesAReplyOrATypedFailure(@ForAll Random random) throws IOException {
    int api = random.nextInt(transports.size());
    JsonNode tree = MockGateway.JSON.readTree(REPLIES.get(api));
    for (int i = random.nextInt(3); i >= 0; i--) {
      mutate(tree, random);
    }
    String json = new String(MockGateway.JSON.writeValueAsBytes(tree), UTF_8);
    String body = random.nextInt(10) == 0 ? json.substring(0, random.nextInt(json.length())) : json;
    gateway.play(new MockGateway.Response(random.nextInt(10) == 0 ? 400 : 200, body));

    try (FactCodeLlm llm =
        FactCodeLlm.builder(MODEL, MockGateway.ask(List.of()), transports.get(api)).build()) {
      AssistantMessage reply =
          transports
              .get(api)
              .complete(MODEL, MockGateway.ask(List.of()), llm.signal())
              .toCompletableFuture()
              .join();
      assertThat(MessageJson.readMessage(MessageJson.write(reply))).isEqualTo(reply);
    } catch (CompletionException failure) {
      assertThat(failure.getCause()).isInstanceOf(TransportException.class);
    }
  }

  private static void mutate(JsonNode node, Random random) throws IOException {
    JsonNode odd = MockGateway.JSON.readTree(ODD_VALUES.get(random.nextInt(ODD_VALUES.size())));
    int index = random.nextInt(node.size());
    String name = node.isObject() ? List.copyOf(node.properties()).get(index).getKey() : null;
    JsonNode child = name == null ? node.get(index) : node.get(name);
    if (!child.isEmpty() && random.nextInt(5) > 0) {
      mutate(child, random);
    } else if (name == null) {
      ((ArrayNode) node).set(index, odd);
    } else {
      ((ObjectNode) node).set(name, odd);
    }
  }
}
