package com.datamesh.factcode.adk;

import static com.datamesh.factcode.adk.Fixtures.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.Context;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.MessageJson;
import java.util.Map;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** What holds for the JSON of any conversation or result. */
class JsonPropertiesTest {

  @Provide
  Arbitrary<Context> histories() {
    return Generators.histories();
  }

  @Provide
  Arbitrary<Map<String, Object>> objects() {
    return Generators.objects();
  }

  @Property(seed = "2", tries = 300)
  void jsonRoundTripsAndMeasuresAsWritten(
      @ForAll("histories") Context context, @ForAll @IntRange(max = 3000) int limit) {
    String json = MessageJson.write(context);
    int size = bytes(json);

    assertThat(MessageJson.readContext(new String(json.getBytes(UTF_8), UTF_8))).isEqualTo(context);
    assertThat(MessageJson.size(context, size)).isEqualTo(size);
    assertThat(MessageJson.size(context, size - 1)).isGreaterThan(size - 1);
    assertThat(MessageJson.size(context, limit) > limit).isEqualTo(size > limit);
    for (Message message : context.messages()) {
      assertThat(MessageJson.readMessage(MessageJson.write(message))).isEqualTo(message);
      assertThat(MessageJson.size(message, Integer.MAX_VALUE))
          .isEqualTo(bytes(MessageJson.write(message)));
    }
    Context trimmed = context.trimmedTo(limit);
    assertThat(context.messages()).endsWith(trimmed.messages().toArray(Message[]::new));
    assertThat(trimmed.messages().size() == 1 || bytes(MessageJson.write(trimmed)) <= limit)
        .isTrue();
  }

  @Property(seed = "3", tries = 300)
  void resultsAreBoundedToTheByte(@ForAll("objects") Map<String, Object> result) {
    String json = MessageJson.writeObject(result);

    assertThat(MessageJson.writeObject(result, bytes(json))).hasValue(json);
    assertThat(MessageJson.writeObject(result, bytes(json) - 1)).isEmpty();
  }
}
