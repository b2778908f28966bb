// What `preview` can tell of the windows from a run with no agent.
import { isJsonObject } from "../kernel/index.js";
import type { RecordEntry } from "../record/index.js";
import { formatInstant, quote } from "../time/index.js";
import type { Expectations, Timed } from "./expectations.js";
import { openingsIn } from "./grade.js";
import { firstWhere } from "./matching.js";
import { Observations } from "./observe.js";
import { openWindow, type Window } from "./windows.js";

/** When the agent gets a turn, and what a turn costs. */
export interface Waking {
  /** Whether the clock stands still during a turn. */
  frozen: boolean;
  /** The `think_time` of a turn in microseconds: 0 for none, and infinity if it is measured. */
  thinkMicros: number;
  /** What wakes the agent after its prompt. */
  wake: "event" | "notification" | "never";
  /** Whether it can wake itself, with scheduled checks or the wait tool. */
  selfWakes: boolean;
  /** Further instants at which it is woken, such as by a timed message. */
  otherWakes?: number[];
}

/** A sentence for each expectation that tests no timing, or that no agent can meet. */
export function previewRemarks(entries: RecordEntry[], expectations: Expectations, waking: Waking): string[] {
  const seen = new Observations(entries, expectations);
  if (seen.t0 === null || !waking.frozen) return [];
  const wakes = [seen.t0, ...(waking.otherWakes ?? []), ...wakesIn(entries, waking)].sort((a, b) => a - b);
  const wakesAtOnce = waking.wake === "event" && waking.thinkMicros === 0;
  const remarks: string[] = [];
  for (const expectation of expectations.byId.values()) {
    if (expectation.kind !== "reaction") continue;
    // No action was performed, so there are no results for `only_if` to test.
    const windows = openingsIn(seen, expectation).map((opening) => openWindow(expectation, opening));
    const unreachable = waking.selfWakes ? [] : windows.filter((window) => !hasWake(window, wakes, seen, waking));
    const name = `expectation ${quote(expectation.id)}`;
    if (unreachable[0]) {
      const which =
        windows.length > 1
          ? `${unreachable.length} of its ${windows.length} windows, the first of which`
          : "its window, which";
      remarks.push(
        `${name} cannot be met: nothing wakes the agent inside ${which} opens at ${formatInstant(unreachable[0].at)}` +
          (leastThinking(waking) > 0 ? ", with room left for its think_time" : "") +
          ". Add an event there, or let the agent schedule checks.",
      );
    } else if (wakesAtOnce && acceptsAtOnce(expectation, windows)) {
      remarks.push(
        `${name} cannot be missed by an agent that reacts on waking: the clock is frozen, there is no think_time, ` +
          "and every event wakes the agent.",
      );
    }
  }
  return remarks;
}

function* wakesIn(entries: RecordEntry[], { wake }: Waking): Generator<number> {
  if (wake === "never") return;
  for (const entry of entries) {
    if (entry.type !== "log" || entry.at === null) continue;
    const { detail } = entry.entry;
    if (wake === "event" || (isJsonObject(detail) && detail.notify !== undefined)) yield entry.at;
  }
}

/** A window that the end cuts short is not held against the scenario. */
function hasWake(window: Window, wakes: number[], seen: Observations, waking: Waking): boolean {
  if (window.deadline !== Infinity && window.deadline > seen.now && !seen.end?.exhausted) return true;
  const from = Math.max(window.at, window.notBefore);
  // A turn's calls follow its think time, and a wake may first have to wait for the turn before.
  const wake = wakes[firstWhere(wakes, (at) => at >= from - 2 * waking.thinkMicros)];
  return wake !== undefined && Math.max(wake + leastThinking(waking), from) <= window.deadline;
}

/** Measured thinking may take no time at all. */
function leastThinking({ thinkMicros }: Waking): number {
  return thinkMicros === Infinity ? 0 : thinkMicros;
}

/** With no window to look at, the anchor waits for a call, and only the expectation's form can tell. */
function acceptsAtOnce({ notBefore, by }: Timed, windows: Window[]): boolean {
  if (windows.length === 0) return notBefore === null && by === Infinity;
  return windows.every(({ at, notBefore, deadline }) => notBefore <= at && at <= deadline);
}
