import { jsonEqual } from "../kernel/index.js";
import { formatEntry, type RecordEntry, Recorder } from "../record/index.js";
import type { Cues } from "./replay-cues.js";

export interface Difference {
  /** The entry's line in `record.jsonl`, from 1. */
  line: number;
  /** Null if the replay went on after the record's last entry. */
  recorded: RecordEntry | null;
  /** Null if the replay ended before this entry. */
  replayed: RecordEntry | null;
}

/**
 * A recorder that holds each new entry against the stored one. Headers are not compared, since versions may differ.
 * Conversations that run side by side write their messages in an order that is chance. So where there are several, each is
 * compared in its own order, and the world in its own.
 */
export class Comparison extends Recorder {
  difference: Difference | null = null;
  /** How many entries were the same, with the header. */
  matched = 1;
  /** Aborted once there is nothing more to compare. */
  readonly finished = new AbortController();
  /** Aborted only at a difference. */
  readonly differed = new AbortController();
  private readonly recorded: RecordEntry[];
  private readonly isWhole: boolean;
  private readonly cues: Cues;
  private readonly isSplit: boolean;
  /** The places still to be matched, last first, by conversation. The world's are under null. */
  private readonly strands = new Map<string | null, number[]>();

  /** A record that is not whole is compared as far as it goes. */
  constructor(recorded: RecordEntry[], isWhole: boolean, cues: Cues) {
    // The verifier and the grader read the new entries.
    super({ keep: true });
    this.entries[0] = recorded[0] as RecordEntry;
    this.recorded = recorded;
    this.isWhole = isWhole;
    this.cues = cues;
    this.isSplit = new Set(recorded.flatMap((entry) => ("conversation" in entry ? entry.conversation : []))).size > 1;
    for (let index = recorded.length - 1; index > 0; index--) this.strandOf(recorded[index] as RecordEntry).push(index);
    this.advance();
  }

  override add(entry: RecordEntry): void {
    super.add(entry);
    if (entry.type === "header" || this.finished.signal.aborted) return;
    const strand = this.strandOf(entry);
    const recorded = this.recorded[strand.at(-1) ?? -1];
    if (recorded && isSame(recorded, entry)) {
      strand.pop();
      this.matched++;
      this.advance();
    } else if (recorded || this.isWhole) {
      this.finish(entry);
    }
  }

  /** Ends the comparison at an entry that does not match, or with null at the end of the run. */
  finish(replayed: RecordEntry | null): void {
    if (this.finished.signal.aborted) return;
    const index = Math.min(this.recorded.length, ...[...this.strands.values()].flatMap((strand) => strand.slice(-1)));
    const recorded = this.recorded[index] ?? null;
    if (recorded || replayed) this.difference = { line: index + 1, recorded, replayed };
    this.finished.abort();
    if (this.difference) this.differed.abort();
    this.cues.reach(Infinity);
  }

  private advance(): void {
    this.cues.reach(this.strands.get(null)?.at(-1) ?? this.recorded.length);
    if (!this.isWhole && this.matched === this.recorded.length) this.finish(null);
  }

  private strandOf(entry: RecordEntry): number[] {
    const key = this.isSplit && "conversation" in entry ? entry.conversation : null;
    const strand = this.strands.get(key) ?? [];
    this.strands.set(key, strand);
    return strand;
  }
}

function isSame(recorded: RecordEntry, replayed: RecordEntry): boolean {
  const [before, now] = [formatEntry(recorded), formatEntry(replayed)];
  return before === now || jsonEqual(JSON.parse(before), JSON.parse(now));
}
