package com.datamesh.factcode.adk.runner;

import static com.datamesh.factcode.adk.runner.ToolboxRuns.resultOf;
import static com.datamesh.factcode.adk.runner.ToolboxRuns.schemaOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.datamesh.factcode.adk.message.MessageJson;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.annotation.JsonValue;
import com.google.adk.tools.Annotations.Schema;
import com.google.adk.tools.FunctionTool;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a method's parameters look like to the model, and which arguments reach the method. */
class ToolboxArgumentsTest {

  enum Priority {
    LOW,
    @JsonProperty("urgent")
    HIGH;

    @Override
    public String toString() {
      return "Priority " + name();
    }
  }

  record Line(
      @JsonProperty(value = "part_no", required = true) @JsonPropertyDescription("On the label")
          String part,
      int count,
      LocalDate due,
      @JsonIgnore String internal) {
    Line {
      if (count < 0) {
        throw new IllegalArgumentException("secret");
      }
    }
  }

  record PumpId(@JsonValue String value) {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    PumpId {}
  }

  record Named(String name) {}

  static final class Page {
    public int size = 20;

    @JsonProperty(access = JsonProperty.Access.READ_ONLY)
    public int total;

    @Override
    public String toString() {
      return "size " + size;
    }
  }

  static final class Methods {
    final List<String> received = new CopyOnWriteArrayList<>();

    private void got(Object value) {
      received.add(String.valueOf(value));
    }

    public void named(Named x) {
      got(x);
    }

    public void anInt(int x) {
      got(x);
    }

    public void aLong(long x) {
      got(x);
    }

    public void aByte(byte x) {
      got(x);
    }

    public void aChar(char x) {
      got(x);
    }

    public void aDouble(double x) {
      got(x);
    }

    public void aFloat(float x) {
      got(x);
    }

    public void aBoolean(boolean x) {
      got(x);
    }

    public void text(String x) {
      got(x);
    }

    public void decimal(BigDecimal x) {
      got(x);
    }

    public void big(BigInteger x) {
      got(x);
    }

    public void instant(Instant x) {
      got(x);
    }

    public void offset(OffsetDateTime x) {
      got(x);
    }

    public void date(LocalDate x) {
      got(x);
    }

    public void local(LocalDateTime x) {
      got(x);
    }

    public void duration(Duration x) {
      got(x);
    }

    public void uuid(UUID x) {
      got(x);
    }

    public void choice(Priority x) {
      got(x);
    }

    public void id(PumpId x) {
      got(x);
    }

    public void page(Page x) {
      got(x);
    }

    public void lines(List<Line> x) {
      got(x);
    }

    public void longs(Set<Long> x) {
      got(x.iterator().next() + 1);
    }

    public void array(int[] x) {
      got(x[0]);
    }

    public void prices(Map<String, BigDecimal> x) {
      got(x);
    }

    public void counts(Map<Priority, Integer> x) {
      got(x);
    }

    public void untyped(Map<String, Object> x) {
      got(x);
    }

    public void maybe(Optional<Long> x) {
      got(x);
    }

    public void maybeInt(OptionalInt x) {
      got(x);
    }

    public void optional(@Schema(optional = true) Integer x) {
      got(x);
    }

    @Schema(name = "order_parts", description = "Orders parts")
    public void order(
        @Schema(name = "order_id", description = "From the ERP") long id,
        List<Line> lines,
        @Schema(description = "How long to wait", optional = true) Duration wait) {}
  }

  private final Methods methods = new Methods();

  private Toolbox toolbox(String method) {
    return Toolbox.of(List.of(FunctionTool.create(methods, method)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          anInt     | {'x':2.0}                          | 2
          anInt     | {'x':2e2}                          | 200
          aLong     | {'x':9007199254740993}             | 9007199254740993
          aLong     | {'x':9007199254740993.0}           | 9007199254740993
          aChar     | {'x':'a'}                          | a
          aDouble   | {'x':2}                            | 2.0
          aFloat    | {'x':0.5}                          | 0.5
          aBoolean  | {'x':false}                        | false
          text      | {'x':'null'}                       | null
          decimal   | {'x':12345678901234567890.10}      | 12345678901234567890.10
          decimal   | {'x':3}                            | 3
          big       | {'x':123456789012345678901234.0}   | 123456789012345678901234
          instant   | {'x':'2026-03-01T10:00:00+02:00'}  | 2026-03-01T08:00:00Z
          offset    | {'x':'2026-03-01T10:00:00+02:00'}  | 2026-03-01T10:00+02:00
          date      | {'x':'2026-03-01'}                 | 2026-03-01
          duration  | {'x':'PT90M'}                      | PT1H30M
          choice    | {'x':'urgent'}                     | Priority HIGH
          id        | {'x':'P-101'}                      | PumpId[value=P-101]
          page      | {'x':{}}                           | size 20
          named     | {'x':{'name':'a'}}                 | Named[name=a]
          lines     | {'x':[{'part_no':'a','count':1}]}  | [Line[part=a, count=1, due=null, internal=null]]
          longs     | {'x':[1]}                          | 2
          array     | {'x':[7.0]}                        | 7
          prices    | {'x':{'a':0.10}}                   | {a=0.10}
          counts    | {'x':{'urgent':1}}                 | {Priority HIGH=1}
          untyped   | {'x':{'a':[0.10,null]}}            | {a=[0.10, null]}
          maybe     | {'x':5}                            | Optional[5]
          maybe     | {'x':null}                         | Optional.empty
          maybe     | {}                                 | Optional.empty
          maybeInt  | {}                                 | OptionalInt.empty
          maybeInt  | {'x':3}                            | OptionalInt[3]
          optional  | {}                                 | null
          optional  | {'x':null}                         | null
          """)
  void argumentReachesTheMethodExactly(String method, String arguments, String received) {
    assertThat(resultOf(toolbox(method), method, arguments)).isEqualTo("{}");
    assertThat(methods.received).containsExactly(received);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          anInt    | {}                             | x is required
          anInt    | {'x':null}                     | x must be of type integer
          anInt    | {'x':2.5}                      | x must be of type integer
          anInt    | {'x':'2'}                      | x must be of type integer
          anInt    | {'x':2147483648}               | x is out of range
          anInt    | {'x':2147483648.0}             | x is out of range
          anInt    | {'x':1e999999999}              | x is out of range
          anInt    | {'y':1}                        | x is required; y is not a known field
          aLong    | {'x':9223372036854775808}      | x is out of range
          aLong    | {'x':1e19}                     | x is out of range
          aByte    | {'x':200}                      | x must be at most 127
          aByte    | {'x':-129}                     | x must be at least -128
          aChar    | {'x':'ab'}                     | x is not valid
          aChar    | {'x':''}                       | x is not valid
          aDouble  | {'x':1e400}                    | x is out of range
          aDouble  | {'x':'NaN'}                    | x must be of type number
          aFloat   | {'x':1e39}                     | x is out of range
          aBoolean | {'x':1}                        | x must be of type boolean
          text     | {'x':1}                        | x must be of type string
          text     | {'x':null}                     | x must be of type string
          decimal  | {'x':1e999999999}              | x is out of range
          big      | {'x':1e999999999}              | x is out of range
          instant  | {'x':1700000000}               | x must be of type string
          instant  | {'x':'2026'}                   | x must be a date and time such as 2026-01-31T09:30:00Z
          instant  | {'x':'2026-03-01T10:00:00'}    | x must be written like 2026-01-31T09:30:00Z
          date     | {'x':'2026-02-30'}             | x must be a date such as 2026-01-31
          date     | {'x':'2026-03-01T23:00:00Z'}   | x must be a date such as 2026-01-31
          local    | {'x':'2026-03-01T10:00:00Z'}   | x must be written like 2026-01-31T09:30:00
          duration | {'x':''}                       | x must be written like PT1H30M
          uuid     | {'x':'1-1-1-1-1'}              | x must be written like 123e4567-e89b-12d3-a456-426614174000
          choice   | {'x':'HIGH'}                   | x must be one of LOW, urgent
          choice   | {'x':0}                        | x must be of type string
          page     | {'x':{'size':null}}            | x.size is not valid
          page     | {'x':{'total':1}}              | x.total is not a known field
          lines    | {'x':[{}]}                     | x[0].part_no is required; x[0].count is required
          lines    | {'x':[null]}                   | x[0] must be of type object
          lines    | {'x':[{'part_no':'a','count':-1}]}               | x[0] is not valid
          lines    | {'x':[{'part_no':'a','count':1e10}]}             | x[0].count is out of range
          lines    | {'x':[{'part_no':'a','count':1,'internal':'a'}]} | x[0].internal is not a known field
          longs    | {'x':1}                        | x must be of type array
          prices   | {'x':{'a':'1'}}                | x.a must be of type number
          counts   | {'x':{'other':1}}              | x.other is not a known field
          maybe    | {'x':1.5}                      | x must be of type integer
          maybeInt | {'x':1e10}                     | x is out of range
          """)
  void argumentThatDoesNotBindIsNamedAndNothingRuns(String method, String arguments, String hint) {
    assertThat(resultOf(toolbox(method), method, arguments))
        .isEqualTo("error INVALID_ARGUMENTS: " + hint);
    assertThat(methods.received).isEmpty();
  }

  @Test
  void hintStaysSmallWhateverTheModelSends() {
    String longName = "{'x':1,'" + "n".repeat(100_000) + "':1}";
    String manyFaults = "{'x':[" + "true,".repeat(20_000) + "true]}";

    assertThat(resultOf(toolbox("anInt"), "anInt", longName))
        .startsWith("error INVALID_ARGUMENTS: nnn")
        .hasSizeLessThan(200);
    assertThat(resultOf(toolbox("longs"), "longs", manyFaults))
        .startsWith("error INVALID_ARGUMENTS: x[0]")
        .hasSizeLessThan(500);
  }

  @Test
  void definitionSaysWhatBinds() {
    Toolbox tools = toolbox("order");

    assertThat(tools.definitions().get(0).name()).isEqualTo("order_parts");
    assertThat(tools.definitions().get(0).description()).isEqualTo("Orders parts");
    assertThat(tools.definitions().get(0).parameters())
        .isEqualTo(
            MessageJson.readObject(
                """
                {"type": "object", "required": ["order_id", "lines"], "additionalProperties": false,
                 "properties": {
                   "order_id": {"type": "integer", "description": "From the ERP"},
                   "lines": {"type": "array", "items": {
                     "type": "object", "required": ["part_no", "count"], "additionalProperties": false,
                     "properties": {
                       "part_no": {"type": "string", "description": "On the label"},
                       "count": {"type": "integer"},
                       "due": {"type": "string", "format": "date"}}}},
                   "wait": {"type": "string", "description": "How long to wait (Such as PT1H30M)"}}}
                """));
    assertThat(schemaOf(toolbox("instant"))).contains("{'format':'date-time','type':'string'}");
  }
}
