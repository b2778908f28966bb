import { formatInstant, InputError, MAX_DURATION, MAX_INSTANT, quote } from "../time/index.js";
import { LIMITS } from "./limits.js";
import type { ClockState } from "./views.js";

export interface SavedClock {
  armed: boolean;
  t0: number;
  now: number;
  elapsed: number;
  rate: number;
  generation: number;
  time_zone: string | null;
}

/** `t0` and `rate` mean something only while it is armed. */
export type ClockReader = Readonly<
  Pick<
    Clock,
    | "armed"
    | "t0"
    | "rate"
    | "timeZone"
    | "elapsed"
    | "flowing"
    | "horizon"
    | "view"
    | "requireArmed"
    | "requireReachable"
  >
>;

export function checkRate(rate: number): void {
  if (typeof rate === "number" && rate >= 0 && rate <= LIMITS.rate) return;
  throw new InputError(`expected a rate from 0 to ${LIMITS.rate} virtual seconds a real second, got ${quote(rate)}`);
}

/**
 * The virtual clock. While it is unarmed, `now` counts elapsed time in place of instants, so that delays wait in the
 * same queue either way.
 */
export class Clock {
  armed = false;
  t0 = 0;
  now = 0;
  rate = 1;
  generation = 0;
  timeZone: string | null = null;
  /** A run is moving the clock, so real time does not. */
  held = false;
  /** How far that run may take it. */
  runsTo = -Infinity;
  /** The furthest that `now` can go on this arm. */
  horizon = MAX_DURATION;
  private elapsedAtT0 = 0;
  /** NaN until the first reading, which starts the flow. */
  private real = Number.NaN;
  private realAtAnchor = Number.NaN;
  /** Worked out from the anchor each time, so the number of readings makes no difference. */
  private flowedSinceAnchor = 0;

  get elapsed(): number {
    return this.elapsedAtT0 + (this.now - this.t0);
  }

  get flowing(): boolean {
    return this.rate > 0 && !this.held;
  }

  get instant(): number | null {
    return this.armed === true ? this.now : null;
  }

  /** `now` as an instant, or NaN while unarmed. */
  get stamp(): number {
    return this.armed ? this.now : Number.NaN;
  }

  /** Where `now` is, was or will be when this much has elapsed. */
  whenElapsed(elapsed: number): number {
    return this.now + (elapsed - this.elapsed);
  }

  /** The reverse of `whenElapsed`. */
  elapsedAt(instant: number): number {
    return this.elapsed - (this.now - instant);
  }

  readRealTime(real: number): void {
    if (real < this.real) return;
    this.real = real;
    if (Number.isNaN(this.realAtAnchor)) this.realAtAnchor = real;
    if (!this.flowing) return;
    const flowed = Math.round((real - this.realAtAnchor) * this.rate);
    this.now = Math.min(this.horizon, this.now + (flowed - this.flowedSinceAnchor));
    this.flowedSinceAnchor = flowed;
  }

  requireArmed(): void {
    if (!this.armed) throw new InputError("the clock is not armed; set its time first");
  }

  /** Refuses an instant that the clock cannot move forward to. */
  requireReachable(instant: number): void {
    this.requireArmed();
    if (instant < this.now) {
      throw new InputError(`${formatInstant(instant)} is before the present, ${formatInstant(this.now)}`);
    }
    if (instant > this.horizon) {
      throw new InputError(`${formatInstant(instant)} would take elapsed time past 2^53 - 1 microseconds`, "limit");
    }
  }

  arm(t0: number, rate: number, timeZone: string | null): void {
    this.restart(true, t0, this.elapsed + (this.armed ? Math.max(0, t0 - this.now) : 0), rate);
    this.timeZone = timeZone;
  }

  clear(): void {
    this.restart(false, this.elapsed, this.elapsed, 1);
    this.timeZone = null;
  }

  setRate(rate: number): void {
    this.rate = rate;
    this.realAtAnchor = this.real;
    this.flowedSinceAnchor = 0;
  }

  hold(runsTo: number): void {
    this.held = true;
    this.runsTo = this.armed ? Math.min(runsTo, this.horizon) : -Infinity;
  }

  release(): void {
    this.held = false;
    this.runsTo = -Infinity;
    this.setRate(this.rate);
  }

  view(): ClockState {
    if (!this.armed) return { armed: false };
    const state: ClockState = {
      armed: true,
      t0: formatInstant(this.t0),
      virtual_seconds_per_real_second: this.rate,
      virtual_time: formatInstant(this.now),
    };
    if (this.timeZone !== null) state.time_zone = this.timeZone;
    return state;
  }

  save(): SavedClock {
    const { armed, t0, now, elapsed, rate, generation } = this;
    return { armed, t0, now, elapsed, rate, generation, time_zone: this.timeZone };
  }

  load(saved: SavedClock): void {
    this.restart(saved.armed, saved.t0, saved.elapsed - (saved.now - saved.t0), saved.rate);
    this.now = saved.now;
    this.generation = saved.generation;
    this.timeZone = saved.time_zone;
  }

  private restart(armed: boolean, t0: number, elapsed: number, rate: number): void {
    this.armed = armed;
    this.t0 = t0;
    this.now = t0;
    this.elapsedAtT0 = elapsed;
    this.horizon = armed ? Math.min(MAX_INSTANT, t0 + (MAX_DURATION - elapsed)) : MAX_DURATION;
    this.runsTo = -Infinity;
    this.generation += 1;
    this.setRate(rate);
  }
}
