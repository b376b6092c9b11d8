package com.datamesh.factcode.adk.autoconfigure;

import static java.util.Objects.requireNonNull;

import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Tells the model about one type of exception that a toolbox's tools throw. Declare it as a bean.
 *
 * <p>As with {@code @ExceptionHandler}, the bean for the nearest superclass applies. If there is
 * none, the exception's causes are tried. Any other exception gives {@code TOOL_FAILED}.
 */
public final class ToolError {
  private final Class<? extends Throwable> type;
  private final Function<Throwable, Map<String, Object>> toValue;

  private ToolError(
      Class<? extends Throwable> type, Function<Throwable, Map<String, Object>> toValue) {
    this.type = requireNonNull(type, "type");
    this.toValue = toValue;
  }

  /**
   * Creates a mapping.
   *
   * @param code a stable code, such as {@code REFUND_TOO_LARGE}
   * @param hint says what the model can do about it. The hint is sent to the gateway and is stored
   *     with the conversation, so it must hold no secret. Null means no hint.
   */
  public static <E extends Throwable> ToolError of(
      Class<E> type, String code, Function<? super E, @Nullable String> hint) {
    Assert.hasText(code, "code must not be blank");
    requireNonNull(hint, "hint");
    return new ToolError(
        type,
        failure -> {
          String text = hint.apply(type.cast(failure));
          return text == null
              ? ToolResultMessage.errorValue(code)
              : ToolResultMessage.errorValue(code, text);
        });
  }

  /** Returns the value from the mapping that is nearest to the exception's own class. */
  static Optional<Map<String, Object>> valueFor(Throwable failure, List<ToolError> mappings) {
    for (Class<?> type = failure.getClass(); type != null; type = type.getSuperclass()) {
      for (ToolError mapping : mappings) {
        if (mapping.type == type) {
          return Optional.of(mapping.toValue.apply(failure));
        }
      }
    }
    return Optional.empty();
  }
}
