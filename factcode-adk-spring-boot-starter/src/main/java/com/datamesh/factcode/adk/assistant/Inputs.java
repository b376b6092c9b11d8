package com.datamesh.factcode.adk.assistant;

import org.jspecify.annotations.Nullable;

/** Checks the parameters of the public methods. No error message quotes a user's text. */
final class Inputs {

  private static final int MAX_IDENTIFIER_LENGTH = 255;

  /** Even with every character escaped, such a text fits in MariaDB's default packet size. */
  private static final int MAX_TEXT_LENGTH = 1024 * 1024;

  private Inputs() {}

  static void checkText(String text) {
    checkLength("text", text, MAX_TEXT_LENGTH);
  }

  /** PostgreSQL refuses NUL, and drivers write every unpaired surrogate as the same character. */
  static void checkIdentifier(String parameter, String value) {
    checkLength(parameter, value, MAX_IDENTIFIER_LENGTH);
    if (value
        .codePoints()
        .anyMatch(
            codePoint -> codePoint == 0 || Character.getType(codePoint) == Character.SURROGATE)) {
      throw createError(parameter + " must not contain NUL or an unpaired surrogate.");
    }
  }

  static void checkNotNegative(String parameter, int value) {
    if (value < 0) {
      throw createError(parameter + " must not be negative, but is " + value + ".");
    }
  }

  private static void checkLength(String parameter, @Nullable String value, int maxLength) {
    if (value == null || value.isBlank()) {
      throw createError(parameter + " must not be null or blank.");
    }
    if (value.length() > maxLength) {
      throw createError(
          "%s must have at most %d characters, but has %d."
              .formatted(parameter, maxLength, value.length()));
    }
  }

  private static ConversationException createError(String explanation) {
    return new ConversationException(ConversationException.Code.INVALID_INPUT, explanation);
  }
}
