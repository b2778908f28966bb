import { gzipSync } from "node:zlib";
import type { Grade } from "../grade/index.js";
import type { HeaderEntry, RecordEntry } from "../record/index.js";
import { CallerLanes } from "./caller-lanes.js";
import { ClosedHours } from "./closed-hours.js";
import { expectationLanes } from "./expectation-lanes.js";
import { ENTRIES_PER_CHUNK, type Timeline } from "./timeline.js";
import { TriggerLanes } from "./trigger-lanes.js";

function extentOf(entries: RecordEntry[]): { start: number; end: number } {
  let start = Infinity;
  let end = -Infinity;
  for (const { at } of entries) {
    start = Math.min(start, at ?? start);
    end = Math.max(end, at ?? end);
  }
  return start <= end ? { start, end } : { start: 0, end: 0 };
}

export function timeZoneOf(entries: RecordEntry[]): string {
  for (const entry of entries) {
    if (entry.type === "clock" && entry.state.armed && entry.state.time_zone) return entry.state.time_zone;
  }
  return "UTC";
}

function chunksOf(entries: RecordEntry[]): string[] {
  return Array.from({ length: Math.ceil(entries.length / ENTRIES_PER_CHUNK) }, (_, chunk) => {
    const slice = entries.slice(chunk * ENTRIES_PER_CHUNK, (chunk + 1) * ENTRIES_PER_CHUNK);
    return gzipSync(JSON.stringify(slice), { level: 1 }).toString("base64");
  });
}

export function buildTimeline(entries: RecordEntry[], header: HeaderEntry | undefined, grade: Grade | null): Timeline {
  const { start, end } = extentOf(entries);
  const hours = new ClosedHours(header, start, end);
  const triggers = new TriggerLanes(hours, end);
  const callers = new CallerLanes();
  let now = start;
  entries.forEach((entry, index) => {
    // What happens while no clock is armed is drawn at the last instant known.
    now = entry.at ?? now;
    triggers.add(entry, index, now);
    callers.add(entry, index, now);
  });
  const lanes = [
    ...callers.lanes("Agents"),
    ...(grade ? expectationLanes(grade, hours, end) : []),
    ...triggers.lanes(),
    ...callers.lanes("Other callers"),
  ];
  for (const { items } of lanes) items.sort((a, b) => a.from - b.from);
  return { start, end, timeZone: timeZoneOf(entries), lanes, closedHours: hours.spans, chunks: chunksOf(entries) };
}
