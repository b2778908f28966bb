import { DAY, MAX_INSTANT } from "./units.js";
import type { Zone } from "./zone.js";

/** A day is a local date, counted from 1970-01-01. */
interface DaysOptions {
  /** Monday is 1 and Sunday is 7. */
  days: ReadonlySet<number>;
  holidays: ReadonlySet<number>;
  zone: Zone;
}

// A zone ahead of UTC starts one more day before the range ends.
const LAST_DAY = Math.floor(MAX_INSTANT / DAY) + 1;

/** The local dates on which something happens: chosen days of the week, less holidays. */
class ChosenDays {
  readonly zone: Zone;
  /** Bit n stands for the days that leave n when divided by 7. A number is read without a trip to another object. */
  private readonly weekdayBits: number;
  private readonly holidays: ReadonlySet<number> | null;

  constructor({ days, holidays, zone }: DaysOptions) {
    this.zone = zone;
    // Day 0 was a Thursday.
    this.weekdayBits = [...days].reduce((bits, weekday) => bits | (1 << ((weekday + 3) % 7)), 0);
    this.holidays = holidays.size > 0 ? holidays : null;
  }

  protected dayOf(instant: number): number {
    return Math.floor((instant + this.zone.offsetAt(instant)) / DAY) | 0;
  }

  protected isChosen(day: number): boolean {
    return (this.weekdayBits & (1 << (((day % 7) + 7) % 7))) !== 0 && !this.holidays?.has(day);
  }
}

function withinRange(instant: number): number {
  return instant <= MAX_INSTANT ? instant : Infinity;
}

/** Working hours: a shift that starts on each chosen day. Its start is in and its end is out. */
export class Calendar extends ChosenDays {
  private readonly startMicros: number;
  /** From the midnight before the start, so it is over a day for a shift that passes midnight. */
  private readonly endMicros: number;
  // The last answer of `seek`, which holds for every instant from `soughtFrom` until `closesAt`.
  private soughtFrom = Infinity;
  private opensAt = Infinity;
  private closesAt = Infinity;

  constructor(options: DaysOptions & { startMicros: number; endMicros: number }) {
    super(options);
    this.startMicros = options.startMicros;
    this.endMicros = options.endMicros + (options.endMicros < options.startMicros ? DAY : 0);
  }

  /** The instant itself if the hours are open, and Infinity if they never open again. */
  nextOpen(instant: number): number {
    this.seek(instant);
    return withinRange(Math.max(instant, this.opensAt));
  }

  /** The end of the shift that holds this instant, or else of the next one. */
  nextClose(instant: number): number {
    this.seek(instant);
    return this.closesAt;
  }

  /** The first instant by which this much working time has passed. That may be a closing time. */
  addWorking(instant: number, durationMicros: number): number {
    if (durationMicros === 0) return instant;
    let left = durationMicros;
    for (let from = this.nextOpen(instant); from + left <= MAX_INSTANT; from = this.nextOpen(this.closesAt)) {
      if (from + left <= this.closesAt) return from + left;
      left -= this.closesAt - from;
    }
    return Infinity;
  }

  /** Finds the first shift that ends after this instant. */
  private seek(instant: number): void {
    if (instant >= this.soughtFrom && instant < this.closesAt) return;
    this.soughtFrom = instant;
    // Yesterday's shift may still be on.
    const firstDay = instant <= MAX_INSTANT ? this.dayOf(instant) - 1 : LAST_DAY + 1;
    for (let day = firstDay; day <= LAST_DAY; day++) {
      if (!this.isChosen(day)) continue;
      this.closesAt = this.zone.toInstant(day * DAY + this.endMicros);
      if (this.closesAt <= instant) continue;
      this.opensAt = this.zone.toInstant(day * DAY + this.startMicros);
      // A shift that lies wholly in skipped time has no length.
      if (this.opensAt < this.closesAt) return;
    }
    this.opensAt = Infinity;
    this.closesAt = Infinity;
  }
}

/** One local time on each chosen day. */
export class Daily extends ChosenDays {
  private readonly timeMicros: number;

  constructor(options: DaysOptions & { timeMicros: number }) {
    super(options);
    this.timeMicros = options.timeMicros;
  }

  /** The first mark strictly after this instant, or Infinity. */
  next(instant: number): number {
    if (instant >= MAX_INSTANT) return Infinity;
    for (let day = this.dayOf(instant); day <= LAST_DAY; day++) {
      if (!this.isChosen(day)) continue;
      const mark = this.zone.toInstant(day * DAY + this.timeMicros);
      if (mark > instant && (this.dayOf(mark) === day || !this.isMissing(day))) return withinRange(mark);
    }
    return Infinity;
  }

  /** A zone that moves across the date line can leave out a whole date. */
  private isMissing(day: number): boolean {
    return this.zone.toInstant(day * DAY) === this.zone.toInstant((day + 1) * DAY);
  }
}
