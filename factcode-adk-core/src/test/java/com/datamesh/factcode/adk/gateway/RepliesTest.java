package com.datamesh.factcode.adk.gateway;

import static com.datamesh.factcode.adk.gateway.MockGateway.chat;
import static com.datamesh.factcode.adk.gateway.MockGateway.claude;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.AssistantMessage;
import com.datamesh.factcode.adk.message.MessageJson;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shapes that replies and errors come in. */
class RepliesTest {

  @AutoClose private final MockGateway gateway = new MockGateway();

  private String outcome(Dialect api, int status, String body) {
    InvocationResult result =
        gateway
            .play(new MockGateway.Response(status, body))
            .run(gateway.transport(api).withRetries(0));
    return result
        .transportFailure()
        .map(Enum::name)
        .or(() -> result.error().map(Enum::name))
        .orElseGet(result::text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Write:\n```\n</think>\n```",
        "Write:\n~~~\n</think>\n~~~",
        "That model ends its reasoning with </think>\nand then answers.",
        "The tag is </think>",
        "Look:\n</think> ends it.\nThat is all."
      })
  void closingTagThatIsQuotedIsPartOfTheAnswer(String answer) {
    for (Dialect api : Dialect.values()) {
      assertThat(outcome(api, 200, api.answer(answer))).isEqualTo(answer);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          stop           | 'content':'Hi'                                                     | Hi
                         | 'content':'Hi'                                                     | Hi
          ``             | 'content':'Hi','tool_calls':[]                                     | Hi
          eos_token      | 'content':'Hi','tool_calls':null                                   | Hi
          end            | 'content':'Hi','reasoning':'hm'                                    | Hi
          STOP           | 'content':'\\n<think>hm</think>\\n\\nHi'                           | Hi
          stop           | 'content':'Use <think>a</think>'                                   | Use <think>a</think>
          stop           | 'content':[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]},{'type':'text','text':'H'},{'type':'text','text':'i'}] | Hi
          stop           | 'content':'hm\\n</think>\\n\\nHi'                                  | Hi
          stop           | 'content':'<thought>hm</thought>Hi'                                | Hi
          stop           | 'content':'End with </think> there'                                | End with </think> there
          stop           | 'content':null,'refusal':'No'                                      | No
          model_length   | 'content':'Hi'                                                     | Hi
          length         | 'content':'<think>hm'                                              | OUTPUT_TRUNCATED
          model_length   | 'tool_calls':[{'function':{'name':'alarms','arguments':'{'}}]      | OUTPUT_TRUNCATED
          stop           | 'content':'','reasoning_content':'hm'                              | EMPTY_RESPONSE
          stop           | 'content':'Hi','tool_calls':[{'function':{'name':'alarms','arguments':'[1]'}}] | INVALID_RESPONSE
          tool_calls     | 'tool_calls':[{'function':{'name':'alarms'}},{'function':{'name':'alarms','arguments':'{}[]'}}] | INVALID_RESPONSE
          tool_calls     | 'tool_calls':[{'function':{'name':'other'}}]                       | UNKNOWN_TOOL
          content_filter | 'content':'Hi'                                                     | CONTENT_FILTERED
          content_filter: PROHIBITED_CONTENT | 'content':null                                 | CONTENT_FILTERED
          model_context_window_exceeded | 'content':''                                        | CONTEXT_OVERFLOW
          length         | 'content':'<tool_call>{\\'name\\':\\'alarms'                       | OUTPUT_TRUNCATED
          error          | 'content':'Hi'                                                     | UNAVAILABLE
          stop           | 'content':'Hi','tool_calls':{'function':{'name':'alarms'}}         | UNAVAILABLE
          stop           | 'content':[{'type':'image_url'},{'type':'text','text':'Hi'}]       | REJECTED
          stop           | 'content':'Here:','images':[{'type':'image_url'}]                  | REJECTED
          stop           | 'content':null,'audio':{'data':'AA'}                               | REJECTED
          stop           | 'content':'Hi','images':[],'audio':null                            | Hi
          stopped_by_error | 'content':'Half'                                                 | UNAVAILABLE
          ended_early    | 'content':'Half'                                                   | UNAVAILABLE
          finished_with_error | 'content':'Half'                                              | UNAVAILABLE
          stop           | 'content':'Is it </think>\\nNo.\\r\\n </think> \\r\\nHi'           | Hi
          length         | 'content':'hm\\n</think>'                                          | OUTPUT_TRUNCATED
          """)
  void chatCompletion(String finishReason, String message, String expected) {
    assertThat(outcome(Dialect.CHAT, 200, chat(finishReason, message))).isEqualTo(expected);
    assertThat(gateway.ran).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          stop_sequence                 | {'type':'thinking','thinking':'hm'},{'type':'text','text':'Hi'} | Hi
          model_context_window_exceeded | {'type':'text','text':'Hi'}                                     | Hi
          max_tokens                    | {'type':'thinking','thinking':'hm','signature':''}              | OUTPUT_TRUNCATED
          end_turn                      | ``                                                              | EMPTY_RESPONSE
          refusal                       | ``                                                              | CONTENT_FILTERED
          end_turn                      | {'type':'server_tool_use'},{'type':'text','text':'Hi'}          | REJECTED
          pause_turn                    | {'type':'image'}                                                | REJECTED
          refusal                       | {'type':'image'}                                                | CONTENT_FILTERED
          model_context_window_exceeded | ``                                                              | CONTEXT_OVERFLOW
          end_turn                      | {'type':'fallback'},{'type':'text','text':'Hi'}                 | Hi
          pause_turn                    | {'type':'text','text':'Hi'}                                     | UNAVAILABLE
          """)
  void anthropicMessage(String stopReason, String blocks, String expected) {
    assertThat(outcome(Dialect.ANTHROPIC, 200, claude(stopReason, blocks))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          429 | {'error':{'message':'Too many tokens for this context length'}}           | RATE_LIMITED
          200 | {'error':{'code':429}}                                                    | RATE_LIMITED
          200 | {'type':'error','error':{'type':'rate_limit_error'}}                      | RATE_LIMITED
          401 | no                                                                        | UNAUTHORIZED
          403 | {}                                                                        | UNAUTHORIZED
          400 | [{'error':{'message':'API key not valid.'}}]                              | UNAUTHORIZED
          400 | {'error':{'code':'content_filter'}}                                       | CONTENT_FILTERED
          403 | {'error':{'message':'Your input was flagged for violence'}}               | CONTENT_FILTERED
          400 | {'error':{'code':'context_length_exceeded'}}                              | CONTEXT_OVERFLOW
          400 | {'error':{'type':'exceed_context_size_error'}}                            | CONTEXT_OVERFLOW
          400 | {'error':{'message':'prompt is too long: 9 tokens > 8 maximum'}}          | CONTEXT_OVERFLOW
          400 | {'object':'error','message':'The maximum context length is 8 tokens'}     | CONTEXT_OVERFLOW
          400 | {'error':'litellm.ContextWindowExceededError'}                            | CONTEXT_OVERFLOW
          400 | [{'error':{'message':'The input token count (9) exceeds the maximum'}}]   | CONTEXT_OVERFLOW
          413 | <html>Too large</html>                                                    | CONTEXT_OVERFLOW
          422 | {'detail':[{'type':'missing','input':'What is a context window?'}]}       | REJECTED
          404 | {'error':{'code':'model_not_found'}}                                      | REJECTED
          400 | {'error':{'message':'Input tokens exceed the configured limit'}}          | CONTEXT_OVERFLOW
          403 | {'error':{'message':'This account has been flagged'}}                     | UNAUTHORIZED
          503 | {'error':{'message':'The content filter is unavailable'}}                 | UNAVAILABLE
          502 | <html>Bad gateway</html>                                                  | UNAVAILABLE
          529 | {'error':{'type':'overloaded_error'}}                                     | UNAVAILABLE
          500 | {'error':'context deadline exceeded'}                                     | UNAVAILABLE
          200 | {'choices':[{'error':{'code':502},'message':{'content':'Hi'}}]}           | UNAVAILABLE
          200 | {'choices':[]}                                                            | UNAVAILABLE
          400 | {'error':{'message':'Invalid schema for function get_rate_limit.'}}        | REJECTED
          400 | {'error':{'message':'tools.0: set_context_window and content_filter_x'}}  | REJECTED
          400 | {'error':{'code':'invalid_value','message':'Not one of: context window'}} | REJECTED
          404 | {'error':{'message':'No model has this context length'}}                  | REJECTED
          500 | {'error':{'message':'Content filter service timed out'}}                  | UNAVAILABLE
          500 | {'error':{'code':'content_filter','message':'rate limit store is down'}}  | UNAVAILABLE
          500 | {'error':{'type':'exceed_context_size_error'}}                            | CONTEXT_OVERFLOW
          400 | {'error':{'message':'Content Exists Risk','code':'invalid_request_error'}} | CONTENT_FILTERED
          400 | {'error':{'code':'invalid_prompt'}}                                       | CONTENT_FILTERED
          400 | {'error':{'code':'invalid_prompt','message':'Invalid prompt: your prompt was flagged as potentially violating our usage policy.'}} | CONTENT_FILTERED
          400 | {'error':{'code':'invalid_prompt','message':'We have limited access to this content for safety reasons.'}} | CONTENT_FILTERED
          400 | {'error':{'code':'invalid_prompt','message':'Invalid Responses API request'}} | REJECTED
          200 | {'status':'failed','error':{'code':'invalid_prompt','message':'safety_identifier is too long'}} | REJECTED
          400 | {'error':{'code':'invalid_prompt','message':'The maximum context length is 8'}} | CONTEXT_OVERFLOW
          400 | {'error':{'type':'too_many_prompt_tokens'}}                               | CONTEXT_OVERFLOW
          400 | {'error':{'metadata':{'raw':'{\\'error\\':{\\'code\\':\\'content_filter\\'}}'}}} | CONTENT_FILTERED
          429 | {'error':{'message':'Request too large for m: Limit 80, Requested 81.'}}  | CONTEXT_OVERFLOW
          429 | {'error':{'message':'Request too large for m: Limit 80, Requested 80.'}}  | RATE_LIMITED
          429 | {'error':{'type':'insufficient_quota'}}                                   | QUOTA_EXCEEDED
          429 | {'error':{'type':'rate_limit_error','details':{'error_code':'enforced_spend_limit_reached'}}} | QUOTA_EXCEEDED
          429 | [{'error':{'code':429,'message':'You exceeded your current quota'}}]      | RATE_LIMITED
          402 | <html>Pay</html>                                                          | QUOTA_EXCEEDED
          200 | {'error':{'code':402}}                                                    | QUOTA_EXCEEDED
          400 | {'error':{'type':'budget_exceeded'}}                                      | QUOTA_EXCEEDED
          400 | {'error':{'message':'Your credit balance is too low.'}}                   | QUOTA_EXCEEDED
          400 | {'error':{'message':'You have reached your specified API usage limits.'}} | QUOTA_EXCEEDED
          400 | {'code':'Client specified an invalid argument','error':'Incorrect API key provided'} | UNAUTHORIZED
          200 | {'status':'failed','error':{'code':'server_error'}}                       | UNAVAILABLE
          200 | {'status':'failed','error':{'code':'rate_limit_exceeded'}}                | RATE_LIMITED
          200 | {'status':'failed','error':{'code':'bio_policy'}}                         | CONTENT_FILTERED
          200 | {'status':'failed','error':{'code':'invalid_image'}}                      | REJECTED
          200 | <html>Sign in</html>                                                      | UNAVAILABLE
          """)
  void failuresAreToldApart(int status, String body, String kind) {
    assertThat(Stream.of(Dialect.values()).map(api -> outcome(api, status, body)))
        .containsOnly(kind);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                              | {}
          ,'arguments':null                               | {}
          ,'arguments':' '                                | {}
          ,'arguments':'{\\'x\\':\\'a\\nb\\'}'              | {"x":"a\\nb"}
          ,'arguments':'null'                             | {}
          ,'arguments':{'x':0.10,'n':9007199254740993123456} | {"x":0.10,"n":9007199254740993123456}
          ,'arguments':'{\\'x\\':0.10}'                   | {"x":0.10}
          ,'arguments':'\\'{\\\\\\'x\\\\\\':1}\\''        | {"x":1}
          """)
  void argumentsOfAnyFormReachTheToolAndGoBackExactly(String arguments, String expected) {
    String call = "{'function':{'name':'alarms'" + arguments + "}}";

    assertThat(outcome(Dialect.CHAT, 200, chat("stop", "'tool_calls':[" + call + "," + call + "]")))
        .isEqualTo("Done.");
    assertThat(gateway.ran)
        .extracting(ran -> MessageJson.writeObject(ran.arguments()))
        .containsExactly(expected, expected);
    assertThat(gateway.last().json().at("/messages/2/tool_calls/1/function/arguments").asText())
        .isEqualTo(expected);
  }

  @Test
  void answerInALaterChoiceIsNotLost() {
    String choices = "{'message':{'content':'Looking.'}},{'message':{'content':'Three.'}}";

    assertThat(outcome(Dialect.CHAT, 200, "{'choices':[" + choices + "]}"))
        .isEqualTo("Looking.\n\nThree.");
  }

  @Test
  void textAndCallsMayComeInSeparateChoices() {
    String call = "{'message':{'tool_calls':[{'id':'same','function':{'name':'alarms'}}]}}";

    outcome(
        Dialect.CHAT,
        200,
        "{'choices':[{'message':{'content':'Looking.'}}," + call + "," + call + "]}");

    assertThat(gateway.ran).extracting(ToolCall::id).hasSize(2).doesNotHaveDuplicates();
    assertThat(gateway.last().json().at("/messages/2/content").asText()).isEqualTo("Looking.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'prompt_tokens':100,'completion_tokens':7,'total_tokens':5107                                      | 100 | 5007 | 0  | 0
          'prompt_tokens':100,'prompt_tokens_details':{'cached_tokens':60,'cache_write_tokens':30}           | 10  | 0    | 60 | 30
          'prompt_tokens':100,'prompt_tokens_details':{'cached_tokens':null,'cache_creation_tokens':30}      | 70  | 0    | 0  | 30
          'prompt_tokens':'100','completion_tokens':'7'                                                      | 100 | 7    | 0  | 0
          'completion_tokens':7,'total_tokens':10,'prompt_tokens_details':null,'cost':0.000000010            | 3   | 7    | 0  | 0
          'input_tokens':1,'output_tokens':2,'cache_read_input_tokens':3,'cache_creation_input_tokens':4     | 1   | 2    | 3  | 4
          """)
  void usageIsCountedAndKeptRaw(String usage, long input, long output, long read, long written) {
    boolean anthropic = usage.contains("output_tokens");
    String reply =
        anthropic
            ? claude("end_turn", "{'type':'text','text':'Hi'}")
            : chat("stop", "'content':'Hi'");

    InvocationResult result =
        gateway
            .play("{'usage':{" + usage + "}," + reply.substring(1))
            .run(gateway.transport(anthropic ? Dialect.ANTHROPIC : Dialect.CHAT));

    assertThat(result.usage()).isEqualTo(new Usage(input, output, read, written));
    assertThat(((AssistantMessage) result.messages().get(0)).member("rawUsage"))
        .hasValue(MessageJson.readObject("{" + usage.replace('\'', '"') + "}"));
  }

  @Test
  void filteredReplyStillCountsItsTokens() {
    gateway.play("{'usage':{'input_tokens':9},'stop_reason':'refusal','content':[]}");

    assertThat(gateway.run(gateway.transport(Dialect.ANTHROPIC)).usage().total()).isEqualTo(9);
  }
}
