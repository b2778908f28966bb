import { setTimeout } from "node:timers/promises";
import { Piscina } from "piscina";
import { InputError, messageOf } from "../time/errors.js";
import { type Answer, type Batch, DEADLINE_MS, newBatch, RUN_INDEX, STOP, THREAD_ID } from "./batch.js";
import type { Capacity } from "./options.js";
import type { Description } from "./runner.js";
import { brokenOutcome, type Outcome, type Run, type Setup } from "./runs.js";

/** The path is the same from `src` and from `dist`. */
const THREAD_FILE = new URL("../../dist/sweep/thread.js", import.meta.url).href;

/** A thread that is not stuck ends a run by itself at its deadline, and keeps its record. */
const GRACE_MS = 1000;

/** Why a thread gave no answer, and the index of the run that it was on (-1 if that is not known). */
interface Loss {
  reason: "timeout" | "thread_died";
  message: string;
  index: number;
}

function unwrap<T>(answer: Answer<T>): T {
  if ("refusal" in answer) throw new InputError(answer.refusal);
  return answer.value;
}

/** Worker threads that have each loaded one setup. A run that hangs or kills its thread costs no other its result. */
export class Pool {
  private readonly setup: Setup;
  private readonly warn: (message: string) => void;
  private readonly threads: Piscina;
  private readonly sharesThreads: boolean;
  /** One more thread, which takes one run at a time. */
  private solitary: Piscina | undefined;
  private description: Promise<Description> | undefined;
  private readonly underWay = new Map<Float64Array, Promise<unknown>>();
  private isClosed = false;

  constructor(setup: Setup, { threads, concurrency }: Capacity, warn: (message: string) => void) {
    this.setup = setup;
    this.warn = warn;
    this.sharesThreads = concurrency > threads;
    this.threads = this.start(threads, Math.ceil(concurrency / threads));
  }

  /** Rejects if the scenario does not load. */
  describe(): Promise<Description> {
    this.description ??= this.ask<Description>(this.threads, newBatch([], ""), "describe").then((answer) => {
      if (!("reason" in answer)) return answer;
      throw new Error(`cannot load ${this.setup.file} with its modules and agents: ${answer.message}`);
    });
    return this.description;
  }

  /** Gives the outcomes of some of the runs, and at least one. */
  async run(runs: Run[]): Promise<Outcome[]> {
    const answer = await this.attempt(this.threads, runs);
    if (Array.isArray(answer)) return answer;
    const culprit = this.sharesThreads ? undefined : runs[answer.index];
    if (culprit) return [brokenOutcome(culprit, answer.reason, answer.message)];
    return Promise.all(runs.map((run) => this.runAlone(run, answer)));
  }

  /** Runs under way get a moment to end what they started, such as an agent's process, which would outlive a thread. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const status of this.underWay.keys()) status[STOP] = 1;
    await Promise.race([Promise.allSettled(this.underWay.values()), setTimeout(GRACE_MS, null, { ref: false })]);
    await Promise.all([this.threads.destroy(), this.solitary?.destroy()]);
  }

  /** Any run on a lost thread may have been the cause, so each is done again where it can only be its own. */
  private async runAlone(run: Run, loss: Loss): Promise<Outcome> {
    this.warn(`a thread was lost (${loss.message}), so the runs that it held are done again one at a time`);
    this.solitary ??= this.start(1, 1);
    const answer = await this.attempt(this.solitary, [run]);
    return Array.isArray(answer) ? (answer[0] as Outcome) : brokenOutcome(run, answer.reason, answer.message);
  }

  private async attempt(threads: Piscina, runs: Run[]): Promise<Outcome[] | Loss> {
    const batch = newBatch(runs, (await this.describe()).fingerprint.hash);
    return this.ask<Outcome[]>(threads, batch, "default");
  }

  /** Calls one of the thread's exports, and stops the thread if it passes the deadline that it has set itself. */
  private async ask<T>(threads: Piscina, batch: Batch, name: string): Promise<T | Loss> {
    const { status } = batch;
    let isStuck = false;
    const watchdog = setInterval(() => {
      if (status[THREAD_ID] === 0 || Date.now() < (status[DEADLINE_MS] as number) + GRACE_MS) return;
      isStuck = true;
      // Piscina's own abort would keep other runs off the thread.
      void threads.threads.find(({ threadId }) => threadId === status[THREAD_ID])?.terminate();
    }, GRACE_MS / 2);
    const running: Promise<Answer<T>> = threads.run(batch, { name });
    this.underWay.set(status, running);
    const [ended] = await Promise.allSettled([running]);
    this.underWay.delete(status);
    clearInterval(watchdog);

    // A run that the pool itself cut short has no result.
    if (this.isClosed) throw new Error("the pool is closed");
    if (ended.status === "fulfilled") return unwrap(ended.value);
    const index = status[RUN_INDEX] as number;
    return isStuck
      ? { reason: "timeout", message: "it hung past its time limit, and its thread was stopped", index }
      : { reason: "thread_died", message: `its thread died: ${messageOf(ended.reason)}`, index };
  }

  private start(count: number, runsEach: number): Piscina {
    const threads = new Piscina({
      filename: THREAD_FILE,
      workerData: this.setup,
      minThreads: count,
      maxThreads: count,
      concurrentTasksPerWorker: runsEach,
      // Waiting on atomics would freeze a module's timers and sockets between batches.
      atomics: "disabled",
      recordTiming: false,
      // A run's objects die young, and twice the default room for them halves the collections.
      resourceLimits: { maxYoungGenerationSizeMb: 96 },
    });
    threads.on("message", (message) => typeof message === "string" && this.warn(message));
    threads.on("error", (error) => this.warn(`a thread died between runs: ${messageOf(error)}`));
    return threads;
  }
}
