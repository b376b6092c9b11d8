package com.datamesh.factcode.sample.api;

import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.assistant.ConversationException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.transaction.TransactionException;
import org.springframework.web.ErrorResponseException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.context.request.WebRequest;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Turns failures into RFC 9457 problems, each with a stable {@code code}. */
@RestControllerAdvice
class Problems extends ResponseEntityExceptionHandler {

  static ErrorResponseException of(String code, @Nullable String detail) {
    var problem = new ErrorResponseException(HttpStatusCode.valueOf(status(code)));
    problem.setDetail(detail);
    problem.getBody().setProperty("code", code);
    return problem;
  }

  /** The problem also says what the invocation's tools did. */
  static void throwIfFailed(InvocationStatus status, List<Views.Call> calls) {
    if (status.code() == null) {
      return;
    }
    ErrorResponseException problem = of(status.code(), status.detail());
    problem.getBody().setProperty("transportFailure", status.transportFailure());
    problem.getBody().setProperty("toolCalls", calls);
    problem.getBody().setProperty("usage", status.usage());
    if (status.withheldMessages() != null) {
      problem.getBody().setProperty("withheldMessages", status.withheldMessages());
    }
    throw problem;
  }

  @ExceptionHandler
  ProblemDetail mapRefusal(ConversationException refusal) {
    if (refusal.code() == ConversationException.Code.STORE_FAILED) {
      logger.warn(refusal.getMessage());
    }
    return of(refusal.code().name(), refusal.getMessage()).getBody();
  }

  /** The factory has refused the context of a single question. */
  @ExceptionHandler
  ProblemDetail mapRefusal(FactCodeException refusal) {
    return of(refusal.code().name(), refusal.getMessage()).getBody();
  }

  @ExceptionHandler({DataAccessException.class, TransactionException.class})
  ProblemDetail storeFailed(RuntimeException failure) {
    // The exception's message is not logged, because it may quote what users wrote.
    logger.warn("The database failed: " + failure.getClass().getName());
    return of("STORE_FAILED", "The database did not answer.").getBody();
  }

  /** Spring's own problems, such as a wrong content type, get their status's name as their code. */
  @Override
  protected ResponseEntity<Object> createResponseEntity(
      @Nullable Object body, HttpHeaders headers, HttpStatusCode status, WebRequest request) {
    if (body instanceof ProblemDetail problem && problem.getProperties() == null) {
      problem.setProperty("code", HttpStatus.valueOf(status.value()).name());
    }
    return super.createResponseEntity(body, headers, status, request);
  }

  private static int status(String code) {
    return switch (code) {
      case "MISSING_TEXT", "MALFORMED_BODY", "INVALID_ID", "INVALID_KEY" -> 400;
      case "NOT_FOUND" -> 404;
      case "CONVERSATION_BUSY", "NOT_PENDING", "USER_CHANGED", "CANCELLED", "INTERRUPTED" -> 409;
      case "BODY_TOO_LARGE", "CONTEXT_TOO_LARGE" -> 413;
      case "MODEL_CALL_LIMIT", "TOOL_CALL_LIMIT", "TOKEN_LIMIT" -> 422;
      case "REQUEST_TOO_LARGE", "TOOL_RESULT_TOO_LARGE", "KEY_REUSED", "INVALID_INPUT" -> 422;
      case "TRANSPORT_FAILED", "INVALID_RESPONSE", "EMPTY_RESPONSE", "OUTPUT_TRUNCATED" -> 502;
      case "UNKNOWN_TOOL", "RESPONSE_TOO_LARGE", "UNSUPPORTED_MEDIA" -> 502;
      case "STORE_FAILED" -> 503;
      case "DEADLINE_EXCEEDED" -> 504;
      default -> 500;
    };
  }
}
