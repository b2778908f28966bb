// What is read from the stopped world goes into the record, so that grading needs nothing else.
import { type Check, isJsonObject, jsonEqual } from "../kernel/index.js";
import type { EndEntry, ReadingEntry, RecordEntry } from "../record/index.js";
import { messageOf, quote } from "../time/index.js";
import { type Expectation, type Expectations, type Holds, refusal } from "./expectations.js";
import type { Observations } from "./observe.js";

/** Reads a check from the stopped world, as `Simulation.check` does. */
export type CheckWorld = (check: Check) => Promise<boolean>;

/** Asks the world about each `holds`. A check that throws does not hold. */
export async function readHolds(
  expectations: Expectations,
  checkWorld: CheckWorld,
  at: number | null,
): Promise<ReadingEntry[]> {
  const readings: ReadingEntry[] = [];
  for (const expectation of expectations.byId.values()) {
    if (expectation.kind !== "holds") continue;
    const { id, check, source } = expectation;
    try {
      readings.push({ type: "reading", at, id, holds: await checkWorld(check), check: source });
    } catch (error) {
      readings.push({ type: "reading", at, id, holds: false, check: source, detail: messageOf(error) });
    }
  }
  return readings;
}

/** Reads a verifier's answer: true or false, or an object that gives each id true, false or `{holds, detail?}`. */
export function readFindings(answer: unknown, at: number | null): ReadingEntry[] {
  const findings = isJsonObject(answer) ? answer : { verifier: answer };
  return Object.entries(findings).map(([id, finding]) => {
    const { holds, detail } = isJsonObject(finding) ? finding : { holds: finding, detail: undefined };
    if (typeof holds !== "boolean") {
      throw new Error(
        `the verifier answered ${quote(answer)}: expected true, false, ` +
          "or an object that gives each id true, false or {holds, detail}",
      );
    }
    return { type: "reading", at, id, holds, ...(typeof detail === "string" && { detail }) };
  });
}

/** Found by its check, since an expectation may have been renamed or rewritten since the run. */
function findReading(readings: ReadingEntry[], { source }: Holds): ReadingEntry | undefined {
  return readings.find((reading) => jsonEqual(reading.check, source));
}

/** A run that was cut short, or broke, may never have read its world. */
function wasRead(end: EndEntry | null | undefined): boolean {
  return Boolean(end) && end?.error === undefined;
}

export function readingFor(expectation: Holds, { readings, end }: Observations): ReadingEntry | undefined {
  const reading = findReading(readings, expectation);
  if (reading || !wasRead(end)) return reading;
  throw refusal(
    expectation.id,
    "the record has no reading of this check, which is read from the world when a run ends",
  );
}

/** Whether `grade` would refuse this record for want of a reading. */
export function lacksReadings(entries: RecordEntry[], { byId }: Expectations): boolean {
  const readings = entries.filter((entry) => entry.type === "reading");
  const isUnread = (expectation: Expectation): boolean =>
    expectation.kind === "holds" && !findReading(readings, expectation);
  return wasRead(entries.find((entry) => entry.type === "end")) && [...byId.values()].some(isUnread);
}
