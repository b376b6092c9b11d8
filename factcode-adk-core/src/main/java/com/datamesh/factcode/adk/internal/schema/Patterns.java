package com.datamesh.factcode.adk.internal.schema;

import java.util.regex.Pattern;

/** Tells which regular expressions providers accept in a schema. */
public final class Patterns {
  private static final Pattern PORTABLE_ESCAPE =
      Pattern.compile("\\\\([^a-zA-Z1-9]|[dswbDSWBnrtf]|x\\p{XDigit}{2}|u\\p{XDigit}{4})");
  private static final Pattern PLAIN_CHARACTER_CLASS = Pattern.compile("\\[[^\\[\\]\\\\]*]");

  /** Any other escape, a lookaround, a flag, a named group or a possessive quantifier. */
  private static final Pattern EXTENSION = Pattern.compile("\\\\|\\(\\?[^:]|[*+?}]\\+");

  private Patterns() {}

  /** Returns false if a provider would refuse {@code regex}, or would read it differently. */
  public static boolean isPortable(String regex) {
    String unescaped = PORTABLE_ESCAPE.matcher(regex).replaceAll("a");
    return !regex.contains("&&")
        && !EXTENSION.matcher(PLAIN_CHARACTER_CLASS.matcher(unescaped).replaceAll("a")).find();
  }
}
