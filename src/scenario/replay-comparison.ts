import { jsonEqual } from "../kernel/index.js";
import { formatEntry, type RecordEntry, Recorder } from "../record/index.js";

export interface Difference {
  /** The entry's line in `record.jsonl`, from 1. */
  line: number;
  /** Null if the replay went on after the record's last entry. */
  recorded: RecordEntry | null;
  /** Null if the replay ended before this entry. */
  replayed: RecordEntry | null;
}

/** A recorder that holds each new entry against the stored one, and tells those who play a part when their turn has come. */
export class Comparison extends Recorder {
  difference: Difference | null = null;
  /** The index of the entry that should come next. Headers are not compared, since versions may differ. */
  position = 1;
  /** Whoever waits for this entry or an earlier one may go on. It is past `position` only after a stall. */
  private cue = 1;
  private readonly recorded: RecordEntry[];
  private readonly isWhole: boolean;
  private readonly stallMs: number;
  private readonly stop = new AbortController();
  private readonly mismatch = new AbortController();
  private readonly waiting = new Map<number, () => void>();
  private timer: NodeJS.Timeout | undefined;

  /** A record that is not whole is compared as far as it goes. */
  constructor(recorded: RecordEntry[], isWhole: boolean, stallSeconds = 5) {
    // The verifier and the grader read the new entries.
    super({ keep: true });
    this.entries[0] = recorded[0] as RecordEntry;
    this.recorded = recorded;
    this.isWhole = isWhole;
    this.stallMs = stallSeconds * 1000;
    if (!isWhole && recorded.length === 1) this.finish(null);
  }

  /** Aborted once there is nothing more to compare. */
  get signal(): AbortSignal {
    return this.stop.signal;
  }

  /** Aborted only at a difference. */
  get differed(): AbortSignal {
    return this.mismatch.signal;
  }

  override add(entry: RecordEntry): void {
    super.add(entry);
    if (entry.type === "header" || this.signal.aborted) return;
    const recorded = this.recorded[this.position];
    if (recorded && isSame(recorded, entry)) {
      this.release(++this.position);
      if (!this.isWhole && this.position === this.recorded.length) this.finish(null);
    } else {
      this.finish(entry);
    }
  }

  /** Null if the entry at this index may be made at once, which keeps a part that was synchronous so. */
  turnOf(index: number): Promise<void> | null {
    if (index <= this.cue || this.signal.aborted) return null;
    return new Promise((resolve) => {
      this.waiting.set(index, resolve);
      this.watchForStall();
    });
  }

  /** Ends the comparison at an entry that does not match, or with null at the end of the run. */
  finish(replayed: RecordEntry | null): void {
    if (this.signal.aborted) return;
    const recorded = this.recorded[this.position] ?? null;
    if (recorded || replayed) this.difference = { line: this.position + 1, recorded, replayed };
    this.stop.abort();
    if (this.difference) this.mismatch.abort();
    for (const index of this.waiting.keys()) this.release(index);
  }

  private release(index: number): void {
    this.cue = Math.max(this.cue, index);
    this.waiting.get(index)?.();
    this.waiting.delete(index);
    this.watchForStall();
  }

  /** A changed world may never make the entry that everyone waits for. Whoever is next then goes on, and that shows the difference. */
  private watchForStall(): void {
    clearTimeout(this.timer);
    if (this.waiting.size === 0) return;
    this.timer = setTimeout(() => this.release(Math.min(...this.waiting.keys())), this.stallMs);
  }
}

function isSame(recorded: RecordEntry, replayed: RecordEntry): boolean {
  const [before, now] = [formatEntry(recorded), formatEntry(replayed)];
  return before === now || jsonEqual(JSON.parse(before), JSON.parse(now));
}
