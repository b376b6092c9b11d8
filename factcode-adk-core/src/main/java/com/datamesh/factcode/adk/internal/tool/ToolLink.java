package com.datamesh.factcode.adk.internal.tool;

import com.datamesh.factcode.adk.internal.concurrent.SharedThreads;
import com.datamesh.factcode.adk.internal.json.SerializedResult;
import com.datamesh.factcode.adk.message.ToolCall;
import java.util.concurrent.Executor;
import java.util.function.Supplier;

/**
 * What an invocation provides to its tools. The default methods are for a call outside any
 * invocation.
 */
public interface ToolLink {
  ToolLink NONE = new ToolLink() {};

  /** For a signal that a host has implemented, behind which there may be an application. */
  ToolLink UNKNOWN =
      new ToolLink() {
        @Override
        public ToolEnvironment getEnvironment() {
          throw new IllegalStateException(
              "The signal is not the invocation's own, so the application's mapper and validator are unknown. Pass the signal on unchanged, or create the toolbox with ToolboxFactory.");
        }
      };

  default ToolEnvironment getEnvironment() {
    return ToolEnvironment.DEFAULT;
  }

  /**
   * Returns whether a result is within the size limit and fits in the next request. If it does, the
   * other results of its batch cannot use its bytes. After the invocation's end, only the size
   * limit counts.
   */
  default boolean tryReserveBytes(ToolCall call, SerializedResult result) {
    return true;
  }

  /** Tells the listeners and the log why a call gets an error with this code. */
  default void reportFailure(ToolCall call, String code, Throwable cause) {}

  /**
   * Reports that a remote tool waits for its connection. If the invocation ends during that wait,
   * the call gets {@code NOT_RUN}. Only the first wait of a call counts.
   */
  default void beginConnectionWait(ToolCall call) {}

  /** Ends that wait. Returns false if the invocation has failed, so the call must not be sent. */
  default boolean endConnectionWait(ToolCall call) {
    return true;
  }

  /** Runs host code on this thread, which is interrupted if the invocation ends meanwhile. */
  default <T> T callInterruptibly(Supplier<T> code) {
    return code.get();
  }

  /** Returns the invocation's executor, whose tasks run in the invocation's context. */
  default Executor executor() {
    return SharedThreads.INSTANCE;
  }

  /**
   * As {@link #executor}, for a task that a tool waits for. The host's executor could queue that
   * task behind the tool, so the library's own threads run it.
   */
  default Executor sideThreads() {
    return SharedThreads.INSTANCE;
  }
}
