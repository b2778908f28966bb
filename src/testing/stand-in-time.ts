import type { RealTime } from "../runtime/index.js";

/** Real time that passes only when it is told to. */
export class StandInTime implements RealTime {
  private passedMs = 0;
  private readonly timers = new Set<{ dueMs: number; callback: () => void }>();

  nowMs(): number {
    return this.passedMs;
  }

  setTimer(callback: () => void, delayMs: number): () => void {
    const timer = { dueMs: this.passedMs + delayMs, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Passes in one jump, as it does for a process that was suspended, and then calls the timers that it passed. */
  tick(ms: number): void {
    this.passedMs += ms;
    for (const timer of [...this.timers].sort((a, b) => a.dueMs - b.dueMs)) {
      if (timer.dueMs <= this.passedMs && this.timers.delete(timer)) timer.callback();
    }
  }
}
