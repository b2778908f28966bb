// Grades a stored run, by its own expectations or by new ones.
import {
  checkExpectations,
  compileExpectations,
  type Expectations,
  type Grade,
  grade,
  lacksReadings,
} from "../grade/index.js";
import { type HeaderEntry, type RecordEntry, readRecord } from "../record/index.js";
import type { ReplayOptions } from "./replay.js";

export interface StoredGrade extends Grade {
  entries: RecordEntry[];
}

/** It writes nothing. A new `holds` is read from a world that a replay has rebuilt. */
export async function gradeStored(
  folder: string,
  newExpectations?: Expectations,
  options: ReplayOptions = {},
): Promise<StoredGrade> {
  const entries = [...readRecord(folder)];
  const header = entries[0] as HeaderEntry;
  if (!newExpectations) return stored(grade(entries, compileExpectations(header.expect)), entries);

  checkExpectations(newExpectations, { triggers: triggersIn(entries), tools: header.tools, t0: firstInstant(entries) });
  let readings: RecordEntry[] = [];
  if (lacksReadings(entries, newExpectations)) {
    const { readHoldsAgain } = await import("./replay.js");
    readings = await readHoldsAgain(folder, entries, newExpectations, options);
  }
  return stored(grade([...entries, ...readings], newExpectations), entries);
}

/** A run that was killed never met the rest of its windows, so it earns nothing, like one that broke. */
function stored(graded: Grade, entries: RecordEntry[]): StoredGrade {
  const isUnfinished = graded.verdicts.length > 0 && !entries.some(({ type }) => type === "end");
  return { ...graded, ...(isUnfinished && { score: 0, passed: false }), entries };
}

function* triggersIn(entries: RecordEntry[]): Generator<{ id: string }> {
  for (const entry of entries) if (entry.type === "log") yield { id: entry.entry.trigger_id };
}

function firstInstant(entries: RecordEntry[]): number | null {
  return entries.find(({ at }) => at !== null)?.at ?? null;
}
