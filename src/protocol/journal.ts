import { z } from "zod";
import type { FireFacts, LogEntry } from "../kernel/index.js";
import type { Simulation, SimulationEvent } from "../runtime/index.js";
import { formatWallTime, type WallTimes } from "./wall-times.js";

const KEPT = 100_000;
/** Old entries go this many at a time, so that dropping costs little for each. */
const SLACK = 10_000;

const digits = z.string().regex(/^\d{1,15}$/, "expected a whole number from 0");

/** A query gives a number as text. */
export const seqSchema = z.union([z.int().min(0), digits.transform(Number)]);

export type JournalEntry = LogEntry & { ts?: string; fire?: FireFacts };

export interface LogPage {
  events: JournalEntry[];
  /** How many entries were asked for and are no longer kept. */
  events_dropped: number;
  /** Where to go on from. */
  last_seq: number;
}

interface Kept {
  entry: LogEntry;
  fire: FireFacts | undefined;
  wallMs: number | undefined;
}

/**
 * A longer tail of the firing log than the simulation keeps, for readers that follow it by `seq`. Readers hold only a
 * position, so a slow one costs nothing. It keeps nothing until the first one comes.
 */
export class Journal {
  /** Goes up when the log is cleared or restored, after which an earlier `seq` means nothing. */
  resets = 0;
  private readonly sim: Simulation;
  private readonly wallTimes: WallTimes | undefined;
  private readonly readers = new Set<() => void>();
  private kept: Kept[] = [];
  private unsubscribe: (() => void) | undefined;

  constructor(sim: Simulation, wallTimes: WallTimes | undefined) {
    this.sim = sim;
    this.wallTimes = wallTimes;
  }

  get lastSeq(): number {
    return this.kept.at(-1)?.entry.seq ?? 0;
  }

  open(): void {
    if (this.unsubscribe) return;
    this.refill();
    this.unsubscribe = this.sim.subscribe((event) => this.hear(event));
  }

  /** A `seq` that the log has not reached is from before a reset, so the page starts at the beginning. */
  after(seq: number, limit = Number.POSITIVE_INFINITY): LogPage {
    this.open();
    const from = seq > this.lastSeq ? 0 : seq;
    const start = this.indexAfter(from);
    const events = this.kept.slice(start, start + limit).map(toJournalEntry);
    const last = events.at(-1)?.seq ?? from;
    return { events, events_dropped: last - from - events.length, last_seq: last };
  }

  /** Calls back once, at the next entry or reset. The function that it returns cancels that. */
  onChange(callback: () => void): () => void {
    this.readers.add(callback);
    return () => this.readers.delete(callback);
  }

  close(): void {
    this.unsubscribe?.();
  }

  private hear(event: SimulationEvent): void {
    if (event.type === "log") {
      const count = this.kept.push({ entry: event.entry, fire: event.fire, wallMs: this.wallTimes && Date.now() });
      if (count === KEPT + SLACK) this.kept.splice(0, SLACK);
    } else if (event.type === "triggers_cleared" || event.type === "restored") {
      this.resets++;
      this.refill();
    } else {
      return;
    }
    if (this.readers.size === 0) return;
    const readers = [...this.readers];
    this.readers.clear();
    for (const wake of readers) wake();
  }

  private refill(): void {
    this.kept = this.sim
      .logEntries()
      .map((entry) => ({ entry, fire: undefined, wallMs: this.wallTimes?.timeOf(entry) }));
  }

  private indexAfter(seq: number): number {
    let low = 0;
    let high = this.kept.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.kept[middle] as Kept).entry.seq <= seq) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function toJournalEntry({ entry, fire, wallMs }: Kept): JournalEntry {
  return { ...entry, ...(wallMs !== undefined && { ts: formatWallTime(wallMs) }), ...(fire && { fire }) };
}
