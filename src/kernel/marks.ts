// When time triggers are due.
import { type Calendar, MAX_INSTANT, resolveMoment } from "../time/index.js";
import { Code } from "./log-format.js";
import { draw, drawExponential, seedStream } from "./random.js";
import { Flag, Phase, type Rows } from "./rows.js";
import type { State } from "./state.js";
import type { Recurrence, TimeWhen } from "./trigger.js";

export function timeWhen(state: State, row: number): TimeWhen {
  return state.rows.trigger(row).when as TimeWhen;
}

/** Copies into the row what its fires will need. */
export function prepareRecurrence(state: State, row: number, every: Recurrence): void {
  const { rows } = state;
  const { interval } = every;
  rows.setFlag(row, Flag.Recurs, true);
  if (every.count !== null) rows.setFlag(row, Flag.Counted, true);
  if (every.hours !== null || (interval.kind !== "fixed" && interval.kind !== "exp")) return;
  rows.setFlag(row, interval.kind === "fixed" ? Flag.FixedStep : Flag.ExponentialStep, true);
  rows.setStep(row, interval.kind === "fixed" ? interval.micros : interval.mean);
}

export function isRandom({ interval }: Recurrence): boolean {
  return interval.kind !== "fixed" && interval.kind !== "daily";
}

export function restartStream(state: State, row: number, every: Recurrence | null): void {
  if (every === null || !isRandom(every)) return;
  const { rows } = state;
  const key = every.seed === null ? `every:${rows.id(row)}` : `seed:${every.seed}`;
  seedStream(rows.words, rows.streamAt(row), state.seed, key);
}

/** A mark at closing time is outside the hours, so it falls at the next opening. */
function afterWorking(hours: Calendar, from: number, length: number): number {
  const end = hours.addWorking(from, length);
  return end > MAX_INSTANT ? end : hours.nextOpen(end);
}

function markAfterBySpec(rows: Rows, row: number, from: number): number {
  const { interval, hours } = (rows.trigger(row).when as TimeWhen).every as Recurrence;
  if (interval.kind === "daily") return interval.daily.next(from);
  const length = interval.kind === "fixed" ? interval.micros : draw(rows.words, rows.streamAt(row), interval);
  return hours === null ? from + length : afterWorking(hours, from, length);
}

/** Moves the row's mark one interval on. It passes through the row, since a double is boxed to cross a call. */
export function stepMark(rows: Rows, row: number, flags: number): void {
  if (flags & Flag.FixedStep) rows.setMark(row, rows.mark(row) + rows.step(row));
  else if (flags & Flag.ExponentialStep) stepAtRandom(rows, row);
  else rows.setMark(row, markAfterBySpec(rows, row, rows.mark(row)));
}

function stepAtRandom(rows: Rows, row: number): void {
  rows.setMark(row, rows.mark(row) + drawExponential(rows.words, rows.streamAt(row), rows.step(row)));
}

function stepFromT0({ rows, clock }: State, row: number): number {
  rows.setMark(row, clock.t0);
  stepMark(rows, row, rows.flags(row));
  return rows.mark(row);
}

/** Makes the queue agree with an armed row's mark. */
export function queueMark(state: State, row: number): void {
  const mark = state.rows.mark(row);
  if (state.clock.armed && mark <= state.rows.until(row)) state.queue.set(row, mark);
  else state.queue.delete(row);
}

/** Its mark has been reached, so it reads as firing, though its turn may be yet to come. */
export function isDue(state: State, row: number): boolean {
  return state.rows.phase(row) === Phase.Armed && state.queue.instantOf(row) <= state.clock.now;
}

/** It has a fire under way, or a mark that has been reached. For an `each` trigger, one of its deadlines has. */
export function isFiring(state: State, row: number): boolean {
  const { rows } = state;
  const extra = rows.extras[row];
  if (!extra?.deadlines?.size) return rows.phase(row) === Phase.Firing || isDue(state, row);
  if (extra.deadlinesBegun > rows.fires(row)) return true;
  if (state.queue.headAt > state.clock.now) return false;
  for (const deadline of extra.deadlines.values()) if (isDue(state, deadline)) return true;
  return false;
}

export function resolveUntil(state: State, row: number): void {
  const until = timeWhen(state, row).every?.until ?? null;
  if (until === null) return;
  const instant = resolveMoment(until, state.clock.t0);
  state.rows.setUntil(row, Math.min(instant, MAX_INSTANT));
}

function workingTimeBetween(hours: Calendar, from: number, to: number): number {
  let total = 0;
  for (let open = hours.nextOpen(from); open < to; open = hours.nextOpen(hours.nextClose(open))) {
    total += Math.min(hours.nextClose(open), to) - open;
  }
  return total;
}

/** Where a recurrence that began at `start`, before t0, goes on without replaying its history. */
function markInPhase(state: State, row: number, { interval, hours }: Recurrence, start: number): number {
  const { t0 } = state.clock;
  if (interval.kind === "daily") return interval.daily.next(t0 - 1);
  if (interval.kind !== "fixed") return stepFromT0(state, row);
  const step = BigInt(interval.micros);
  // Two instants can be further apart than a double counts exactly.
  const passed = hours === null ? BigInt(t0) - BigInt(start) : BigInt(workingTimeBetween(hours, start, t0));
  const left = Number((step - (passed % step)) % step);
  if (hours === null) return t0 + left;
  return afterWorking(hours, t0, passed === 0n ? interval.micros : left);
}

function firstMark(state: State, row: number, rearmed: boolean): number {
  const { at, every } = timeWhen(state, row);
  const { t0 } = state.clock;
  if (at === null) return stepFromT0(state, row);
  const start = resolveMoment(at, t0);
  if (!rearmed || every === null || at.relative || start > t0) return start;
  const mark = start === t0 ? start : markInPhase(state, row, every, start);
  return mark === t0 && state.rows.lastMark(row) === t0 ? stepFromT0(state, row) : mark;
}

/** An armed trigger without `after` takes its first mark from the present t0. */
export function anchorToT0(state: State, row: number): void {
  const { rows } = state;
  const rearmed = rows.has(row, Flag.Anchored);
  const dropped = rows.mark(row) <= rows.until(row) ? rows.mark(row) : Infinity;
  if (rearmed) state.note(Code.Reanchored, row, state.clock.generation, dropped);
  rows.setFlag(row, Flag.Anchored, true);
  resolveUntil(state, row);
  restartStream(state, row, timeWhen(state, row).every);
  rows.setMark(row, firstMark(state, row, rearmed));
  queueMark(state, row);
}
