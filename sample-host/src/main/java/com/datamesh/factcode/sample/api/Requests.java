package com.datamesh.factcode.sample.api;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Checks the parts of a request, and throws a problem that names the part at fault. */
final class Requests {

  private static final ObjectReader JSON =
      JsonMapper.shared().reader().with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

  private Requests() {}

  static void checkId(String id) {
    if (!id.matches("[A-Za-z0-9_-]{1,64}")) {
      throw Problems.of("INVALID_ID", "An id is 1 to 64 letters, digits, - or _.");
    }
  }

  static void checkKey(@Nullable String key) {
    if (key != null && !key.matches("[ -~]{1,255}")) {
      throw Problems.of("INVALID_KEY", "An Idempotency-Key is 1 to 255 ASCII characters.");
    }
  }

  /**
   * Returns the body's {@code text}. Unlike {@code @RequestBody}, this stops reading at the limit.
   */
  static String readQuestion(InputStream body, int maxBytes) throws IOException {
    byte[] bytes = body.readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw Problems.of("BODY_TOO_LARGE", "The body is larger than " + maxBytes + " bytes.");
    }
    JsonNode text = parse(bytes).path("text");
    if (!text.isString() || text.asString().isBlank()) {
      throw Problems.of("MISSING_TEXT", "The body's \"text\" must be a non-empty string.");
    }
    return text.asString();
  }

  private static JsonNode parse(byte[] bytes) {
    try {
      return JSON.readTree(bytes);
    } catch (JacksonException e) {
      TokenStreamLocation at = Objects.requireNonNullElse(e.getLocation(), TokenStreamLocation.NA);
      String where = "line " + at.getLineNr() + ", column " + at.getColumnNr() + ".";
      throw Problems.of("MALFORMED_BODY", "Invalid JSON, or a repeated member, at " + where);
    }
  }
}
