import { Code, type Detail, formatEntry } from "./log-format.js";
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

const KEPT_FIRST = 1000;
const KEPT_LAST = 9000;
const FIRST_CHUNK_ENTRIES = 32;
const CHUNK_ENTRIES = 256;

/** Four numbers and two references for each entry, so that writing one allocates nothing. */
class Chunk {
  firstSeq: number;
  /** Another log reads it, so it is never written again. */
  shared = false;
  readonly capacity: number;
  readonly numbers: Float64Array;
  readonly references: Detail[];

  constructor(firstSeq: number, capacity: number) {
    this.firstSeq = firstSeq;
    this.capacity = capacity;
    this.numbers = new Float64Array(4 * capacity);
    this.references = new Array<Detail>(2 * capacity).fill(null);
  }

  read(index: number): LogEntry {
    const { numbers, references } = this;
    return formatEntry(
      this.firstSeq + index,
      numbers[4 * index] as Code,
      references[2 * index] as string,
      numbers[4 * index + 1] as number,
      numbers[4 * index + 2] as number,
      numbers[4 * index + 3] as number,
      references[2 * index + 1] as Detail,
    );
  }
}

/** The firing log. It keeps its first and last entries, and formats them only when they are read. */
export class FiringLog {
  trace: Trace | null = null;
  /** What goes with the next entry into the trace. */
  factsOfNext: FireFacts | null = null;
  /** The full chunks that hold the first entries, and those that hold the last. */
  private early: Chunk[] = [];
  private late: Chunk[] = [];
  private open = new Chunk(1, FIRST_CHUNK_ENTRIES);
  private used = 0;

  get lastSeq(): number {
    return this.open.firstSeq + this.used - 1;
  }

  get dropped(): number {
    return Math.max(0, this.lastSeq - KEPT_FIRST - KEPT_LAST);
  }

  append(code: Code, triggerId: string, at: number, first: number, second: number, detail: Detail): void {
    if (this.used === this.open.capacity) this.turnOver();
    const index = this.used++;
    const { numbers, references } = this.open;
    numbers[4 * index + 3] = second;
    numbers[4 * index + 2] = first;
    numbers[4 * index + 1] = at;
    numbers[4 * index] = code;
    references[2 * index + 1] = detail;
    references[2 * index] = triggerId;
    if (this.trace !== null) this.traceLast(this.trace);
  }

  /** The entries still kept that come after `afterSeq`. */
  read(afterSeq: number): LogEntry[] {
    const entries: LogEntry[] = [];
    const { lastSeq } = this;
    for (const chunk of [...this.early, ...this.late, this.open]) {
      const end = Math.min(chunk.firstSeq + chunk.capacity - 1, lastSeq);
      for (let seq = Math.max(chunk.firstSeq, afterSeq + 1); seq <= end; seq++) {
        if (seq <= KEPT_FIRST || seq > lastSeq - KEPT_LAST) entries.push(chunk.read(seq - chunk.firstSeq));
      }
    }
    return entries;
  }

  /** A copy that shares the full chunks. */
  fork(): FiringLog {
    const copy = new FiringLog();
    for (const chunk of this.late) chunk.shared = true;
    copy.early = [...this.early];
    copy.late = [...this.late];
    copy.used = this.used;
    copy.open = new Chunk(this.open.firstSeq, Math.max(this.used, FIRST_CHUNK_ENTRIES));
    copy.open.numbers.set(this.open.numbers.subarray(0, 4 * this.used));
    for (let at = 0; at < 2 * this.used; at++) copy.open.references[at] = this.open.references[at] as Detail;
    return copy;
  }

  /** The reverse of `read(0)`. */
  static of(entries: readonly LogEntry[]): FiringLog {
    const log = new FiringLog();
    if (entries.length === 0) return log;
    log.open = new Chunk(1, Math.min(entries.length, KEPT_FIRST));
    for (const entry of entries) {
      if (log.used === log.open.capacity) {
        log.turnOver();
        log.open.firstSeq = entry.seq;
      }
      log.append(Code.Restored, entry.trigger_id, Number.NaN, 0, 0, entry);
    }
    return log;
  }

  private traceLast(trace: Trace): void {
    const index = this.used - 1;
    const at = this.open.numbers[4 * index + 1] as number;
    const traced: TracedEntry = { type: "log", at: Number.isNaN(at) ? null : at, entry: this.open.read(index) };
    if (this.factsOfNext !== null) traced.fire = this.factsOfNext;
    this.factsOfNext = null;
    trace.push(traced);
  }

  /** Starts the next chunk, in the memory of a dropped one where it can. */
  private turnOver(): void {
    const { open, late } = this;
    const nextSeq = open.firstSeq + open.capacity;
    (open.firstSeq <= KEPT_FIRST ? this.early : late).push(open);
    const oldest = late[0];
    const spare = oldest && oldest.firstSeq + oldest.capacity + KEPT_LAST <= nextSeq ? late.shift() : undefined;
    if (spare !== undefined && !spare.shared && spare.capacity === CHUNK_ENTRIES) {
      spare.firstSeq = nextSeq;
      this.open = spare;
    } else {
      this.open = new Chunk(nextSeq, Math.min(2 * open.capacity, CHUNK_ENTRIES));
    }
    this.used = 0;
  }
}
