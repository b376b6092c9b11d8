package com.datamesh.factcode.adk.assistant;

/** The state of a turn. */
public enum TurnStatus {
  /** The turn has not ended. Only a loaded turn can have this status. */
  RUNNING,
  /** The model gave a whole answer. */
  ANSWERED,
  /** The model ran out of output tokens, so its answer is incomplete. */
  TRUNCATED,
  /** The turn ended before calls that needed approval. The next turn has their results. */
  PAUSED,
  /** The turn failed or was cancelled. {@link TurnResult#error()} has the code. */
  FAILED
}
