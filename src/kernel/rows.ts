import { MAX_INSTANT } from "../time/index.js";
import type { Fire } from "./fire.js";
import type { Condition } from "./predicate.js";
import type { NamedTrigger, Program } from "./trigger.js";
import type { FireFacts } from "./views.js";

export const enum Phase {
  Free,
  /** Waiting for a mark, an anchor or a call. */
  Armed,
  /** A state trigger whose check is pending or running. */
  Checking,
  Firing,
  Fired,
  Failed,
  Cancelled,
  /** Not a trigger: an agent's scheduled check. */
  Reminder,
}

/** What a fire must know of its trigger, so that the common one never reads the spec. */
export const enum Flag {
  /** It recurs at `step`, with no hours. */
  FixedStep = 1,
  /** It recurs at exponential intervals whose mean is `step`, with no hours. */
  ExponentialStep = 2,
  Counted = 4,
  /** It has taken a mark, from a t0 or from its anchor. */
  Anchored = 8,
  /** The clock was re-armed in mid-fire. */
  ReanchorAfterFire = 16,
  /** A follow-up waits for its next successful fire. */
  Followed = 32,
  /** Not a trigger: one open deadline of an `each` trigger. */
  Deadline = 64,
  /** A write came during its check. */
  CheckAgain = 128,
  /** A follow-up whose anchor has fired. It has a mark too, unless the clock has been unarmed ever since. */
  AnchorFired = 256,
  /** It has `every`. */
  Recurs = 512,
  /** The end of a fire has more to do than take the next mark. */
  Involved = Counted | ReanchorAfterFire | Followed,
}

export interface Deadline {
  readonly owner: number;
  /** Counts the deadlines of its trigger from 1. */
  readonly rank: number;
  readonly anchor: FireFacts;
  /** The owner's `unless`, with the anchor's values filled in. */
  readonly unless: readonly Condition[] | null;
}

/** The state that most rows never need. */
export class Extra {
  failures = 0;
  /** A fire that is waiting: for an instant, its turn or an executor. */
  parked: Fire | null = null;
  /** The calls that wait for the present fire to end, oldest first. */
  readonly queued: (Fire | undefined)[] = [];
  queuedHead = 0;
  /** The streams of random delays, by action. */
  readonly delayStreams: (Uint32Array | undefined)[] = [];
  /**
   * On an `each` trigger: the rows of its deadlines by rank, and how many it has opened and begun. Rows are reused, and
   * a large set slows down when one key is deleted and added again and again.
   */
  deadlines: Map<number, number> | null = null;
  deadlinesOpened = 0;
  deadlinesBegun = 0;
  deadline: Deadline | null = null;

  get queuedCount(): number {
    return this.queued.length - this.queuedHead;
  }

  takeQueued(): Fire | undefined {
    if (this.queuedCount === 0) return undefined;
    const fire = this.queued[this.queuedHead];
    this.queued[this.queuedHead++] = undefined;
    // `shift` would move the whole of a long list each time.
    if (this.queuedHead >= this.queuedCount) {
      this.queued.splice(0, this.queuedHead);
      this.queuedHead = 0;
    }
    return fire;
  }
}

/** A row is 64 bytes, one cache line: five doubles, then six words. */
const enum Double {
  Mark,
  Step,
  Until,
  LastMark,
  Fires,
}

const enum Word {
  Phase = 10,
  Flags = 11,
  Stream = 12,
}

/** From a row to its first double and its first word. A shift, unlike a product, needs no check for overflow. */
const enum Shift {
  Doubles = 3,
  Words = 4,
}

const FIRST_CAPACITY = 8;

/** The mutable state of every trigger, open deadline and scheduled check, by row number. */
export class Rows {
  /** Each row's trigger, with its id and program beside it: a fire then need not fetch the spec from memory. */
  private readonly specs: (NamedTrigger | Program | string | null)[] = [];
  readonly extras: (Extra | null)[] = [];
  /** When the first successful fire ended; NaN before that, and from an unarmed fire until the next arm. */
  readonly firstEnds: number[] = [];
  private doubles = new Float64Array(FIRST_CAPACITY << Shift.Doubles);
  words = new Uint32Array(this.doubles.buffer);
  private readonly free: number[] = [];

  get size(): number {
    return this.extras.length;
  }

  allocate(trigger: NamedTrigger | null, phase: Phase): number {
    const row = this.free.pop() ?? this.size;
    if (row << Shift.Doubles === this.doubles.length) this.grow();
    this.setTrigger(row, trigger);
    this.extras[row] = null;
    this.firstEnds[row] = Number.NaN;
    this.setPhase(row, phase);
    this.setFlags(row, 0);
    this.setMark(row, Infinity);
    this.setUntil(row, MAX_INSTANT);
    this.setLastMark(row, Number.NaN);
    this.setFires(row, 0);
    return row;
  }

  release(row: number): void {
    this.setTrigger(row, null);
    this.extras[row] = null;
    this.setPhase(row, Phase.Free);
    this.free.push(row);
  }

  id(row: number): string {
    return this.specs[3 * row + 1] as string;
  }

  trigger(row: number): NamedTrigger {
    return this.specs[3 * row] as NamedTrigger;
  }

  program(row: number): Program {
    return this.specs[3 * row + 2] as Program;
  }

  extra(row: number): Extra {
    this.extras[row] ??= new Extra();
    return this.extras[row];
  }

  phase(row: number): Phase {
    return this.words[(row << Shift.Words) | Word.Phase] as Phase;
  }

  setPhase(row: number, phase: Phase): void {
    this.words[(row << Shift.Words) | Word.Phase] = phase;
  }

  flags(row: number): number {
    return this.words[(row << Shift.Words) | Word.Flags] as number;
  }

  setFlags(row: number, flags: number): void {
    this.words[(row << Shift.Words) | Word.Flags] = flags;
  }

  has(row: number, flag: number): boolean {
    return (this.flags(row) & flag) !== 0;
  }

  setFlag(row: number, flag: Flag, on: boolean): void {
    this.setFlags(row, on ? this.flags(row) | flag : this.flags(row) & ~flag);
  }

  /** The next mark, or in mid-fire the present one. Infinity if there is none. */
  mark(row: number): number {
    return this.doubles[(row << Shift.Doubles) | Double.Mark] as number;
  }

  setMark(row: number, mark: number): void {
    this.doubles[(row << Shift.Doubles) | Double.Mark] = mark;
  }

  step(row: number): number {
    return this.doubles[(row << Shift.Doubles) | Double.Step] as number;
  }

  setStep(row: number, step: number): void {
    this.doubles[(row << Shift.Doubles) | Double.Step] = step;
  }

  /** The last instant at which a mark counts on this arm. */
  until(row: number): number {
    return this.doubles[(row << Shift.Doubles) | Double.Until] as number;
  }

  setUntil(row: number, until: number): void {
    this.doubles[(row << Shift.Doubles) | Double.Until] = until;
  }

  lastMark(row: number): number {
    return this.doubles[(row << Shift.Doubles) | Double.LastMark] as number;
  }

  setLastMark(row: number, mark: number): void {
    this.doubles[(row << Shift.Doubles) | Double.LastMark] = mark;
  }

  fires(row: number): number {
    return this.doubles[(row << Shift.Doubles) | Double.Fires] as number;
  }

  setFires(row: number, fires: number): void {
    this.doubles[(row << Shift.Doubles) | Double.Fires] = fires;
  }

  /** Where the stream of a random recurrence starts in `words`. */
  streamAt(row: number): number {
    return (row << Shift.Words) | Word.Stream;
  }

  private setTrigger(row: number, trigger: NamedTrigger | null): void {
    this.specs[3 * row] = trigger;
    this.specs[3 * row + 1] = trigger?.id ?? null;
    this.specs[3 * row + 2] = trigger?.program ?? null;
  }

  private grow(): void {
    const words = new Uint32Array(2 * this.words.length);
    words.set(this.words);
    this.words = words;
    this.doubles = new Float64Array(words.buffer);
  }
}
