// The checks that agents schedule for themselves. Each has a row, so that its next time is in the one queue.
import {
  formatDuration,
  formatInstant,
  InputError,
  MAX_INSTANT,
  type Moment,
  quote,
  resolveMoment,
} from "../time/index.js";
import type { CheckSettings, ScheduledCheck } from "./mailbox.js";
import { Phase } from "./rows.js";
import type { State } from "./state.js";

export interface CheckRequest {
  readonly note: string;
  readonly at: Moment | null;
  readonly every: number | null;
  readonly until: Moment | null;
}

const FINISHED_KEPT = 50;

/** How many of its undelivered times are at or before `instant`. */
export function timesDue({ next, every, until }: ScheduledCheck, instant: number): number {
  if (instant < next) return 0;
  return every === null ? 1 : Math.floor((Math.min(instant, until ?? Infinity) - next) / every) + 1;
}

/** Its first time after `instant`, or Infinity. */
export function timeAfter(check: ScheduledCheck, instant: number): number {
  if (instant < check.next) return check.next;
  const time = check.every === null ? Infinity : check.next + timesDue(check, instant) * check.every;
  return time <= (check.until ?? MAX_INSTANT) ? time : Infinity;
}

/** A time that has come stays due until it is delivered, but only a later one is still a wait. */
export function queueReminder(state: State, row: number): void {
  const { clock, queue, mailbox } = state;
  const time = clock.armed ? timeAfter(mailbox.activeChecks.get(row) as ScheduledCheck, clock.now) : Infinity;
  if (time === Infinity) queue.delete(row);
  else queue.set(row, time);
}

export function addReminder(state: State, check: ScheduledCheck, order: number): void {
  const row = state.rows.allocate(null, Phase.Reminder);
  state.queue.place(row, order, 0);
  state.mailbox.activeChecks.set(row, check);
  queueReminder(state, row);
}

export function finishReminder(state: State, row: number, status: "done" | "cancelled"): void {
  const { mailbox } = state;
  const check = mailbox.activeChecks.get(row) as ScheduledCheck;
  check.status = status;
  mailbox.activeChecks.delete(row);
  if (mailbox.finishedChecks.push(check) > FINISHED_KEPT) mailbox.finishedChecks.shift();
  state.queue.delete(row);
  state.rows.release(row);
}

export function activeChecksOf(state: State, role: string): ScheduledCheck[] {
  return [...state.mailbox.activeChecks.values()].filter(({ to }) => to === role);
}

export function scheduleCheck(state: State, to: string, { note, at, every, until }: CheckRequest): ScheduledCheck {
  const { clock, mailbox } = state;
  const { max_active, min_interval } = mailbox.settings;
  // An agent reads these messages, so they do not say that the clock is simulated.
  if (!clock.armed) throw new InputError("checks cannot be scheduled at the moment");
  if (at === null && every === null) throw new InputError("give at, every or both");
  if (until !== null && every === null) throw new InputError("until goes with every");
  if (every !== null && every < min_interval) {
    throw new InputError(`every must be at least ${formatDuration(min_interval)}`);
  }
  const next = at === null ? clock.now + (every as number) : resolveMoment(at, clock.now);
  const last = until === null ? Infinity : resolveMoment(until, clock.now);
  if (next <= clock.now) throw new InputError(`the first check must be after now, ${formatInstant(clock.now)}`);
  if (next > MAX_INSTANT) throw new InputError("the first check must be before the year 2200");
  if (last < next) throw new InputError(`until is before the first check, ${formatInstant(next)}`);
  if (activeChecksOf(state, to).length >= max_active) {
    throw new InputError(`you have ${max_active} active checks, which is the limit; cancel one first`, "limit");
  }
  const number = ++mailbox.lastNumber;
  const bound = last > MAX_INSTANT ? null : last;
  const check: ScheduledCheck = { number, to, note, every, until: bound, next, fired: 0, status: "active" };
  addReminder(state, check, ++state.lastOrder);
  return check;
}

export function cancelCheck(state: State, role: string, checkId: string): void {
  for (const [row, { number, to }] of state.mailbox.activeChecks) {
    if (to !== role || checkId !== `check-${number}`) continue;
    finishReminder(state, row, "cancelled");
    return;
  }
  throw new InputError(`you have no active check ${quote(checkId)}`);
}

export function configureChecks(state: State, settings: CheckSettings): void {
  state.mailbox.settings = settings;
  for (const [row, { to }] of state.mailbox.activeChecks) {
    if (!settings.roles.includes(to)) finishReminder(state, row, "cancelled");
  }
}
