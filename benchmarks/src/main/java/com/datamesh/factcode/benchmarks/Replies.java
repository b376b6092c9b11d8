package com.datamesh.factcode.benchmarks;

/** A model's replies in the JSON of each API, which the path of the request names. */
final class Replies {

  private Replies() {}

  /** {@code thinking} is an opaque signature or encrypted text, or empty for none. */
  static String call(String path, String id, String name, String thinking) {
    String json;
    if (path.endsWith("/v1/messages")) {
      json =
          anthropic(
              "tool_use",
              thinking,
              "{'type':'tool_use','id':'%s','name':'%s','input':{'id':'P-101'}}");
    } else if (path.endsWith("/responses")) {
      json =
          responses(
              thinking,
              "{'type':'function_call','id':'fc_1','status':'completed','call_id':'%s','name':'%s','arguments':'{\\'id\\':\\'P-101\\'}'}");
    } else {
      json =
          chat(
              "tool_calls",
              "'tool_calls':[{'id':'%s','type':'function','function':{'name':'%s','arguments':'{\\'id\\':\\'P-101\\'}'}}]");
    }
    return json.replace('\'', '"').formatted(id, name);
  }

  /** The text must need no escapes. */
  static String answer(String path, String text, String thinking) {
    String json;
    if (path.endsWith("/v1/messages")) {
      json = anthropic("end_turn", thinking, "{'type':'text','text':'" + text + "'}");
    } else if (path.endsWith("/responses")) {
      json =
          responses(
              thinking,
              "{'type':'message','id':'msg_1','status':'completed','role':'assistant','content':[{'type':'output_text','text':'"
                  + text
                  + "'}]}");
    } else {
      json = chat("stop", "'content':'" + text + "'");
    }
    return json.replace('\'', '"');
  }

  private static String anthropic(String stopReason, String thinking, String block) {
    String signed =
        thinking.isEmpty()
            ? ""
            : "{'type':'thinking','thinking':'','signature':'" + thinking + "'},";
    return "{'id':'r','model':'instant','type':'message','role':'assistant','stop_reason':'"
        + stopReason
        + ("','content':[" + signed + block)
        + "],'usage':{'input_tokens':900,'output_tokens':40}}";
  }

  private static String responses(String thinking, String item) {
    String encrypted =
        thinking.isEmpty()
            ? ""
            : "{'type':'reasoning','id':'rs_1','summary':[],'encrypted_content':'"
                + thinking
                + "'},";
    return "{'id':'r','model':'instant','object':'response','status':'completed','error':null,"
        + ("'output':[" + encrypted + item)
        + "],'usage':{'input_tokens':900,'output_tokens':40,'total_tokens':940}}";
  }

  private static String chat(String finishReason, String members) {
    return "{'id':'r','model':'instant','object':'chat.completion','created':1,"
        + ("'choices':[{'index':0,'message':{'role':'assistant'," + members)
        + ("},'finish_reason':'" + finishReason)
        + "'}],'usage':{'prompt_tokens':900,'completion_tokens':40,'total_tokens':940}}";
  }
}
