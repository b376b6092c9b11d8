package com.datamesh.factcode.adk.internal.projection;

import com.datamesh.factcode.adk.internal.json.JsonValues;
import com.google.adk.JsonBaseModel;
import com.google.genai.types.Content;
import com.google.genai.types.FunctionResponse;
import com.google.genai.types.Part;
import java.util.List;

/** Compares and inspects what goes into ADK's {@link Content}. */
public final class Contents {

  private Contents() {}

  /** Compares as JSON: a session service may change number types and drop null members. */
  @SuppressWarnings("ReferenceEquality") // In memory, ADK hands back the very objects.
  public static boolean sameMeaning(Content expected, Content actual) {
    if (expected == actual || expected.equals(actual)) {
      return true;
    }
    try {
      return JsonValues.sameMeaning(
          JsonBaseModel.getMapper().convertValue(expected, Object.class),
          JsonBaseModel.getMapper().convertValue(actual, Object.class));
    } catch (IllegalArgumentException notJson) {
      return false;
    }
  }

  public static boolean hasMedia(Content content) {
    for (Part part : content.parts().orElse(List.of())) {
      if (part.inlineData().isPresent()
          || part.fileData().isPresent()
          || !part.functionResponse()
              .flatMap(FunctionResponse::parts)
              .orElse(List.of())
              .isEmpty()) {
        return true;
      }
    }
    return false;
  }
}
