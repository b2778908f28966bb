import { messageOf } from "../time/index.js";
import type { FaultReason, Part } from "./types.js";

/** A user who does not answer ends the conversation without breaking it. */
export type SilenceReason = "user_timeout" | "user_not_completed";

/** Ends a conversation with a named reason. An agent, a user or a hook may throw one. */
export class AgentFault extends Error {
  override readonly name: string = "AgentFault";
  readonly reason: FaultReason | SilenceReason;
  /** What a peer said as it failed. */
  readonly parts: Part[];

  constructor(reason: FaultReason | SilenceReason, message: string, options: ErrorOptions & { parts?: Part[] } = {}) {
    super(message, options);
    this.reason = reason;
    this.parts = options.parts ?? [];
  }
}

/** Blames `culprit` for an error, unless the error already names its reason. */
export function asFault(error: unknown, reason: FaultReason, culprit: string): AgentFault {
  if (error instanceof AgentFault) return error;
  return new AgentFault(reason, `${culprit} failed: ${messageOf(error)}`, { cause: error });
}
