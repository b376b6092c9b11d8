package com.datamesh.factcode.adk.gateway;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.message.UserMessage;
import com.datamesh.factcode.adk.runner.InvocationResult;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Provider errors after which nothing more may be sent, and what a failure must not show. */
class FinalErrorsTest {

  @AutoClose private final MockGateway gateway = new MockGateway();

  @ParameterizedTest
  @CsvSource({
    "403, misalignment_policy_violation, REJECTED",
    "400, misalignment_policy_violation, REJECTED",
    "200, misalignment_policy_violation, REJECTED",
    "200, data_residency_mismatch, REJECTED",
    "403, data_residency_mismatch, REJECTED",
    "503, data_residency_mismatch, REJECTED",
    "429, credit_balance_exhausted, QUOTA_EXCEEDED",
    "429, organization_spend_limit_exceeded, QUOTA_EXCEEDED",
    "429, project_spend_limit_exceeded, QUOTA_EXCEEDED",
    "429, organization_usage_limit_exceeded, QUOTA_EXCEEDED",
    "200, project_spend_limit_exceeded, QUOTA_EXCEEDED"
  })
  void failureIsFinalAfterOneRequest(int status, String code, TransportFailure expected) {
    gateway.policy =
        _ ->
            new MockGateway.Response(
                status,
                "{'error':{'code':'" + code + "','message':'Stopped'}}",
                expected == TransportFailure.REJECTED
                    ? Map.of("x-should-retry", "true")
                    : Map.of());

    for (Dialect api : Dialect.values()) {
      gateway.requests.clear();
      InvocationResult result =
          gateway.run(
              Withholding.around(gateway.transport(api)),
              MockGateway.MODEL,
              MockGateway.ask(List.of(UserMessage.of("Flagged"))));

      assertThat(result.transportFailure()).hasValue(expected);
      assertThat(gateway.requests).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"compaction", "configuration_update", "current_time_reminder"})
  void informationalItemDoesNotSpoilTheAnswer(String type) {
    gateway.play(Dialect.output("{'type':'" + type + "'},{'type':'message','content':'Fine.'}"));

    assertThat(gateway.run(gateway.transport(Dialect.RESPONSES)).text()).isEqualTo("Fine.");
  }

  @Test
  void contextManagementIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> gateway.transport(Dialect.RESPONSES).withOption("context_management", List.of()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"proj", "QQQQ-proj", "key: QQQQ"})
  void echoedKeyIsHiddenAlthoughAnotherHeaderOverlapsIt(String header) {
    gateway.always(401, "{'error':{'message':'Bad key: QQQQ-proj-ZZZZ'}}");

    gateway.run(
        gateway
            .transport(Dialect.CHAT)
            .withApiKey("QQQQ-proj-ZZZZ")
            .withHeader("A-Project", header));

    assertThat(gateway.causes)
        .singleElement()
        .asString()
        .contains("Bad")
        .doesNotContain("QQ", "ZZ");
  }
}
