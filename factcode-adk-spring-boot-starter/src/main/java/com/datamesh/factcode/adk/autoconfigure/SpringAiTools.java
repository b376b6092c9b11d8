package com.datamesh.factcode.adk.autoconfigure;

import com.datamesh.factcode.adk.autoconfigure.internal.SpringAiCallbacks;
import com.datamesh.factcode.adk.runner.Toolbox;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.tool.ToolCallback;

/**
 * Makes a {@link Toolbox} from Spring AI's tools. The host must have Spring AI 2. For the
 * {@code @Tool} methods of a bean, {@link ToolboxFactory} is shorter.
 */
public final class SpringAiTools {

  private SpringAiTools() {}

  /**
   * Creates a toolbox.
   *
   * @param callbacks those of {@code ToolCallbacks.from(bean)} or of a {@code ToolCallbackProvider}
   * @throws IllegalArgumentException if a tool cannot be supported. The message gives the reason.
   */
  public static Toolbox toolbox(ToolCallback... callbacks) {
    return toolbox(List.of(callbacks), Map.of());
  }

  /**
   * Creates a toolbox whose tools get these values in their {@link ToolContext}. The model never
   * sees the values. As in Spring AI, an MCP server gets them as the call's metadata.
   */
  public static Toolbox toolbox(
      List<? extends ToolCallback> callbacks, Map<String, ?> toolContext) {
    Map<String, Object> values = Map.copyOf(toolContext);
    return new Toolbox(callbacks.stream().map(each -> SpringAiCallbacks.register(each, values)));
  }

  /** As {@link #toolbox(List, Map)}, with schemas from the application's mapper. */
  public static Toolbox toolbox(
      ToolboxFactory toolboxes,
      List<? extends ToolCallback> callbacks,
      Map<String, ?> toolContext) {
    Map<String, Object> values = Map.copyOf(toolContext);
    return new Toolbox(
        callbacks.stream()
            .map(each -> SpringAiCallbacks.register(each, values, toolboxes.getEnvironment())));
  }
}
