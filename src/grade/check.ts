// What can be refused before a run, once the world is known.
import type { When } from "../kernel/index.js";
import { formatDuration, formatInstant, MAX_INSTANT, quote, resolveMoment } from "../time/index.js";
import { type Expectations, refusal, type Timed } from "./expectations.js";
import { inChainOrder, parentOf } from "./order.js";
import { openWindow } from "./windows.js";

/** What is left out is not checked. */
export interface KnownWorld {
  triggers: Iterable<{ readonly id: string | null; readonly when?: When }>;
  tools?: Iterable<string> | null;
  t0?: number | null;
  end?: number | null;
}

const MAX_NAMES_SHOWN = 12;

/** Refuses an expectation that names an unknown trigger, expectation or tool, is part of a cycle, or has an empty window. */
export function checkExpectations(expectations: Expectations, world: KnownWorld): void {
  const triggers = new Map<string, When | undefined>();
  for (const { id, when } of world.triggers) if (id !== null) triggers.set(id, when);
  if (world.tools) checkTools(expectations, new Set(world.tools));

  const t0 = world.t0 ?? null;
  const earliestOpenings = new Map<Timed, number | null>();
  for (const expectation of inChainOrder(expectations, triggers)) {
    const { id, after } = expectation;
    const parent = parentOf(expectation, expectations, triggers);
    if (after !== null && parent === null && !triggers.has(after)) {
      throw refusal(
        id,
        `after names ${quote(after)}, which is no trigger and no other expectation; ${among("triggers", triggers.keys())}`,
      );
    }
    const when = after === null ? undefined : triggers.get(after);
    const earliest = parent ? (earliestOpenings.get(parent) ?? null) : earliestFire(when, t0);
    earliestOpenings.set(expectation, earliest);
    const fault = emptiness(expectation, earliest, after === null || firesOnce(when), world.end ?? Infinity);
    if (fault) throw refusal(id, `its window is empty: ${fault}`);
  }
}

function checkTools({ byId }: Expectations, known: Set<string>): void {
  for (const expectation of byId.values()) {
    const named = expectation.kind === "holds" ? expectation.check.steps : [expectation.watch];
    const unknown = named.find(({ tool }) => tool !== null && !known.has(tool))?.tool;
    if (unknown) throw refusal(expectation.id, `unknown tool ${quote(unknown)}; ${among("tools", known)}`);
  }
}

function among(plural: string, names: Iterable<string>): string {
  const all = [...names];
  if (all.length === 0) return `there are no ${plural}`;
  const shown = all.slice(0, MAX_NAMES_SHOWN).map(quote).join(", ");
  return `the ${plural} are ${shown}${all.length > MAX_NAMES_SHOWN ? " and more" : ""}`;
}

function earliestFire(when: When | undefined, t0: number | null): number | null {
  return t0 !== null && when?.type === "time" && when.at ? Math.max(resolveMoment(when.at, t0), t0) : t0;
}

function firesOnce(when: When | undefined): boolean {
  return when?.type === "time" && when.at !== null && when.every === null && when.after === null;
}

/** Why no window of the expectation can hold an instant, wherever it opens. Null if one may. */
function emptiness(expectation: Timed, earliest: number | null, opensOnce: boolean, end: number): string | null {
  const { kind, after, notBefore, within, by } = expectation;
  const isEmpty = (start: number, deadline: number): boolean =>
    kind === "never" ? start >= deadline : start > deadline;
  const note = kind === "never" ? ", and a never window excludes its end" : "";

  if (within && !within.hours && notBefore?.relative !== false) {
    const start = notBefore?.micros ?? 0;
    if (isEmpty(start, within.micros)) {
      return `it starts ${formatDuration(start)} after its opening and ends ${formatDuration(within.micros)} after it${note}`;
    }
  }
  // A later opening moves `within`, and so may leave room. It cannot move `by`.
  if (within && (!opensOnce || earliest === null)) return null;
  const at = earliest ?? -Infinity;
  const window = openWindow(expectation, { position: 0, at, anchor: undefined });
  const start = Math.min(Math.max(at, window.notBefore), MAX_INSTANT);
  if (isEmpty(start, window.deadline)) {
    return `it starts no sooner than ${formatInstant(start)} and ends at ${formatInstant(window.deadline)}${note}`;
  }
  if (after === null && !within && by === Infinity && start > end) {
    return `it starts at ${formatInstant(start)} and the run ends at ${formatInstant(end)}`;
  }
  return null;
}
