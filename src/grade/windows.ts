import { type FireFacts, type Json, type JsonObject, matches, spanEnd } from "../kernel/index.js";
import { resolveMoment } from "../time/index.js";
import type { Timed } from "./expectations.js";

/** A place in the record. The position orders what shares an instant. */
interface Place {
  position: number;
  at: number;
}

/** One of the agent's successful calls, or one of its replies. */
export interface Reaction extends Place {
  args: JsonObject;
  result: Json;
}

/** What opens a window: a fire, the reaction to another expectation, or t0. */
export interface Opening extends Place {
  anchor: FireFacts | undefined;
}

export interface Window extends Opening {
  /** Minus infinity if nothing is too early. */
  notBefore: number;
  /** Infinity if the run's end serves. */
  deadline: number;
  reaction: Reaction | null;
  duplicates: Reaction[];
}

export function openWindow({ notBefore, within, by }: Timed, { position, at, anchor }: Opening): Window {
  return {
    position,
    at,
    anchor,
    notBefore: notBefore ? resolveMoment(notBefore, at) : -Infinity,
    deadline: within === null ? by : spanEnd(within, at),
    reaction: null,
    duplicates: [],
  };
}

export function openWindows(expectation: Timed, openings: Opening[]): Window[] {
  const windows: Window[] = [];
  for (const opening of openings) {
    if (matches(expectation.onlyIf, opening)) windows.push(openWindow(expectation, opening));
  }
  return windows;
}

/** Each reaction opens a window of the expectations that follow, and passes on the results of the fire behind it. */
export function openingsAfter(windows: Window[]): Opening[] {
  const answered = windows.filter((window): window is Window & { reaction: Reaction } => window.reaction !== null);
  answered.sort((a, b) => a.reaction.position - b.reaction.position);
  return answered.map(({ anchor, reaction: { position, at, args, result } }, index) => ({
    position,
    at,
    anchor: { number: anchor?.number ?? index + 1, results: anchor?.results ?? [], args, result },
  }));
}
