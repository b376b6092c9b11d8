package com.datamesh.factcode.adk.internal.validation;

import com.datamesh.factcode.adk.ErrorCode;
import com.datamesh.factcode.adk.FactCodeException;
import com.datamesh.factcode.adk.internal.diagnostics.Errors;
import com.datamesh.factcode.adk.internal.projection.Contents;
import com.datamesh.factcode.adk.internal.tool.PrivateFields;
import com.google.adk.models.LlmRequest;
import com.google.adk.tools.BaseTool;
import com.google.adk.tools.FunctionTool;
import com.google.genai.types.Content;
import com.google.genai.types.FunctionCall;
import com.google.genai.types.FunctionDeclaration;
import com.google.genai.types.FunctionResponse;
import com.google.genai.types.GenerateContentConfig;
import com.google.genai.types.Part;
import com.google.genai.types.Tool;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Makes sure that ADK's request asks for this invocation's next reply and for nothing else. */
public final class RequestValidator {

  private RequestValidator() {}

  /**
   * Checks a request, and returns the tool results that it ends with.
   *
   * @param history the contents that ADK has been given so far. If they end with calls, the request
   *     must add exactly the results of those calls.
   */
  public static List<FunctionResponse> check(
      LlmRequest request, boolean stream, List<Content> history, Set<String> toolNames) {
    if (stream) {
      throw new FactCodeException(
          ErrorCode.UNSUPPORTED_STREAMING, "streaming is not supported. Use StreamingMode.NONE.");
    }
    request.config().ifPresent(RequestValidator::checkOutput);
    checkTools(request, toolNames);
    List<FunctionCall> calls = callsIn(history.getLast());
    checkHistory(request.contents(), history, !calls.isEmpty());
    return calls.isEmpty()
        ? List.of()
        : checkResults(request.contents().get(history.size()), calls);
  }

  private static void checkOutput(GenerateContentConfig config) {
    if (config.responseSchema().isPresent()
        || config.responseJsonSchema().isPresent()
        || !config.responseMimeType().orElse("text/plain").equals("text/plain")) {
      throw new FactCodeException(
          ErrorCode.UNSUPPORTED_OUTPUT_SCHEMA,
          "structured output is not supported. Remove the agent's output schema and MIME type.");
    }
    for (String modality : config.responseModalities().orElse(List.of())) {
      if (!modality.equalsIgnoreCase("text")) {
        throw new FactCodeException(
            ErrorCode.UNSUPPORTED_MEDIA, "the agent asks for output that is not text.");
      }
    }
  }

  private static void checkTools(LlmRequest request, Set<String> names) {
    if (!request.tools().keySet().equals(names)) {
      throw Errors.toolMismatch(
          "the agent has the tools " + request.tools().keySet() + " and the context " + names);
    }
    for (BaseTool tool : request.tools().values()) {
      if (tool.longRunning()) {
        throw Errors.toolMismatch(tool.name() + " is long-running");
      }
      if (tool instanceof FunctionTool function && PrivateFields.requiresConfirmation(function)) {
        throw Errors.toolMismatch(
            tool.name()
                + " requires ADK's confirmation, which cannot resume here. Use pauseBefore");
      }
    }
    // Built-in tools appear only in the request's config.
    for (Tool tool : request.config().flatMap(GenerateContentConfig::tools).orElse(List.of())) {
      List<FunctionDeclaration> functions = tool.functionDeclarations().orElse(List.of());
      if (!tool.equals(Tool.builder().functionDeclarations(functions).build())) {
        throw Errors.toolMismatch("the agent has a built-in tool");
      }
      for (FunctionDeclaration function : functions) {
        if (!names.contains(function.name().orElse(""))) {
          throw Errors.toolMismatch("the agent declares a function that the context lacks");
        }
      }
    }
  }

  private static void checkHistory(
      List<Content> request, List<Content> history, boolean awaitsResults) {
    int same = 0;
    while (same < Math.min(history.size(), request.size())
        && Contents.sameMeaning(history.get(same), request.get(same))) {
      same++;
    }
    for (Content content : request.subList(same, request.size())) {
      if (Contents.hasMedia(content)) {
        throw new FactCodeException(ErrorCode.UNSUPPORTED_MEDIA, "ADK's request holds media.");
      }
    }
    int size = history.size() + (awaitsResults ? 1 : 0);
    if (same < history.size() || request.size() > size) {
      throw Errors.historyMismatch(same < history.size() ? same : size);
    }
    if (request.size() < size) {
      throw resultMismatch("the request has no results");
    }
  }

  private static List<FunctionResponse> checkResults(Content content, List<FunctionCall> calls) {
    List<Part> parts = parts(content);
    if (parts.size() != calls.size()) {
      throw resultMismatch("there are " + parts.size() + " results for " + calls.size() + " calls");
    }
    List<FunctionResponse> results = new ArrayList<>(parts.size());
    for (int i = 0; i < parts.size(); i++) {
      FunctionResponse result = parts.get(i).functionResponse().orElse(null);
      FunctionCall call = calls.get(i);
      if (result == null || !result.id().equals(call.id()) || !result.name().equals(call.name())) {
        throw resultMismatch("result " + i + " has another id or name than call " + i);
      }
      results.add(result);
    }
    return results;
  }

  private static List<FunctionCall> callsIn(Content content) {
    List<FunctionCall> calls = new ArrayList<>();
    for (Part part : parts(content)) {
      part.functionCall().ifPresent(calls::add);
    }
    return calls;
  }

  private static List<Part> parts(Content content) {
    return content.parts().orElse(List.of());
  }

  private static FactCodeException resultMismatch(String problem) {
    return new FactCodeException(
        ErrorCode.TOOL_RESULT_MISMATCH, problem + ". Answer every call, in call order.");
  }
}
