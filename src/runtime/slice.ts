import type { RealTime } from "./types.js";

const SLICE_MS = 10;
const LONGEST_STRIDE = 2048;
const COUNTED_SLICE = 1024;

/** Says when work has held the event loop for long enough. It reads the time rarely while steps are quick. */
export class Slice {
  private readonly realTime: RealTime;
  private stride = 1;
  private stepsLeft = 1;
  private countedSteps = 0;
  private startMs = Number.NaN;
  private lastReadMs = 0;

  constructor(realTime: RealTime) {
    this.realTime = realTime;
  }

  /** Starts afresh. The first steps are free, so that a short burst of work is never split. */
  restart(freeSteps: number): void {
    this.stride = 1;
    this.stepsLeft = freeSteps;
    this.startMs = Number.NaN;
  }

  /**
   * How many steps may be taken before asking again. Zero means that the slice is over. While executors are at work a
   * pause lets their answers overtake due work, so it is then set by a count, which a replay can repeat, not by the time.
   */
  nextStride(amongExecutors: boolean): number {
    if (!amongExecutors) {
      this.countedSteps = 0;
      return this.stepsLeft <= 0 && this.isOverByTheClock() ? 0 : this.stepsLeft;
    }
    const left = COUNTED_SLICE - this.countedSteps;
    if (left === 0) this.countedSteps = 0;
    return left;
  }

  spend(steps: number, amongExecutors: boolean): void {
    if (amongExecutors) this.countedSteps += steps;
    else this.stepsLeft -= steps;
  }

  private isOverByTheClock(): boolean {
    const nowMs = this.realTime.nowMs();
    const strideMs = nowMs - this.lastReadMs;
    this.lastReadMs = nowMs;
    if (Number.isNaN(this.startMs)) this.startMs = nowMs;
    else if (strideMs < SLICE_MS / 8) this.stride = Math.min(LONGEST_STRIDE, 2 * this.stride);
    else if (strideMs > SLICE_MS / 2) this.stride = Math.ceil((this.stride * SLICE_MS) / 4 / strideMs);
    this.stepsLeft = this.stride;
    if (nowMs - this.startMs < SLICE_MS) return false;
    this.startMs = Number.NaN;
    this.stepsLeft = 1;
    return true;
  }
}
