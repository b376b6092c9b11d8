package com.datamesh.factcode.adk.gateway.internal.http;

import static com.datamesh.factcode.adk.TransportFailure.CONTENT_FILTERED;
import static com.datamesh.factcode.adk.TransportFailure.CONTEXT_OVERFLOW;
import static com.datamesh.factcode.adk.TransportFailure.QUOTA_EXCEEDED;
import static com.datamesh.factcode.adk.TransportFailure.RATE_LIMITED;
import static com.datamesh.factcode.adk.TransportFailure.REJECTED;
import static com.datamesh.factcode.adk.TransportFailure.UNAUTHORIZED;
import static com.datamesh.factcode.adk.TransportFailure.UNAVAILABLE;

import com.datamesh.factcode.adk.TransportFailure;
import com.datamesh.factcode.adk.internal.json.JsonReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An error in a provider's response, and what it means.
 *
 * <p>The status decides first, and then the error's code or type. The prose is read last, because
 * many providers have no code for an overflow or a filter. Errors quote the host's own names, so
 * each phrase below has a space in it, which a name cannot have.
 */
public final class ProviderError {

  static final ProviderError NONE = new ProviderError(200);

  private record Meaning(TransportFailure kind, Pattern pattern) {
    Meaning(TransportFailure kind, String... alternatives) {
      this(kind, anyOf(alternatives));
    }
  }

  private static final List<Meaning> CODES =
      List.of(
          new Meaning(
              QUOTA_EXCEEDED,
              "insufficient_(quota|balance|credits?|funds)",
              "billing_\\w+",
              "budget_exceeded",
              "enforced_spend_limit_reached",
              "credit_balance_exhausted",
              "(organization|project)_(spend|usage)_limit_exceeded",
              "exceeded_current_quota_error"),
          new Meaning(
              CONTEXT_OVERFLOW,
              "context_(length|window)_exceeded",
              "exceed_context_size_error",
              "too_many_prompt_tokens",
              "model_max_prompt_tokens_exceeded",
              "request_too_large"),
          new Meaning(
              CONTENT_FILTERED,
              "content_filter(ed)?",
              "\\w*policy_?violation",
              "(bio|cyber)_policy",
              "data_inspection_failed"),
          new Meaning(UNAUTHORIZED, "(authentication|permission)_error", "invalid_api_key"),
          new Meaning(RATE_LIMITED, "rate_limit(_exceeded|_error|ed)?", "too_many_requests"),
          // These name what is wrong with the request, so the prose can add nothing.
          new Meaning(
              REJECTED,
              "invalid_(function_parameters|json_schema|type|value|encrypted_content)",
              "(unknown|unsupported|missing_required)_(parameter|value)",
              "model_not_found",
              "tool_use_failed"));

  private static final Meaning QUOTA_PHRASES =
      new Meaning(
          QUOTA_EXCEEDED,
          "credit balance",
          "insufficient (balance|credits|funds)",
          "budget has been exceeded",
          "(reached|exceeded) (your|its) [\\w ]{0,30}(usage|spend|spending) limit");

  private static final List<Meaning> PHRASES =
      List.of(
          QUOTA_PHRASES,
          new Meaning(
              UNAUTHORIZED, "(incorrect|invalid|a valid) api key", "api key (not valid|expired)"),
          new Meaning(
              CONTENT_FILTERED,
              "content (filter|policy|management policy|exists risk)",
              "(input|prompt|content) (was|is) flagged",
              "litellm\\.ContentPolicyViolationError"),
          new Meaning(
              CONTEXT_OVERFLOW,
              "context (length|window|size|limit)",
              "(prompt|input) (is )?too long",
              "(prompt|input) token count",
              "(prompt|input)( tokens| length)? exceeds?",
              "input length",
              "maximum (prompt|model) length",
              "reduce the length of the messages",
              "model token limit",
              "too many (input )?tokens",
              "max_new_tokens. must be",
              "litellm\\.ContextWindowExceededError"));

  /**
   * After these codes, the conversation must not be sent again, in any form or to any other model.
   */
  private static final Set<String> FINAL_CODES =
      Set.of("misalignment_policy_violation", "data_residency_mismatch");

  private static final Pattern LARGER_THAN_LIMIT =
      anyOf("request too large.{0,300}?limit:? (\\d{1,18}), requested:? (\\d{1,18})");
  private static final Pattern POLICY = anyOf("\\b(flagged|policy|policies|safety|moderation)\\b");
  private static final Pattern BAD_CALL = anyOf("error parsing tool call");
  private static final Pattern REASONING_REFUSED =
      anyOf(
          "encrypted content",
          "item (with id )?.rs_",
          "invalid .?signature.? in .?thinking",
          "invalid .?data.? in .?redacted_thinking",
          "thinking.? blocks .{0,60}cannot be modified");
  private static final Pattern REASONING_MISSING =
      anyOf(
          "reasoning_(content|text).{0,60}(must be passed back|is missing)",
          "missing .?reasoning_content");

  // Only these members are read. Others can repeat the user's text.
  private static final List<String> CODE_MEMBERS = List.of("code", "type", "error_code");
  private static final List<String> PROSE_MEMBERS =
      List.of("choices", "error", "innererror", "metadata", "raw", "detail", "details", "message");

  private final List<String> codes = new ArrayList<>();
  private final StringBuilder prose = new StringBuilder();
  private int status;

  private ProviderError(int status) {
    this.status = status;
  }

  static ProviderError read(int status, String body) {
    ProviderError error = new ProviderError(status);
    try {
      error.collect(JsonReader.read(body));
    } catch (IllegalArgumentException notJson) {
      error.prose.append(status < 300 ? "" : body);
    }
    return error;
  }

  /** Returns true if the provider forbids any further request. */
  boolean isFinal() {
    return codes.stream().anyMatch(FINAL_CODES::contains);
  }

  /** Whether the server could not use the call that its model wrote. */
  public boolean isBadToolCall() {
    return codes.contains("tool_use_failed") || BAD_CALL.matcher(prose).find();
  }

  /** Whether the provider cannot verify reasoning that was sent back to it. */
  public boolean refusesReasoning() {
    return kind() == REJECTED
        && (codes.contains("invalid_encrypted_content") || REASONING_REFUSED.matcher(prose).find());
  }

  /** Whether the provider wants reasoning on a reply that was sent without it. */
  public boolean demandsReasoning() {
    return kind() == REJECTED && REASONING_MISSING.matcher(prose).find();
  }

  TransportFailure kind() {
    if (isFinal()) {
      return REJECTED;
    }
    return switch (status) {
      case 401, 407 -> UNAUTHORIZED;
      case 402 -> QUOTA_EXCEEDED;
      case 413 -> CONTEXT_OVERFLOW;
      case 429 -> kindOfTooManyRequests();
      case 408, 409 -> UNAVAILABLE;
      case 400, 422 -> described().orElse(REJECTED);
      case 403 -> described().filter(kind -> kind != REJECTED).orElse(UNAUTHORIZED);
      case 501, 505 -> REJECTED;
      // Older versions of llama.cpp send their code for an overflow with this status.
      case 500 -> byCode().filter(CONTEXT_OVERFLOW::equals).orElse(UNAVAILABLE);
      default -> {
        if (status < 300) {
          boolean invalid = codes.stream().anyMatch(code -> code.startsWith("invalid_"));
          yield described().orElse(invalid ? REJECTED : UNAVAILABLE);
        }
        yield status >= 500 ? UNAVAILABLE : byCode().orElse(REJECTED);
      }
    };
  }

  /** Waiting helps neither a spent quota, nor one request that is larger than the whole limit. */
  private TransportFailure kindOfTooManyRequests() {
    if (byCode().equals(Optional.of(QUOTA_EXCEEDED))
        || QUOTA_PHRASES.pattern().matcher(prose).find()) {
      return QUOTA_EXCEEDED;
    }
    Matcher tokens = LARGER_THAN_LIMIT.matcher(prose);
    return tokens.find() && Long.parseLong(tokens.group(2)) > Long.parseLong(tokens.group(1))
        ? CONTEXT_OVERFLOW
        : RATE_LIMITED;
  }

  private Optional<TransportFailure> described() {
    return byCode()
        .or(() ->
            codes.contains("server_error")
                ? Optional.empty()
                : first(PHRASES, phrase -> phrase.matcher(prose).find()));
  }

  private Optional<TransportFailure> byCode() {
    // This code means a filter on OpenAI, but any invalid request on OpenRouter.
    if (codes.contains("invalid_prompt") && (prose.isEmpty() || POLICY.matcher(prose).find())) {
      return Optional.of(CONTENT_FILTERED);
    }
    return first(CODES, known -> codes.stream().anyMatch(known.asMatchPredicate()));
  }

  private static Optional<TransportFailure> first(List<Meaning> meanings, Predicate<Pattern> test) {
    return meanings.stream()
        .filter(each -> test.test(each.pattern()))
        .map(Meaning::kind)
        .findFirst();
  }

  private void collect(@Nullable Object json) {
    if (json instanceof Map<?, ?> object) {
      CODE_MEMBERS.forEach(name -> addCode(object.get(name)));
      PROSE_MEMBERS.forEach(name -> collect(object.get(name)));
    } else if (json instanceof List<?> list) {
      list.forEach(this::collect);
    } else if (json instanceof String text) {
      prose.append(text).append('\n');
      collectNested(text);
    }
  }

  /** A gateway may pass on its provider's error as JSON text, or give only a code as the text. */
  private void collectNested(String text) {
    if (!text.startsWith("{")) {
      addCode(text);
      return;
    }
    try {
      collect(JsonReader.read(text));
    } catch (IllegalArgumentException notJson) {
      // It is only prose.
    }
  }

  private void addCode(@Nullable Object value) {
    String code = String.valueOf(value).toLowerCase(Locale.ROOT);
    if (status < 300 && code.matches("[45]\\d\\d")) {
      status = Integer.parseInt(code); // An error within a 200 has its real status as its code.
    } else if (value != null && code.matches("\\w{1,64}")) {
      codes.add(code);
    }
  }

  private static Pattern anyOf(String... alternatives) {
    return Pattern.compile(String.join("|", alternatives), Pattern.CASE_INSENSITIVE);
  }
}
