import { addWorking, nextDaily, nextOpen } from "./hours.js";
import { draw, isRelative, micros, moment, print, stream } from "./values.js";

/** Stands for an instant while the clock is unarmed, until the next t0 takes its place. */
export const UNARMED = "unarmed";

export const spanEnd = (span, from) =>
  span.working ? addWorking(span.hours, from, micros(span.working)) : from + micros(span);

/** One trigger's state, and the arithmetic of its marks. */
export class Trigger {
  ended = null;
  /** Under way. Only the deadlines of an `each` trigger give more than one. */
  fires = [];
  calls = [];
  fireCount = 0;
  failureCount = 0;
  /** When, in elapsed time, a write asked for its state check. */
  checkAt = null;
  firstFiredAt = null;
  anchorFiredAt = null;
  mark = null;
  lastMark = null;
  deadlines = [];
  opened = 0;
  begun = 0;
  hasBeenArmed = false;
  rearmedInFire = false;

  constructor(spec, seed, clock) {
    Object.assign(this, { spec, id: spec.id, when: spec.when, seed, clock });
    this.restartStream();
    this.delayStreams = spec.actions.map(({ delay }, index) => stream(seed, delay?.seed, `delay:${index}:${spec.id}`));
  }

  get status() {
    if (this.fires.length > 0) return this.calls.length > 0 ? "queued" : "firing";
    return this.ended ?? "armed";
  }

  /** The open deadline that comes first. */
  get deadline() {
    return this.deadlines.toSorted((a, b) => a.mark - b.mark)[0];
  }

  get nextMark() {
    if (!this.clock.armed || this.ended) return null;
    if (this.when.each) return this.deadline?.mark ?? null;
    return this.fires.length > 0 || this.mark === null || this.isPastUntil() ? null : this.mark;
  }

  get resumesAt() {
    if (!this.clock.armed || this.fires.length === 0) return null;
    return Math.min(...this.fires.map((fire) => fire.opensAt ?? this.clock.instantAt(fire.turn)));
  }

  isPastUntil() {
    return this.when.until !== undefined && this.mark > moment(this.when.until, this.clock.t0);
  }

  restartStream() {
    this.random = stream(this.seed, this.when.seed, `every:${this.id}`);
  }

  markAfter(mark) {
    const { every, hours } = this.when;
    if (every.daily) return nextDaily(every, mark);
    const interval = draw(every, this.random);
    return hours ? nextOpen(hours, addWorking(hours, mark, interval)) : mark + interval;
  }

  /** The clock has a new t0, or had one when the trigger was registered. */
  arm() {
    const { t0 } = this.clock;
    if (this.firstFiredAt === UNARMED) this.firstFiredAt = t0;
    if (this.when.type !== "time" || this.ended) return;
    if (this.when.after === undefined) this.takeFirstMark(t0);
    if (this.anchorFiredAt === UNARMED) this.anchorFired(t0);
    for (const deadline of this.deadlines) deadline.mark ??= this.offsetFrom(t0);
  }

  takeFirstMark(t0) {
    const { at, every } = this.when;
    this.restartStream();
    this.mark = at === undefined ? this.markAfter(t0) : moment(at, t0);
    if (this.hasBeenArmed && every !== undefined && at !== undefined && !isRelative(at)) {
      if (every.dist && this.mark < t0) this.mark = this.markAfter(t0);
      while (this.mark < t0 || (this.mark === t0 && this.lastMark === t0)) this.mark = this.markAfter(this.mark);
    }
    this.hasBeenArmed = true;
    this.rearmedInFire = this.fires.length > 0;
  }

  offsetFrom(instant) {
    return instant === UNARMED ? null : spanEnd(this.when.offset, instant);
  }

  anchorFired(instant) {
    this.anchorFiredAt = instant;
    this.mark = this.offsetFrom(instant);
  }

  /** After a successful fire. */
  moveOn() {
    const { type, repeat, each, every, count } = this.when;
    const goesOn = type === "time" ? each || (every !== undefined && this.fireCount !== count) : repeat;
    if (!goesOn) this.ended = "fired";
    else if (every !== undefined && !this.rearmedInFire) {
      this.mark = this.markAfter(this.mark);
      if (this.isPastUntil()) this.ended = "fired";
    }
    this.rearmedInFire = false;
  }

  row() {
    return {
      id: this.id,
      status: this.status,
      fire_count: this.fireCount,
      failure_count: this.failureCount,
      pending: this.calls.length,
      waiting: this.fires.length > 0,
      resumes_at: print(this.resumesAt),
      next_mark: this.status === "armed" ? print(this.nextMark) : null,
      open_deadlines: this.when.each ? this.deadlines.length + this.fires.length : undefined,
    };
  }
}
