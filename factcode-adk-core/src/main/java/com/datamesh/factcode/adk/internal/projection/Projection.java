package com.datamesh.factcode.adk.internal.projection;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.datamesh.factcode.adk.message.Block;
import com.datamesh.factcode.adk.message.Message;
import com.datamesh.factcode.adk.message.Model;
import com.datamesh.factcode.adk.message.StopReason;
import com.datamesh.factcode.adk.message.ToolCall;
import com.datamesh.factcode.adk.message.ToolResultMessage;
import com.datamesh.factcode.adk.message.Usage;
import com.datamesh.factcode.adk.message.UserMessage;
import com.google.adk.flows.llmflows.Functions;
import com.google.adk.models.LlmResponse;
import com.google.common.primitives.Ints;
import com.google.genai.types.Content;
import com.google.genai.types.FinishReason;
import com.google.genai.types.FunctionCall;
import com.google.genai.types.FunctionResponse;
import com.google.genai.types.GenerateContentResponseUsageMetadata;
import com.google.genai.types.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What ADK may see of a conversation: text, calls and results. ADK pairs results with calls by id
 * across a whole session, and drops or moves what does not fit. So ids are made unique, and
 * whatever ADK would change is left out.
 */
public final class Projection {

  private static final FinishReason STOP = new FinishReason(FinishReason.Known.STOP);
  private static final FinishReason MAX_TOKENS = new FinishReason(FinishReason.Known.MAX_TOKENS);

  private final Set<String> usedIds = new HashSet<>();

  /** Returns the provider's id, with a suffix if it is blank or taken. */
  public String uniqueId(ToolCall call) {
    String id = call.id();
    while (id.isBlank() || !usedIds.add(id)) {
      id += "~" + usedIds.size();
    }
    return id;
  }

  /** Returns false for a call that ADK would take for one of its own confirmation requests. */
  public static boolean isVisible(ToolCall call) {
    return !call.name().equals(Functions.REQUEST_CONFIRMATION_FUNCTION_CALL_NAME);
  }

  /** Takes the messages of a {@linkplain Context#paired() paired} context. */
  public List<Content> ofHistory(List<Message> paired) {
    List<Content> contents = new ArrayList<>(paired.size());
    for (Iterator<Message> rest = paired.iterator(); rest.hasNext(); ) {
      Message message = rest.next();
      List<Part> parts = new ArrayList<>();
      List<Part> results = new ArrayList<>();
      for (Block block : message.content()) {
        if (block instanceof ToolCall call) {
          ToolResultMessage result = (ToolResultMessage) rest.next();
          if (isVisible(call)) {
            String id = uniqueId(call);
            parts.add(callPart(id, call, call.arguments()));
            results.add(resultPart(id, call, result));
          }
        } else {
          addText(parts, block);
        }
      }
      addIfAny(contents, message instanceof UserMessage ? "user" : "model", parts);
      addIfAny(contents, "user", results);
    }
    return Collections.unmodifiableList(contents);
  }

  /** Returns the text of a reply, and one call for each of the given ids. */
  public static Content ofReply(List<? extends Block> blocks, List<String> adkIds) {
    Iterator<String> ids = adkIds.iterator();
    List<Part> parts = new ArrayList<>();
    for (Block block : blocks) {
      if (block instanceof ToolCall call && ids.hasNext()) {
        parts.add(callPart(ids.next(), call, JsonValues.mutableCopy(call.arguments())));
      } else {
        addText(parts, block);
      }
    }
    return content("model", parts);
  }

  public static LlmResponse response(
      Content content, StopReason stopReason, Usage usage, Model model) {
    return LlmResponse.builder()
        .content(content)
        .finishReason(stopReason == StopReason.LENGTH ? MAX_TOKENS : STOP)
        .modelVersion(model.id())
        .usageMetadata(
            GenerateContentResponseUsageMetadata.builder()
                .promptTokenCount(Ints.saturatedCast(usage.prompt()))
                .cachedContentTokenCount(Ints.saturatedCast(usage.cacheRead()))
                .candidatesTokenCount(Ints.saturatedCast(usage.output()))
                .totalTokenCount(Ints.saturatedCast(usage.total()))
                .build())
        .build();
  }

  /** Returns {@code {"error": code}} as a mutable map, because plugins may change it in place. */
  public static Map<String, Object> errorValue(String code) {
    return new HashMap<>(ToolResultMessage.errorValue(code));
  }

  public static boolean isAnswer(Content content) {
    return !textOf(content).isBlank()
        && content.parts().orElse(List.of()).stream()
            .noneMatch(
                part -> part.functionCall().isPresent() || part.functionResponse().isPresent());
  }

  public static String textOf(Content content) {
    StringBuilder text = new StringBuilder();
    for (Part part : content.parts().orElse(List.of())) {
      if (!part.thought().orElse(false)) {
        part.text().ifPresent(text::append);
      }
    }
    return text.toString();
  }

  private static void addText(List<Part> parts, Block block) {
    if (block instanceof Block.Text text && !text.text().isEmpty()) {
      parts.add(Part.fromText(text.text()));
    }
  }

  private static Part callPart(String id, ToolCall call, Map<String, Object> arguments) {
    return Part.builder()
        .functionCall(FunctionCall.builder().id(id).name(call.name()).args(arguments).build())
        .build();
  }

  private static Part resultPart(String id, ToolCall call, ToolResultMessage result) {
    return Part.builder()
        .functionResponse(
            FunctionResponse.builder()
                .id(id)
                .name(call.name())
                .response(Map.of(result.isError() ? "error" : "result", result.text()))
                .build())
        .build();
  }

  private static void addIfAny(List<Content> contents, String role, List<Part> parts) {
    if (!parts.isEmpty()) {
      contents.add(content(role, parts));
    }
  }

  private static Content content(String role, List<Part> parts) {
    return Content.builder().role(role).parts(List.copyOf(parts)).build();
  }
}
