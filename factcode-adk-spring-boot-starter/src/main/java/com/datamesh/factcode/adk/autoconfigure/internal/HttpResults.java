package com.datamesh.factcode.adk.autoconfigure.internal;

import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.http.HttpEntity;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ResponseStatus;

/**
 * Reads the results and exceptions of a controller. Headers may hold secrets, and the body of a
 * failure may hold the text of an exception, so neither reaches the model.
 */
final class HttpResults {

  private HttpResults() {}

  static @Nullable Object getBody(@Nullable Object value) {
    return switch (value) {
      case ResponseEntity<?> response when response.getStatusCode().isError() ->
          createError(response.getStatusCode().value());
      case HttpEntity<?> entity -> getBody(entity.getBody());
      case ProblemDetail problem -> createError(problem.getStatus());
      case ErrorResponse response -> createError(response.getStatusCode().value());
      case null, default -> value;
    };
  }

  static Optional<Map<String, Object>> mapException(Throwable failure) {
    if (failure instanceof ErrorResponse response) {
      return Optional.of(createError(response.getStatusCode().value()));
    }
    return Optional.ofNullable(
            AnnotatedElementUtils.findMergedAnnotation(failure.getClass(), ResponseStatus.class))
        .map(status -> createError(status.code().value()));
  }

  private static Map<String, Object> createError(int status) {
    return ToolResultMessage.errorValue("HTTP_" + status);
  }
}
