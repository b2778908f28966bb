import type { Part } from "./parts.js";

export type FinalState = "completed" | "failed" | "canceled" | "rejected";

export interface A2aReply {
  state: FinalState;
  /** The parts of the task's status message. */
  parts: Part[];
}

export interface SendOptions {
  contextId: string;
  /** Real time for the send and all of its polls. Without it, only `signal` ends the wait. */
  timeoutSeconds?: number;
  /** The longest wait between two polls: 2 by default. The first polls come sooner. */
  pollIntervalSeconds?: number;
  /** An abort rejects with its reason. */
  signal?: AbortSignal;
  /**
   * How an executor is called: the peer may hold its answer, nothing is retried, and an abandoned task is not
   * cancelled. Otherwise the peer is asked to answer at once, and both happen.
   */
  once?: boolean;
}

/** `timeout`: no final state in time. `unreachable`: no connection. `protocol`: an error or junk came back. */
export type A2aFailure = "timeout" | "unreachable" | "protocol";

export class A2aError extends Error {
  override readonly name = "A2aError";
  readonly failure: A2aFailure;
  /** The HTTP status of the answer, if one came. */
  readonly status: number | undefined;

  constructor(message: string, failure: A2aFailure, status?: number) {
    super(message);
    this.failure = failure;
    this.status = status;
  }
}
