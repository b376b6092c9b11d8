package com.datamesh.factcode.adk.gateway;

import java.net.URI;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The three APIs, and how each spells the replies that the shared tests play. */
enum Dialect {
  CHAT,
  RESPONSES,
  ANTHROPIC;

  private static final AtomicInteger IDS = new AtomicInteger();

  static Dialect at(URI url) {
    if (url.getPath().endsWith("/v1/messages")) {
      return ANTHROPIC;
    }
    return url.getPath().endsWith("/responses") ? RESPONSES : CHAT;
  }

  HttpTransport transport(URI url) {
    return switch (this) {
      case CHAT -> HttpTransport.openAi(url);
      case RESPONSES -> HttpTransport.openAiResponses(url);
      case ANTHROPIC -> HttpTransport.anthropic(url);
    };
  }

  /** The text may hold any character but the apostrophe. */
  String answer(String text) {
    String json = MockGateway.JSON.valueToTree(text).toString();
    return switch (this) {
      case CHAT -> MockGateway.chat("stop", "'content':" + json);
      case RESPONSES ->
          output("{'type':'message','content':[{'type':'output_text','text':" + json + "}]}");
      case ANTHROPIC -> MockGateway.claude("end_turn", "{'type':'text','text':" + json + "}");
    };
  }

  /** One call for each name, after reasoning that is signed or encrypted. */
  String calls(String... names) {
    return calls(List.of(names), "'{}'");
  }

  String calls(List<String> names, String arguments) {
    String template =
        switch (this) {
          case CHAT -> "{'id':'ID','function':{'name':'NAME','arguments':ARGUMENTS}}";
          case RESPONSES ->
              "{'type':'function_call','call_id':'ID','name':'NAME','arguments':ARGUMENTS}";
          case ANTHROPIC -> "{'type':'tool_use','id':'ID','name':'NAME','input':ARGUMENTS}";
        };
    String calls =
        names.stream()
            .map(name -> template.replace("ID", "c" + IDS.incrementAndGet()).replace("NAME", name))
            .collect(Collectors.joining(","))
            .replace("ARGUMENTS", arguments);
    String thinking = "{'type':'thinking','thinking':'hm','signature':'SIGNED'}";
    return switch (this) {
      case CHAT ->
          MockGateway.chat(
              "tool_calls", "'thinking_blocks':[" + thinking + "],'tool_calls':[" + calls + "]");
      case RESPONSES ->
          output(
              "{'type':'reasoning','id':'rs_1','summary':[],'encrypted_content':'SIGNED'},"
                  + calls);
      case ANTHROPIC -> MockGateway.claude("tool_use", thinking + "," + calls);
    };
  }

  String filtered() {
    return switch (this) {
      case CHAT -> MockGateway.chat("content_filter", "");
      case RESPONSES ->
          "{'status':'incomplete','incomplete_details':{'reason':'content_filter'},'output':[]}";
      case ANTHROPIC -> MockGateway.claude("refusal", "");
    };
  }

  /** Every API is read under this name for its input tokens. */
  static String billed(int tokens, String reply) {
    return "{'usage':{'input_tokens':" + tokens + "}," + reply.substring(1);
  }

  static String output(String items) {
    return "{'status':'completed','error':null,'output':[" + items + "]}";
  }
}
