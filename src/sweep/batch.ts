// Runs go to a thread in batches, since a message costs about as much as a short run.
import type { Run } from "./runs.js";

/** A thread gives a batch back after this long, done or not, so that results are written as they come. */
export const BATCH_MS = 50;

/** The places in a batch's `status`. */
export const THREAD_ID = 0;
/** The index of the run under way, or -1 if a death of the thread may not be its doing. */
export const RUN_INDEX = 1;
/** By `Date.now()`. Past it, the thread is stuck. */
export const DEADLINE_MS = 2;
/** The pool sets it to 1 when the run is to end early. */
export const STOP = 3;

export interface Batch {
  runs: Run[];
  /** What the scenario's fingerprint was when the sweep began. */
  hash: string;
  /** Shared memory, which still tells what the thread was doing once it has hung or died. */
  status: Float64Array;
}

export function newBatch(runs: Run[], hash: string): Batch {
  const status = new Float64Array(new SharedArrayBuffer(4 * Float64Array.BYTES_PER_ELEMENT));
  status[RUN_INDEX] = -1;
  return { runs, hash, status };
}

/** An error loses its class between threads, so a refusal travels as a value. */
export type Answer<T> = { value: T } | { refusal: string };
