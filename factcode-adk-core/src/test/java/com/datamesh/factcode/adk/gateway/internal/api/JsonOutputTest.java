package com.datamesh.factcode.adk.gateway.internal.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonOutputTest {

  private static final ObjectMapper JACKSON = new ObjectMapper();

  private static void assertMatchesJackson(Object value) throws JsonProcessingException {
    JsonOutput output = new JsonOutput();
    output.writeValue(value);

    String expected = JACKSON.writeValueAsString(value).replaceAll("\\p{Cs}", "\uFFFD");
    assertThat(Arrays.mismatch(output.toBytes(), expected.getBytes(UTF_8))).isEqualTo(-1);
  }

  @Test
  void writesEveryCodePoint() throws JsonProcessingException {
    int[] codePoints = IntStream.rangeClosed(0, Character.MAX_CODE_POINT).toArray();

    assertMatchesJackson(new String(codePoints, 0, codePoints.length));
  }

  @ParameterizedTest
  @ValueSource(strings = {"HL", "H", "L", "LH", "HHL", "HLL", "HLHL", "H\"L"})
  void writesSurrogatesAtEveryOffset(String pattern) throws JsonProcessingException {
    String surrogates = pattern.replace('H', '\uD83D').replace('L', '\uDD27');

    for (int offset = 0; offset < 600; offset++) {
      String text = "\0".repeat(offset) + surrogates;
      assertMatchesJackson(Map.of(text, text + "x"));
    }
  }

  @Test
  void writesContainersAndScalars() throws JsonProcessingException {
    assertMatchesJackson(
        Arrays.asList(
            List.of(),
            Map.of(),
            Map.of("", "", "nested", List.of(List.of(1, -2L), Map.of("flag", true))),
            null,
            1.5e300,
            0.1f,
            new BigDecimal("0.10"),
            new BigDecimal("1E+400"),
            BigInteger.TEN.pow(600)));
  }
}
