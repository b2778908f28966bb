// What must hold of each step, judged from the views on either side of it.
import assert from "node:assert/strict";
import type { ScheduledCheckRow, TriggerRow } from "../kernel/index.js";
import { parseDuration, parseInstant } from "../time/index.js";
import type { Frame, Trace, View } from "./trace.js";

export type Invariant = (trace: Trace) => void | Promise<void>;

export function ofEachFrame(check: (frame: Frame, index: number, trace: Trace) => void): Invariant {
  return (trace) => {
    for (const [index, frame] of trace.frames.entries()) {
      try {
        check(frame, index, trace);
      } catch (cause) {
        throw new Error(`at step ${index} (${frame.step.op}): ${(cause as Error).message}`, { cause });
      }
    }
  };
}

export function rowOf(view: View, id: string): TriggerRow | undefined {
  return view.state.triggers.find((row) => row.id === id);
}

/** When a trigger next acts by itself. */
function waitOf(row: TriggerRow): number {
  return Math.min(instantOr(row.next_mark, Infinity), instantOr(row.resumes_at, Infinity));
}

function instantOr(text: string | null | undefined, otherwise: number): number {
  return text ? parseInstant(text) : otherwise;
}

/** A check shows its first undelivered time, which may have passed. Only a later one is a wait. */
function waitOfCheck({ next, every, until }: ScheduledCheckRow, now: number): number {
  let time = instantOr(next, Infinity);
  while (time <= now) time += every === undefined ? Infinity : parseDuration(every);
  return time <= instantOr(until, Infinity) ? time : Infinity;
}

export const elapsedNeverGoesBack: Invariant = ofEachFrame(({ step, before, after }) => {
  const moved = before.now === null || after.now === null ? 0 : after.now - before.now;
  const ticked = step.op === "tick" ? parseDuration(step.by) * (before.now === null ? 1 : Number(before.rate)) : null;
  assert.equal(after.elapsed - before.elapsed, ticked ?? Math.max(0, moved), "elapsed is not the time lived");
  if (step.op === "set_time" || step.op === "clear_clock") return;
  assert.ok(moved >= 0, "the clock went back");
  assert.equal(after.t0, before.t0, "t0 moved");
  if (step.op !== "set_rate") assert.equal(after.rate, before.rate, "the rate changed");
});

export const refusalsChangeNothing: Invariant = ofEachFrame(({ refused, events, before, after }) => {
  if (refused !== undefined) assert.deepEqual({ events, ...after }, { events: [], ...before });
});

export const nextEventIsTheEarliestWait: Invariant = ofEachFrame(({ after }) => {
  if (after.now === null) return assert.equal(after.nextEventAt, null);
  const checks = after.notifications.checks.map((check) => waitOfCheck(check, Number(after.now)));
  const earliest = Math.min(...after.state.triggers.map(waitOf), ...checks);
  assert.equal(after.nextEventAt ?? Infinity, earliest);
  assert.ok(earliest > after.now, "something is still due in a settled world");
});

export const advanceAndSetRateMoveNoMark: Invariant = ofEachFrame(({ due, before, after }) => {
  if (due === undefined || after.now === null) return;
  for (const row of before.state.triggers) {
    const reached: boolean = waitOf(row) <= after.now;
    // A jump that passes an opening ends that wait only if it lands in open hours.
    if (!reached || row.status === "armed") assert.equal(due.includes(row.id), reached, `"${row.id}" in due`);
    // Its anchor may have given a follow-up a first mark, or an earlier deadline, or have failed and cancelled it.
    if (reached || waitOf(row) === Infinity || row.open_deadlines !== undefined) continue;
    assert.deepEqual(rowOf(after, row.id), row);
  }
});

export const logIsWhole: Invariant = ofEachFrame(({ step, log, before, after }) => {
  if (step.op === "clear_triggers") return assert.deepEqual([after.state.events, after.state.triggers], [[], []]);
  const lastSeq = before.state.events.at(-1)?.seq ?? 0;
  for (const [index, { seq, kind, trigger_id }] of log.entries()) {
    assert.equal(seq, lastSeq + index + 1, "an entry's seq does not follow on");
    assert.ok(kind === "removed" || rowOf(after, trigger_id), `"${trigger_id}" is logged but not registered`);
  }
  if (after.state.events_dropped === 0) assert.deepEqual(after.state.events, [...before.state.events, ...log]);
  for (const { id, fire_count } of after.state.triggers) {
    const fires = log.filter(({ kind, trigger_id }) => kind === "fired" && trigger_id === id).length;
    assert.equal(fire_count, (rowOf(before, id)?.fire_count ?? 0) + fires, `the fire_count of "${id}"`);
  }
});
