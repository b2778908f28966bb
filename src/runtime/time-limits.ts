import { after } from "./real-time.js";
import { type Outcome, returned, thrown, unanswered } from "./reply.js";
import type { RealTime } from "./types.js";

interface Pending {
  readonly deadlineMs: number;
  readonly name: string;
  readonly seconds: number;
  readonly done: (outcome: Outcome) => void;
}

/** Gives up on promises that take too long. One timer serves them all, since setting one costs more than most calls. */
export class TimeLimits {
  private readonly realTime: RealTime;
  private readonly pending = new Set<Pending>();
  private cancelTimer: (() => void) | null = null;
  private timerAtMs = Infinity;

  constructor(realTime: RealTime) {
    this.realTime = realTime;
  }

  /** Calls `done` once: with the promise's outcome, or with a timeout. */
  watch(promise: PromiseLike<unknown>, name: string, seconds: number, done: (outcome: Outcome) => void): void {
    const nowMs = this.realTime.nowMs();
    const entry: Pending = { deadlineMs: nowMs + seconds * 1000, name, seconds, done };
    this.pending.add(entry);
    if (entry.deadlineMs < this.timerAtMs) this.setTimer(entry.deadlineMs, nowMs);
    Promise.resolve(promise).then(
      (value) => this.end(entry, returned(value)),
      (error: unknown) => this.end(entry, thrown(error)),
    );
  }

  abandonAll(reason: string): void {
    for (const entry of this.pending) this.end(entry, unanswered("lost", reason));
  }

  private end(entry: Pending, outcome: Outcome): void {
    if (!this.pending.delete(entry)) return;
    entry.done(outcome);
    // `done` has often started the next call, which then keeps the timer.
    if (this.pending.size === 0) this.setTimer(Infinity, 0);
  }

  private setTimer(atMs: number, nowMs: number): void {
    this.cancelTimer?.();
    this.timerAtMs = atMs;
    this.cancelTimer = atMs === Infinity ? null : after(this.realTime, Math.ceil(atMs - nowMs), () => this.expire());
  }

  private expire(): void {
    const nowMs = this.realTime.nowMs();
    const late = [...this.pending].filter(({ deadlineMs }) => deadlineMs <= nowMs);
    let nextMs = Infinity;
    for (const { deadlineMs } of this.pending) if (deadlineMs > nowMs) nextMs = Math.min(nextMs, deadlineMs);
    this.setTimer(nextMs, nowMs);
    for (const entry of late) {
      this.end(
        entry,
        unanswered("timeout", `${entry.name} did not answer within its time limit of ${entry.seconds} s`),
      );
    }
  }
}
