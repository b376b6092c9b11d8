package com.datamesh.factcode.adk.assistant;

import com.datamesh.factcode.adk.InvocationListener;
import com.datamesh.factcode.adk.Limits;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.runner.ToolExecutor;
import com.datamesh.factcode.adk.runner.Toolbox;
import com.google.adk.plugins.Plugin;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values of a {@link FactCodeAssistant.Builder}. */
record AssistantSettings(
    String name,
    Model model,
    String systemPrompt,
    Toolbox tools,
    Function<Toolbox, ToolExecutor> executorFactory,
    @Nullable Predicate<ToolCall> requiresApproval,
    Limits limits,
    List<Plugin> plugins,
    List<InvocationListener> listeners) {}
