import type { Clock } from "./clock.js";
import { type Fire, NO_TRIGGER } from "./fire.js";
import { Chunk, Field } from "./log-chunk.js";
import { Code, type Detail, formatEntry } from "./log-format.js";
import type { NamedTrigger } from "./trigger.js";
import type { FireFacts, LogEntry } from "./views.js";

export interface TracedEntry {
  type: "log";
  at: number | null;
  entry: LogEntry;
  fire?: FireFacts;
}

/** Receives every entry, also those that the log goes on to drop. */
export interface Trace {
  push(traced: TracedEntry): unknown;
}

export const KEPT_FIRST = 1000;
export const KEPT_LAST = 9000;
const FIRST_CHUNK_RECORDS = 32;
const CHUNK_RECORDS = 256;

/** The firing log. It keeps its first and last entries, and formats them only when they are read. */
export class FiringLog {
  trace: Trace | null = null;
  /** What goes with the next entry into the trace. */
  factsOfNext: FireFacts | null = null;
  /** The full chunks that hold the first entries, and those that hold the last. */
  private early: Chunk[] = [];
  private late: Chunk[] = [];
  private open = new Chunk(1, FIRST_CHUNK_RECORDS);

  get lastSeq(): number {
    return this.open.nextSeq - 1;
  }

  get dropped(): number {
    return Math.max(0, this.lastSeq - KEPT_FIRST - KEPT_LAST);
  }

  append(code: Code, trigger: NamedTrigger, at: number, first: number, second: number, detail: Detail): void {
    if (this.open.used === this.open.capacity) this.turnOver(this.open.nextSeq);
    const chunk = this.open;
    const base = chunk.add(code, trigger, 1);
    chunk.numbers[base | Field.At] = at;
    chunk.numbers[base | Field.First] = first;
    chunk.numbers[base | Field.Second] = second;
    if (detail !== null) chunk.setLastDetail(detail);
    if (this.trace === null) return;
    const entry = formatEntry(this.lastSeq, code, trigger, at, first, second, detail);
    const traced: TracedEntry = { type: "log", at: Number.isNaN(at) ? null : at, entry };
    if (this.factsOfNext !== null) traced.fire = this.factsOfNext;
    this.factsOfNext = null;
    this.trace.push(traced);
  }

  /** The `detected`, `action_ok` and `fired` of a fire that began and ended now. Not for a log with a trace. */
  appendWholeFire(trigger: NamedTrigger, fire: Fire, clock: Clock): void {
    if (this.open.used === this.open.capacity) this.turnOver(this.open.nextSeq);
    const { open } = this;
    const { numbers } = open;
    const base = open.add(Code.WholeFire, trigger, 3);
    numbers[base | Field.At] = clock.now;
    numbers[base | Field.First] = fire.mark;
    numbers[base | Field.Second] = fire.number;
  }

  /** The entries still kept that come after `afterSeq`. */
  read(afterSeq: number): LogEntry[] {
    const entries: LogEntry[] = [];
    const firstLate = this.lastSeq - KEPT_LAST + 1;
    const wanted = (seq: number): boolean => seq > afterSeq && (seq <= KEPT_FIRST || seq >= firstLate);
    for (const chunk of [...this.early, ...this.late, this.open]) {
      if (chunk.nextSeq > afterSeq + 1) chunk.readInto(entries, wanted);
    }
    return entries;
  }

  /** A copy that shares the full chunks. */
  fork(): FiringLog {
    const copy = new FiringLog();
    for (const chunk of this.late) chunk.shared = true;
    copy.early = [...this.early];
    copy.late = [...this.late];
    copy.open = this.open.copy(FIRST_CHUNK_RECORDS);
    return copy;
  }

  /** The reverse of `read(0)`. */
  static of(entries: readonly LogEntry[]): FiringLog {
    const log = new FiringLog();
    for (const entry of entries) {
      if (entry.seq !== log.open.nextSeq) log.turnOver(entry.seq);
      log.append(Code.Restored, NO_TRIGGER, Number.NaN, 0, 0, entry);
    }
    return log;
  }

  /** Starts the next chunk, in the memory of a dropped one where it can. */
  private turnOver(nextSeq: number): void {
    const { open, late } = this;
    (open.firstSeq <= KEPT_FIRST ? this.early : late).push(open);
    let spare: Chunk | undefined;
    while (late.length > 0 && (late[0] as Chunk).nextSeq + KEPT_LAST <= nextSeq) spare = late.shift();
    const reusable = spare !== undefined && !spare.shared && spare.capacity === CHUNK_RECORDS;
    this.open = reusable
      ? (spare as Chunk).restart(nextSeq)
      : new Chunk(nextSeq, Math.min(2 * open.capacity, CHUNK_RECORDS));
  }
}
