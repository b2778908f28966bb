import { LONGEST_TIMER_MS } from "../time/index.js";

/** A timer for a real-time limit. Infinity sets none. */
export function startTimer(seconds: number, callback: () => void): NodeJS.Timeout | undefined {
  if (seconds === Number.POSITIVE_INFINITY) return undefined;
  return setTimeout(callback, Math.min(seconds * 1000, LONGEST_TIMER_MS));
}

/** Adds up the real time of jobs that run one at a time, the one under way included. */
export class Stopwatch {
  private finishedMs = 0;
  private startedMs: number | null = null;

  get isRunning(): boolean {
    return this.startedMs !== null;
  }

  get elapsedMs(): number {
    return this.finishedMs + (this.startedMs === null ? 0 : performance.now() - this.startedMs);
  }

  async time<T>(job: () => Promise<T>): Promise<T> {
    this.startedMs = performance.now();
    try {
      return await job();
    } finally {
      this.finishedMs = this.elapsedMs;
      this.startedMs = null;
    }
  }
}
