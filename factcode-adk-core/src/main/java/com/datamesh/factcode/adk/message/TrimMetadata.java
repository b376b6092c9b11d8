package com.datamesh.factcode.adk.message;

import org.jspecify.annotations.Nullable;

/** What {@link Context#trimmedTo} has done to a context. Immutable. */
public final class TrimMetadata {
  static final TrimMetadata NONE = new TrimMetadata(0, 0, null);

  private final int droppedMessages;
  private final int shortenedMessages;

  /** Null unless the cut is new, so that no stored reply records it yet. */
  private final Trimming.@Nullable Cut newCut;

  TrimMetadata(int droppedMessages, int shortenedMessages, Trimming.@Nullable Cut newCut) {
    this.droppedMessages = droppedMessages;
    this.shortenedMessages = shortenedMessages;
    this.newCut = newCut;
  }

  /**
   * Returns how many of the oldest messages were left out. The next turn will not need them either.
   */
  public int droppedMessages() {
    return droppedMessages;
  }

  /** Returns how many tool results were replaced with a placeholder. */
  public int shortenedMessages() {
    return shortenedMessages;
  }

  /**
   * Returns {@code reply} with a record of a new cut. The adapter calls this for each reply to
   * {@code request}.
   */
  public AssistantMessage recordOn(AssistantMessage reply, Context request) {
    return newCut == null ? reply : newCut.recordOn(reply, request.messages().size());
  }
}
