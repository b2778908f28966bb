import type { InstructionEffect, Kernel, ToolEffect } from "../kernel/index.js";
import { InputError, MILLISECOND } from "../time/index.js";
import { after, afterOthers } from "./real-time.js";
import { type Conclude, Run } from "./run.js";
import { Slice } from "./slice.js";
import type { EventStream } from "./stream.js";
import type { RealTime, RunOptions } from "./types.js";
import { type Awaited, Waiters } from "./waiters.js";

export interface Performer {
  callTool(effect: ToolEffect): void;
  instruct(effect: InstructionEffect): void;
}

/** Work that a call sets off is not split for this many steps, so its order never depends on the machine's speed. */
const FREE_STEPS = 64;

/** Takes the kernel's effects and has them performed. It owns the run, the one timer and all that waits on the kernel. */
export class Driver {
  private readonly kernel: Kernel;
  private readonly stream: EventStream;
  private readonly realTime: RealTime;
  private readonly performer: Performer;
  private readonly slice: Slice;
  private readonly waiters = new Waiters();
  private readonly endedHolds: number[] = [];
  private run: Run | null = null;
  private working = false;
  private woken = false;
  private yielding = false;
  private cancelTimer: (() => void) | null = null;
  /** Set once the simulation is closed, or a listener has thrown. */
  private stopped: { error: unknown } | null = null;

  constructor(kernel: Kernel, stream: EventStream, realTime: RealTime, performer: Performer) {
    this.kernel = kernel;
    this.stream = stream;
    this.realTime = realTime;
    this.performer = performer;
    this.slice = new Slice(realTime);
    this.slice.restart(FREE_STEPS);
    kernel.reportHoldsInto(this.endedHolds);
  }

  get isRunning(): boolean {
    return this.run !== null;
  }

  requireOpen(): void {
    if (this.stopped !== null) throw this.stopped.error;
  }

  requireNoRun(): void {
    this.requireOpen();
    if (this.run !== null) throw new InputError("a run is under way, and it has the clock until it ends", "conflict");
  }

  /** A still clock needs no reading, unless it is about to start. */
  readRealTime(starting = false): void {
    if (starting || this.kernel.clock.flowing)
      this.kernel.readRealTime(Math.round(this.realTime.nowMs() * MILLISECOND));
  }

  /** Tells the listeners what has happened. One that throws stops the simulation, since its record is no longer whole. */
  announce(): void {
    try {
      this.stream.deliver();
    } catch (error) {
      this.stop(error);
    }
    this.requireOpen();
  }

  /** After a write. Its work starts once the writer's own code has had its turn. */
  changed(): void {
    if (this.stream.heard) this.announce();
    if (this.woken || this.working) return;
    this.woken = true;
    // Fake timers replace `queueMicrotask`, but leave promises alone.
    void Promise.resolve().then(() => {
      this.woken = false;
      this.work();
    });
  }

  /** Does what is due before a call is looked at. A settled kernel can be ready too, but only for a run to move its clock. */
  catchUp(): void {
    this.requireOpen();
    this.readRealTime();
    if (this.kernel.ready && !this.kernel.settled) this.work();
  }

  /** Does what a call has set off. If that outlasts a slice, the promise tells when it is done. */
  workThrough(): Promise<void> | null {
    const behindAlready = this.yielding || this.run !== null;
    this.work();
    this.requireOpen();
    return behindAlready || !this.yielding || this.kernel.clock.flowing ? null : this.until("caught up");
  }

  /** It is answered when work pauses. */
  until(awaited: Awaited, signal?: AbortSignal): Promise<void> {
    return this.promise(signal, (conclude) => this.waiters.add(awaited, conclude));
  }

  /** Answers a held call, though its fires go on. */
  endHold(id: number): void {
    this.endedHolds.push(id);
    this.work();
  }

  /** `resolveEnd` is asked after the last reading of real time, so that "from now" is exact. */
  runTo(resolveEnd: () => number, options: RunOptions): Promise<void> {
    return this.promise(options.signal, (conclude) => {
      this.requireNoRun();
      this.kernel.clock.requireArmed();
      this.readRealTime();
      const run = new Run(this.kernel, resolveEnd(), options, (failure) => {
        this.releaseClock();
        conclude(failure ?? this.stopped ?? undefined);
      });
      this.run = run;
      this.slice.restart(4);
      return (failure) => run.conclude(failure);
    });
  }

  /** Ends all that waits, for good. */
  stop(error: unknown): void {
    if (this.stopped !== null) return;
    this.stopped = { error };
    this.cancelTimer?.();
    this.run?.conclude(this.stopped);
    this.waiters.failAll(this.stopped);
  }

  /** Works until the kernel must wait for something, or the slice is over. It never throws. */
  work(): void {
    if (this.working || this.stopped !== null) return;
    this.working = true;
    try {
      if (!this.yielding && !this.workOneSlice()) this.yieldToOthers();
      if (this.stream.heard) this.announce();
    } catch (error) {
      this.stop(error);
    }
    this.working = false;
    if (this.stopped === null) this.pause();
  }

  /** False if the slice ended first. */
  private workOneSlice(): boolean {
    const { kernel, slice, stream } = this;
    for (;;) {
      if (stream.heard) this.announce();
      if (this.stopped !== null) return true;
      this.run?.enforceLimit();
      if (!kernel.ready) {
        if (this.run === null || !kernel.settled) return true;
        this.run.moveOn();
        if (!kernel.ready) continue;
      }
      const { waitsForExecutors } = kernel;
      const steps = Math.min(slice.nextStride(waitsForExecutors), Math.max(1, this.run?.eventsLeft ?? Infinity));
      if (steps === 0) return false;
      slice.spend(this.takeSteps(steps), waitsForExecutors);
    }
  }

  /** The hot loop. Gives how many steps it took. It stops at an instruction, which changes how slices end. */
  private takeSteps(most: number): number {
    const { kernel, stream, performer } = this;
    let steps = 0;
    while (steps < most && this.stopped === null) {
      steps += 1;
      const effect = kernel.takeEffect();
      if (effect === null) {
        if (!kernel.ready) break;
      } else if (effect.type === "tool") {
        performer.callTool(effect);
      } else {
        performer.instruct(effect);
        break;
      }
      if (stream.heard) this.announce();
    }
    return steps;
  }

  private releaseClock(): void {
    const { kernel, stream } = this;
    this.run = null;
    if (kernel.clock.rate > 0) this.readRealTime(true);
    kernel.releaseClock();
    if (this.stopped !== null) return;
    if (stream.heard) stream.push({ type: "clock", at: kernel.now, write: "run_until", state: kernel.clock.view() });
    try {
      this.changed();
    } catch {
      // A listener has thrown, which `stopped` now holds for the run to report.
    }
  }

  private yieldToOthers(): void {
    this.yielding = true;
    afterOthers(() => {
      this.yielding = false;
      // A clock that outruns its work would never settle if it moved on between slices.
      if (!this.kernel.ready) this.readRealTime();
      this.work();
    });
  }

  /** Work has stopped for now: answers those who wait, and sets the timer for the next event. */
  private pause(): void {
    const { kernel, waiters, endedHolds } = this;
    if (endedHolds.length > 0) for (const id of endedHolds.splice(0)) waiters.release(id);
    if (!this.yielding) waiters.release("caught up");
    if (kernel.settled) waiters.release("settled");
    if (this.run === null && kernel.settled) this.slice.restart(FREE_STEPS);
    this.cancelTimer?.();
    this.cancelTimer = null;
    // Work that is due and cannot start waits for a tool's answer or for the next slice, and either brings us back.
    const micros = kernel.realTimeToNextEvent;
    if (micros === Infinity || micros === 0) return;
    this.cancelTimer = after(this.realTime, Math.ceil(micros / MILLISECOND), () => {
      this.readRealTime();
      this.work();
    });
  }

  /** A promise for something that `begin` sets going, and that a signal can end early. */
  private promise(signal: AbortSignal | undefined, begin: (conclude: Conclude) => Conclude): Promise<void> {
    return new Promise((resolve, reject) => {
      this.requireOpen();
      signal?.throwIfAborted();
      const abort = (): void => endEarly({ error: signal?.reason });
      const endEarly = begin((failure) => {
        signal?.removeEventListener("abort", abort);
        if (failure === undefined) resolve();
        else reject(failure.error);
      });
      signal?.addEventListener("abort", abort);
      this.changed();
    });
  }
}
