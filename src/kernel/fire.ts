import type { CheckRun } from "./check.js";
import type { Json, JsonObject } from "./json.js";
import type { Scope } from "./path.js";
import type { NamedTrigger, Program } from "./trigger.js";
import type { FireFacts } from "./views.js";

/** A successful call, as the triggers that it set off keep it. */
export interface HeardCall {
  readonly role: string;
  readonly tool: string;
  readonly args: JsonObject;
  readonly result: Json;
}

/** `turn`: it could go on now, but other work comes first. */
export type Wait = "turn" | "delay" | "opening" | "executor";

/** What a spare fire holds until its first use. */
export const NO_TRIGGER: NamedTrigger = {
  id: "",
  when: { type: "time", at: null, after: null, every: null, unless: null },
  whenSource: "",
  program: { actions: [], onlyCall: null, keepsResults: false, source: "" },
  barrier: null,
};

/** One run through a trigger's actions. It is plain data, so a fire that waits can be saved. */
export class Fire {
  row = 0;
  /** The trigger's row. It differs from `row` for a deadline of an `each` trigger. */
  owner = 0;
  program: Program = NO_TRIGGER.program;
  index = 0;
  /** From 1. */
  number = 0;
  /** NaN unless a mark set it off. */
  mark = Number.NaN;
  /** The elapsed time that its delays count from. NaN until `fixCause`, for a mark. */
  cause = Number.NaN;
  /** The elapsed time at which its present stretch of work was scheduled. */
  turn = Number.NaN;
  wait: Wait = "turn";
  /** The present action's delay has been served. */
  delayed = false;
  /** The present instruction has been sent a second time. */
  resent = false;
  /** A state trigger's check, or the present action's `verify`. */
  check: CheckRun | null = null;
  call: HeardCall | null = null;
  anchor: FireFacts | null = null;
  /** Null while nothing would read them. */
  results: Json[] | null = null;
  /** The barrier that waits for it, or 0. */
  hold = 0;
  /** The effect that it waits for. */
  ticket = 0;
}

export function factsOf(fire: Fire): FireFacts {
  const facts: FireFacts = { number: fire.number, results: fire.results ?? [] };
  if (fire.call !== null) {
    facts.args = fire.call.args;
    facts.result = fire.call.result;
  }
  return facts;
}

export function scopeOf(fire: Fire): Scope {
  return { args: fire.call?.args, result: fire.call?.result, fire: factsOf(fire), anchor: fire.anchor ?? undefined };
}
