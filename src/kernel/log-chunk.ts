import { NO_TRIGGER } from "./fire.js";
import { Code, type Detail, formatEntry } from "./log-format.js";
import type { NamedTrigger } from "./trigger.js";
import type { LogEntry } from "./views.js";

/** A record's numbers, after its code. */
export const enum Field {
  At = 1,
  First = 2,
  Second = 3,
}

/** A stretch of the log. A record is four numbers and a reference, so that writing one allocates nothing. */
export class Chunk {
  firstSeq: number;
  /** Records, and the entries that they stand for. */
  used = 0;
  entries = 0;
  /** Another log reads it, so it is never written again. */
  shared = false;
  readonly capacity: number;
  readonly numbers: Float64Array;
  private readonly triggers: NamedTrigger[];
  /** Most chunks of a busy world have none. */
  private details: Detail[] | null = null;

  constructor(firstSeq: number, capacity: number) {
    this.firstSeq = firstSeq;
    this.capacity = capacity;
    this.numbers = new Float64Array(4 * capacity);
    this.triggers = new Array<NamedTrigger>(capacity).fill(NO_TRIGGER);
  }

  get nextSeq(): number {
    return this.firstSeq + this.entries;
  }

  /** Gives where the new record's numbers start. */
  add(code: Code, trigger: NamedTrigger, entries: number): number {
    const index = this.used++;
    this.entries += entries;
    this.triggers[index] = trigger;
    this.numbers[index << 2] = code;
    return index << 2;
  }

  setLastDetail(detail: Detail): void {
    this.details ??= new Array<Detail>(this.capacity).fill(null);
    this.details[this.used - 1] = detail;
  }

  restart(firstSeq: number): this {
    this.firstSeq = firstSeq;
    this.used = 0;
    this.entries = 0;
    this.details = null;
    return this;
  }

  copy(leastCapacity: number): Chunk {
    const { used, details } = this;
    const copy = new Chunk(this.firstSeq, Math.max(used, leastCapacity));
    copy.used = used;
    copy.entries = this.entries;
    copy.numbers.set(this.numbers.subarray(0, 4 * used));
    for (let index = 0; index < used; index++) copy.triggers[index] = this.triggers[index] as NamedTrigger;
    copy.details = details && [...details];
    return copy;
  }

  readInto(entries: LogEntry[], wanted: (seq: number) => boolean): void {
    const { numbers } = this;
    let seq = this.firstSeq;
    for (let index = 0; index < this.used; index++) {
      const code = numbers[4 * index] as Code;
      const first = numbers[4 * index + Field.First] as number;
      const second = numbers[4 * index + Field.Second] as number;
      const read = (as: Code, one: number, two: number): void => {
        const at = numbers[4 * index + Field.At] as number;
        const trigger = this.triggers[index] as NamedTrigger;
        if (wanted(seq)) entries.push(formatEntry(seq, as, trigger, at, one, two, this.details?.[index] ?? null));
        seq += 1;
      };
      if (code !== Code.WholeFire) {
        read(code, first, second);
        continue;
      }
      read(Code.MarkDetected, first, 0);
      read(Code.ActionOk, 0, 0);
      read(Code.Fired, second, first);
    }
  }
}
