// What must hold between a trigger as it was written and what it did. Each speaks only of the forms that it can work out.
import assert from "node:assert/strict";
import type { Json, JsonObject, LogEntry, TriggerRow } from "../kernel/index.js";
import { parseDuration, parseEnd, parseInstant, parseMoment, resolveMoment } from "../time/index.js";
import { type Invariant, ofEachFrame, rowOf } from "./step-invariants.js";
import type { Frame } from "./trace.js";

interface TimeTrigger {
  row: TriggerRow;
  earlier: TriggerRow | undefined;
  when: JsonObject;
  /** How long its fires wait, or null if chance or hours decide. */
  wait: number | null;
  /** The fires that both began and ended in this step. */
  fires: { seq: number; mark: number; began: number; ended: number }[];
}

const instant = (text: Json | undefined): number => parseInstant(String(text));

function waitOf(actions: JsonObject[]): number | null {
  if (actions.some(({ type, delay }) => type === "nl" || typeof delay === "object")) return null;
  return Math.max(0, ...actions.map(({ delay }) => (typeof delay === "string" ? parseDuration(delay) : 0)));
}

function wholeFires(entries: LogEntry[]): TimeTrigger["fires"] {
  // The fires of an `each` trigger overlap, so a beginning is paired with its end by the mark.
  const beginnings: LogEntry[] = [];
  return entries.flatMap((entry) => {
    const { kind, seq, mark, virtual_time } = entry;
    if (kind === "detected") beginnings.push(entry);
    const index = kind === "fired" ? beginnings.findIndex(({ first_mark }) => first_mark === mark) : -1;
    if (index === -1) return [];
    const began = instant(beginnings.splice(index, 1)[0]?.virtual_time);
    return [{ seq, mark: instant(mark), began, ended: instant(virtual_time) }];
  });
}

/** In the order of registration, and none while the clock is unarmed. */
function timeTriggers({ specs, log, before, after }: Frame): TimeTrigger[] {
  return after.state.triggers.flatMap((row) => {
    const spec = specs.get(row.id);
    if (row.type !== "time" || spec === undefined || after.now === null) return [];
    const fires = wholeFires(log.filter(({ trigger_id }) => trigger_id === row.id));
    const wait = waitOf(spec.actions as JsonObject[]);
    return [{ row, earlier: rowOf(before, row.id), when: spec.when as JsonObject, wait, fires }];
  });
}

function ofEachTimeTrigger(check: (trigger: TimeTrigger, frame: Frame) => void): Invariant {
  return ofEachFrame((frame) => {
    for (const trigger of timeTriggers(frame)) check(trigger, frame);
  });
}

/** The marks of this step's fires, and then the one that is still to come. */
function marksOf({ fires, row }: TimeTrigger): number[] {
  return [
    ...fires.map(({ mark }) => mark),
    ...(row.status === "armed" && row.next_mark ? [instant(row.next_mark)] : []),
  ];
}

export const firesAreOnTime: Invariant = ofEachTimeTrigger(({ row, wait, fires }) => {
  for (const { mark, began, ended } of fires) {
    assert.ok(began >= mark, `"${row.id}" fired before its mark`);
    assert.ok(ended >= mark + (wait ?? 0), `a delay of "${row.id}" ended early`);
  }
});

/** Also when a jump has made the fire begin late. */
export const delaysCountFromTheMark: Invariant = ofEachTimeTrigger(({ row, when, wait }, { log }) => {
  const began = log.findLast(({ kind, trigger_id }) => kind === "detected" && trigger_id === row.id);
  if (began === undefined || wait === null || row.resumes_at === null || when.each) return;
  assert.ok(instant(row.resumes_at) <= instant(began.first_mark) + wait, `"${row.id}" waits too long`);
});

export const aRunIsNeverLate: Invariant = ofEachTimeTrigger(({ row, wait, fires }, { step }) => {
  if (step.op !== "run_until" || wait === null) return;
  for (const { mark, began, ended } of fires) {
    if (wait === 0) assert.equal(began, mark, `"${row.id}" began late`);
    assert.equal(ended, Math.max(began, mark + wait), `a delay of "${row.id}" did not count from its mark`);
  }
});

export const tiesRunInRegistrationOrder: Invariant = ofEachFrame((frame) => {
  // A follow-up's mark may not have existed when the others had their turn.
  const plain = timeTriggers(frame).filter(({ wait, when }) => wait === 0 && when.after === undefined);
  const order = plain.flatMap(({ fires }) => fires).sort((a, b) => a.mark - b.mark);
  assert.deepEqual(
    order.toSorted((a, b) => a.seq - b.seq),
    order,
  );
});

export const recurrencesKeepTheirSchedule: Invariant = ofEachTimeTrigger((trigger, { step, after }) => {
  const { row, earlier, when, fires } = trigger;
  if (when.each) return;
  const count = when.every === undefined ? 1 : Number(when.count ?? Infinity);
  assert.ok(
    row.fire_count < count || (row.fire_count === count && row.status === "fired"),
    `"${row.id}" outlived its count`,
  );
  const until = typeof when.until === "string" ? resolveMoment(parseEnd(when.until), Number(after.t0)) : Infinity;
  const marks = marksOf(trigger);
  assert.ok(Math.max(...marks) <= until, `"${row.id}" has a mark past its until`);
  if (step.op !== "set_time" && earlier?.status === "armed" && earlier.next_mark && marks.length > 0) {
    assert.equal(marks[0], instant(earlier.next_mark), `"${row.id}" lost its next mark`);
  }
  if (typeof when.every !== "string" || when.hours !== undefined) return;
  const interval = parseDuration(when.every);
  for (const [index, mark] of marks.slice(1).entries()) {
    assert.equal(mark - Number(marks[index]), interval, `the interval of "${row.id}"`);
  }
  if (row.status === "fired" && row.fire_count < count && fires.length > 0) {
    assert.ok(Math.max(...marks) + interval > until, `"${row.id}" ended before its until`);
  }
});

export const firstMarksCountFromT0: Invariant = ofEachTimeTrigger((trigger, { step, after }) => {
  const { row, earlier, when } = trigger;
  const [first] = marksOf(trigger);
  const written = when.at ?? (when.hours === undefined ? when.every : undefined);
  const isFresh = earlier === undefined || step.op === "set_time";
  if (!isFresh || when.after !== undefined || typeof written !== "string" || first === undefined) return;
  const moment = parseMoment(written);
  if (earlier?.fire_count && when.every !== undefined && !moment.relative) {
    assert.ok(first >= Number(after.t0), `a re-arm replayed the past of "${row.id}"`);
  } else if (earlier === undefined || when.every === undefined || moment.relative) {
    assert.equal(first, resolveMoment(moment, Number(after.t0)), `the first mark of "${row.id}"`);
  }
});

export const followUpsCountFromTheirAnchor: Invariant = ofEachTimeTrigger((trigger, { log, before }) => {
  const { row, earlier, when } = trigger;
  if (typeof when.after !== "string" || typeof when.offset !== "string" || when.each || before.now === null) return;
  const isWaiting = earlier?.status === "armed" && earlier.next_mark === null && when.until === undefined;
  const fired = log.find(({ kind, trigger_id }) => kind === "fired" && trigger_id === when.after);
  // A fire that is still under way, or has failed, shows no mark.
  const isHidden = row.status !== "armed" && trigger.fires.length === 0;
  if (!isWaiting || fired === undefined || isHidden) return;
  assert.equal(
    marksOf(trigger)[0],
    instant(fired.virtual_time) + parseDuration(when.offset),
    `the mark of "${row.id}"`,
  );
});
