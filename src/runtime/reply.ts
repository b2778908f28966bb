import type { JsonObject } from "../kernel/index.js";
import { messageOf } from "../time/index.js";
import type { CallFailure } from "./types.js";

/** What a tool or an executor came to. `value` is as it gave it, and may not be JSON yet. */
export interface Outcome {
  readonly isError: boolean;
  readonly value: unknown;
  readonly failure?: CallFailure;
  readonly native?: JsonObject;
}

/** An outcome that can stand in for a tool's return value, and be told apart from one. */
class Failure implements Outcome {
  readonly isError = true;
  readonly value: string;
  readonly failure?: CallFailure;

  constructor(reason: string, failure?: CallFailure) {
    this.value = reason;
    if (failure !== undefined) this.failure = failure;
  }
}

export interface RelayedReplyFields {
  isError: boolean;
  /** What triggers read. */
  text: string;
  /** The answer as the server sent it, for callers that speak its protocol. */
  native?: JsonObject;
  /** The server did not answer at all. */
  lost?: boolean;
}

/** What a tool returns when it only passes on another server's answer. */
export class RelayedReply implements Outcome {
  readonly isError: boolean;
  readonly value: string;
  readonly failure?: CallFailure;
  readonly native?: JsonObject;

  constructor({ isError, text, native, lost }: RelayedReplyFields) {
    this.isError = isError || lost === true;
    this.value = text;
    if (lost) this.failure = "lost";
    if (native !== undefined) this.native = native;
  }
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof (value as PromiseLike<unknown>).then === "function";
}

/** Whether a tool returned just its value: no promise, error or relayed reply. */
export function isValue(value: unknown): boolean {
  return typeof value !== "object" || !(isThenable(value) || isOutcome(value));
}

function isOutcome(value: unknown): value is Outcome {
  return value instanceof RelayedReply || value instanceof Failure;
}

export function returned(value: unknown): Outcome {
  return isOutcome(value) ? value : { isError: false, value };
}

export function thrown(error: unknown): Outcome {
  return new Failure(messageOf(error));
}

export function unanswered(failure: CallFailure, reason: string): Outcome {
  return new Failure(reason, failure);
}
