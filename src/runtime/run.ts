import { type Kernel, LIMITS } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import type { RunOptions } from "./types.js";

/** Ends a wait: well, or with an error. */
export type Conclude = (failure?: { error: unknown }) => void;

/** One `runUntil`. It holds the clock from when it is made, and says when it is over. */
export class Run {
  private readonly kernel: Kernel;
  /** Infinity for no bound. */
  private readonly end: number;
  private readonly maxEvents: number;
  private readonly stopWhen: (() => boolean) | undefined;
  private readonly eventsBefore: number;
  private readonly seqBefore: number;
  private onEnd: Conclude | null;

  constructor(kernel: Kernel, end: number, { maxEvents = LIMITS.events, stopWhen }: RunOptions, onEnd: Conclude) {
    if (!(maxEvents >= 1)) throw new InputError(`maxEvents: expected at least 1, got ${quote(maxEvents)}`);
    if (end !== Infinity) kernel.clock.requireReachable(end);
    this.kernel = kernel;
    this.end = end;
    this.maxEvents = Math.floor(maxEvents);
    this.stopWhen = stopWhen;
    this.eventsBefore = kernel.eventCount;
    this.seqBefore = kernel.lastSeq;
    this.onEnd = onEnd;
    // With `stopWhen` there is a question to ask before each move, so the kernel may not move by itself.
    kernel.holdClock(stopWhen ? -Infinity : end);
  }

  get eventsLeft(): number {
    return this.maxEvents - (this.kernel.eventCount - this.eventsBefore);
  }

  conclude(failure?: { error: unknown }): void {
    const { onEnd } = this;
    this.onEnd = null;
    onEnd?.(failure);
  }

  /** Takes a settled kernel to its next event, or ends the run. */
  moveOn(): void {
    const { kernel } = this;
    try {
      const stops = this.stopWhen?.();
      if (this.onEnd === null || !kernel.settled) return;
      const event = kernel.nextEventAt ?? Infinity;
      if (!stops && event !== Infinity && event <= this.end && this.eventsLeft <= 0) throw this.pastLimit();
      // With no bound, an event that the kernel has left lies past the limit on elapsed time, and this refuses it.
      const next = Math.min(event, this.end);
      if (!stops && next !== Infinity) kernel.advance(next);
      if (stops || kernel.settled) this.conclude();
    } catch (error) {
      this.conclude({ error });
    }
  }

  /** Ends the run if the kernel is about to take one event too many. */
  enforceLimit(): void {
    const { kernel } = this;
    if (this.eventsLeft <= 0 && kernel.betweenEvents && kernel.ready) this.conclude({ error: this.pastLimit() });
  }

  private pastLimit(): InputError {
    const busiest = this.kernel.busiestTrigger(this.seqBefore);
    const blame = busiest === null ? "" : `; the busiest trigger is ${quote(busiest)}`;
    return new InputError(`the run stopped at its limit of ${this.maxEvents} events (maxEvents)${blame}`, "limit");
  }
}
