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

export function returned(value: unknown): Outcome {
  return value instanceof RelayedReply ? value : { isError: false, value };
}

export function thrown(error: unknown): Outcome {
  return { isError: true, value: messageOf(error) };
}

export function unanswered(failure: CallFailure, reason: string): Outcome {
  return { isError: true, value: reason, failure };
}
