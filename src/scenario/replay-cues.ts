import type { RecordEntry } from "../record/index.js";

/** Holds back each recorded call, reply and tool's answer until the replay has reached its place in the record. */
export class Cues {
  /** Whoever waits for this entry, or for an earlier one, may go on. */
  private reached = 0;
  private readonly waiting = new Set<{ index: number; go: () => void }>();
  /** The places of the answers that tools are still working on. */
  private readonly atWork = new Set<number>();
  private timer: NodeJS.Timeout | undefined;
  private readonly recorded: RecordEntry[];
  private readonly stallMs: number;

  constructor(recorded: RecordEntry[], stallSeconds = 5) {
    this.recorded = recorded;
    this.stallMs = stallSeconds * 1000;
  }

  /** True once nothing is held back any more. */
  get isOver(): boolean {
    return this.reached === Infinity;
  }

  /** Null if the entry may be made at once, so that what was synchronous stays so. */
  waitFor(index: number): Promise<void> | null {
    if (index <= this.reached) return null;
    return new Promise((go) => {
      this.waiting.add({ index, go });
      this.watchForStall();
    });
  }

  /** Passes a tool's answer on when its place has come. */
  async hold(answer: PromiseLike<unknown>, index: number): Promise<unknown> {
    this.atWork.add(index);
    try {
      return await answer;
    } finally {
      this.atWork.delete(index);
      await this.waitFor(index);
    }
  }

  reach(index: number): void {
    this.reached = Math.max(this.reached, index);
    for (const waiter of this.waiting) {
      if (waiter.index > this.reached) continue;
      this.waiting.delete(waiter);
      waiter.go();
    }
    this.watchForStall();
  }

  /** A changed world may never make the entry that all wait for. Whoever is next then goes on, which shows the difference. */
  private watchForStall(): void {
    clearTimeout(this.timer);
    if (this.waiting.size === 0) return;
    this.timer = setTimeout(() => {
      const next = [...this.waiting].reduce((least, { index }) => Math.min(least, index), Infinity);
      // A tool that is only slow is no stall, and it has a time limit of its own.
      const isBusy = this.recorded[this.reached]?.type === "result" || [...this.atWork].some((index) => index < next);
      this.reach(isBusy ? this.reached : next);
    }, this.stallMs);
  }
}
