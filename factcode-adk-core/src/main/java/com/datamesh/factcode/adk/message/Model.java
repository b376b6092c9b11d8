package com.datamesh.factcode.adk.message;

/**
 * The model that an invocation is pinned to. Both values mean something only to the transport.
 *
 * @param provider who serves the model, such as {@code openai}
 * @param id the provider's name for the model
 */
public record Model(String provider, String id) {

  public Model {
    if (provider.isBlank() || id.isBlank()) {
      throw new IllegalArgumentException("A model's provider and id must not be blank");
    }
  }
}
