import type { Verdict } from "../record/index.js";

/** Where a verdict lies on the timeline. Instants are microseconds, and null where there is none. */
export interface WindowBounds {
  openedAt: number | null;
  /** The first instant that is on time. */
  notBefore: number | null;
  /** The last instant that is on time. Null if the run's end serves. */
  deadline: number | null;
  reactedAt: number | null;
  /** The place of the reacting `call` or `message` among the entries, from 0. */
  reactionIndex: number | null;
}

export interface Grade {
  /** By expectation, then by window. A window's duplicates follow it, and the verifier's findings come last. */
  verdicts: Verdict[];
  /** One for each verdict. */
  windows: WindowBounds[];
  /** From 0 to 1. It is 1 if nothing was expected, and 0 if something was and no verdict counts, or if the run broke. */
  score: number;
  passed: boolean;
}
