package com.datamesh.factcode.adk.runner.tool;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.datamesh.factcode.adk.internal.schema.ArgumentReader;
import com.datamesh.factcode.adk.internal.tool.ToolEnvironment;
import com.datamesh.factcode.adk.internal.tool.ToolLink;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolDefinition;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One tool of a toolbox, and the steps of a call: check the arguments, run the code, wait for its
 * value, and write the value. Thread-safe.
 *
 * <p>A tool from a static factory method, such as {@code Toolbox.of}, is created without the
 * application. In an invocation of the starter it is created again, with the application's {@link
 * ToolEnvironment}. The call fails if that is not possible.
 */
public final class RegisteredTool {
  private static final Logger log = LoggerFactory.getLogger(RegisteredTool.class);

  private record Binding(Tool tool, ToolEnvironment environment) {}

  private final ToolDefinition definition;
  private final Binding initial;

  /** Null unless the tool follows the application of the invocation that calls it. */
  private final @Nullable Function<ToolEnvironment, Tool> factory;

  private volatile Binding latest;

  private RegisteredTool(
      String name, Binding initial, @Nullable Function<ToolEnvironment, Tool> factory) {
    checkArgument(!name.isBlank(), "definition.name must not be blank.");
    ToolDefinition own = initial.tool().definition();
    this.definition = ToolDefinition.of(name, own.description(), own.parameters());
    this.initial = initial;
    this.factory = factory;
    this.latest = initial;
  }

  /**
   * Creates a tool that always uses {@code environment}.
   *
   * @param label names the tool in the {@link IllegalArgumentException} if it cannot be offered
   */
  public static RegisteredTool create(
      String label, Function<ToolEnvironment, Tool> factory, ToolEnvironment environment) {
    try {
      Tool tool = factory.apply(environment);
      return new RegisteredTool(tool.definition().name(), new Binding(tool, environment), null);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The tool " + label + " cannot be offered. " + e.getMessage(), e);
    }
  }

  /**
   * As {@link #create}, but an invocation's own environment takes the place of {@code fallback}.
   */
  public static RegisteredTool createRebindable(
      String label, Function<ToolEnvironment, Tool> factory, ToolEnvironment fallback) {
    RegisteredTool tool = create(label, factory, fallback);
    return new RegisteredTool(tool.definition.name(), tool.initial, factory);
  }

  public ToolDefinition definition() {
    return definition;
  }

  public RegisteredTool withName(String name) {
    return new RegisteredTool(name, initial, factory);
  }

  /** Returns the error that the call would get before its tool starts. It runs nothing. */
  public Optional<Map<String, Object>> findRefusal(ToolCall call, ToolLink link) {
    ToolEnvironment environment = initial.environment();
    try {
      Binding binding = getBinding(link);
      environment = binding.environment();
      prepareCall(binding, call).checkAccess();
      return Optional.empty();
    } catch (Throwable failure) {
      // A failure that has no error value is repeated when the call runs, and is reported then.
      return mapFailure(failure, call, environment, link);
    }
  }

  /** Runs the tool on the calling thread. Cancelling the stage cancels what the tool returned. */
  public CompletionStage<Map<String, Object>> execute(ToolCall call, ToolLink link) {
    Binding binding;
    try {
      binding = getBinding(link);
    } catch (ToolException e) {
      return completedFuture(e.report(call, link));
    }
    CompletableFuture<?> value = start(binding, call, link);
    BiFunction<@Nullable Object, @Nullable Throwable, Map<String, Object>> toResult =
        (returned, failure) ->
            failure == null
                ? ToolResults.of(
                    call,
                    binding.environment().getBody(returned),
                    binding.tool()::writeResult,
                    link)
                : mapFailure(failure, call, binding.environment(), link)
                    .orElseThrow(() -> new CompletionException(unwrap(failure)));
    // A mapper runs the value's getters, which may block. The thread that completes a future may be
    // one that the whole JVM shares.
    CompletableFuture<Map<String, Object>> result =
        value.isDone()
            ? value.handle(toResult)
            : value.handleAsync(
                (returned, failure) ->
                    link.callInterruptibly(() -> toResult.apply(returned, failure)),
                link.executor());
    AsyncResults.whenCancelled(result, () -> value.cancel(true));
    return result;
  }

  private CompletableFuture<?> start(Binding binding, ToolCall call, ToolLink link) {
    try {
      return AsyncResults.of(prepareCall(binding, call).run(new CallScope(call, link)));
    } catch (Throwable failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  private Binding getBinding(ToolLink link) throws ToolException {
    if (factory == null) {
      return initial;
    }
    try {
      ToolEnvironment environment = link.getEnvironment();
      if (environment.equals(ToolEnvironment.DEFAULT)) {
        return initial;
      }
      Binding binding = latest;
      if (!binding.environment().equals(environment)) {
        binding = new Binding(factory.apply(environment), environment);
        latest = binding;
      }
      return binding;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw createSetupFailure(e);
    }
  }

  private Tool.PreparedCall prepareCall(Binding binding, ToolCall call) throws ToolException {
    try {
      return binding.tool().prepareCall(call.arguments());
    } catch (ToolException invalid) {
      if (isValid(call, definition) && !isValid(call, binding.tool().definition())) {
        throw createSetupFailure(
            new IllegalStateException(
                "The application's mapper reads other JSON than the offered schema describes. Create the toolbox with ToolboxFactory."));
      }
      throw invalid;
    }
  }

  private static boolean isValid(ToolCall call, ToolDefinition tool) {
    return ArgumentReader.read(tool.parameters(), call.arguments(), ArgumentReader.Mode.BIND)
        .isValid();
  }

  /** The cause's message is the library's own, so the log may show it. */
  private ToolException createSetupFailure(RuntimeException cause) {
    log.error("The tool {} cannot run. {}", definition.name(), cause.getMessage());
    return new ToolException(ToolResultMessage.TOOL_FAILED, null, cause);
  }

  /** Returns nothing if the model may not be told of the failure. */
  private static Optional<Map<String, Object>> mapFailure(
      Throwable failure, ToolCall call, ToolEnvironment environment, ToolLink link) {
    Optional<Map<String, Object>> error =
        failure instanceof ToolException known
            ? Optional.of(known.report(call, link))
            : environment.mapException(unwrap(failure));
    return error.map(value -> ToolResults.ofError(call, value, link));
  }

  private static Throwable unwrap(Throwable failure) {
    return failure instanceof CompletionException
        ? requireNonNullElse(failure.getCause(), failure)
        : failure;
  }
}
