import type { RecordEntry } from "../record/index.js";
import type { Expectations, Timed } from "./expectations.js";
import { getOrAdd, newList } from "./maps.js";
import { findOffences, match } from "./matching.js";
import { Observations } from "./observe.js";
import { inChainOrder, parentOf } from "./order.js";
import { readingFor } from "./readings.js";
import { Sheet } from "./sheet.js";
import type { Grade } from "./types.js";
import { type Opening, openingsAfter, openWindows, type Window } from "./windows.js";

/** Grades a record, whole or cut short, in one pass. Verdicts that the record already holds play no part. */
export function grade(entries: Iterable<RecordEntry>, expectations: Expectations): Grade {
  const seen = new Observations(entries, expectations);
  const windowsOf = new Map<Timed, Window[]>();
  for (const expectation of inChainOrder(expectations, seen.fires)) {
    const parent = parentOf(expectation, expectations, seen.fires);
    const openings = parent ? openingsAfter(windowsOf.get(parent) ?? []) : openingsIn(seen, expectation);
    const windows = openWindows(expectation, openings);
    pair(expectation, windows, seen);
    windowsOf.set(expectation, windows);
  }

  const sheet = new Sheet(seen);
  for (const expectation of expectations.byId.values()) {
    if (expectation.kind === "holds") sheet.addReading(expectation.id, readingFor(expectation, seen)?.holds);
    else sheet.addWindows(expectation, windowsOf.get(expectation) ?? []);
  }
  for (const { id, holds, check } of seen.readings) if (check === undefined) sheet.addReading(id, holds);
  return sheet.total();
}

/** The openings of an expectation that follows a trigger, or nothing. */
export function openingsIn(seen: Observations, { after }: Timed): Opening[] {
  return after === null ? [{ position: -1, at: seen.t0 ?? 0, anchor: undefined }] : (seen.fires.get(after) ?? []);
}

/** Windows differ only in the values that they ask for, so those that ask for the same can be matched on their own. */
function pair({ kind, watch, allowRepeats }: Timed, windows: Window[], seen: Observations): void {
  const groups = new Map<string, Window[]>();
  for (const window of windows) {
    const key = watch.keyOfWindow(window);
    if (key !== null) getOrAdd(groups, key, newList<Window>).push(window);
  }
  for (const [key, group] of groups) {
    if (kind === "never") findOffences(group, seen.reactions(watch, key));
    else match(group, seen.reactions(watch, key), allowRepeats);
  }
}

/** A grade as the last entries of its record. */
export function gradeEntries({ verdicts, score, passed }: Grade, at: number | null): RecordEntry[] {
  const entries: RecordEntry[] = verdicts.map((verdict) => ({ type: "verdict", at, ...verdict }));
  entries.push({ type: "score", at, score, passed });
  return entries;
}
