package com.datamesh.factcode.adk.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Model;
import org.junit.jupiter.api.Test;

class ScriptedTransportTest {

  @Test
  void overrunScriptIsNotUsedUpUntilItIsReset() {
    ScriptedTransport script = new ScriptedTransport();
    var _ = script.complete(new Model("acme", "m"), Context.builder().build(), null);

    assertThatThrownBy(script::assertUsedUp)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("past the end");
    script.reset();
    script.assertUsedUp();
  }
}
