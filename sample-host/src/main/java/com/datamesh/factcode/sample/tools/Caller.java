package com.datamesh.factcode.sample.tools;

import static java.util.Objects.requireNonNull;

import java.util.function.Supplier;
import org.springframework.security.core.Authentication;

/**
 * For whom a tool runs.
 *
 * @param retryScope stays the same until the user gets an answer in which nothing failed. A write
 *     that repeats within it is a retry, and must not act again.
 */
public record Caller(Authentication user, String conversationId, String retryScope) {
  private static final ThreadLocal<Caller> CURRENT = new ThreadLocal<>();

  /** Returns the caller of the tool that this thread runs. */
  static Caller current() {
    return requireNonNull(CURRENT.get(), "No tool is running");
  }

  <T> T runAsCurrent(Supplier<T> tool) {
    CURRENT.set(this);
    try {
      return tool.get();
    } finally {
      CURRENT.remove();
    }
  }
}
