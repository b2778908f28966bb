// The entry point of a worker thread.
import { setImmediate } from "node:timers/promises";
import { parentPort, threadId, workerData } from "node:worker_threads";
import { InputError, messageOf } from "../time/errors.js";
import { type Answer, BATCH_MS, type Batch, DEADLINE_MS, RUN_INDEX, STOP, THREAD_ID } from "./batch.js";
import { warnerOf } from "./options.js";
import { type Description, loadRunner, type Runner } from "./runner.js";
import type { Outcome, Setup } from "./runs.js";

const HEARTBEAT_MS = 250;

/** Loading gets the time of a run, within these bounds: a short run's modules may still be large. */
const LOAD_SECONDS = { least: 10, most: 600 };

const setup = workerData as Setup;
const underWay = new Set<Float64Array>();
const warn = warnerOf({ warn: (message) => parentPort?.postMessage(message) });
let loading: Promise<Runner> | undefined;

// What a scenario's modules print is no result.
process.stdout.write = process.stderr.write.bind(process.stderr);

// An uncaught error may come from something that an earlier run left behind.
process.on("uncaughtExceptionMonitor", () => {
  for (const status of underWay) status[RUN_INDEX] = -1;
});

async function withRunner<T>({ status }: Batch, use: (runner: Runner) => T | Promise<T>): Promise<Answer<T>> {
  const loadSeconds = Math.min(Math.max(setup.timeoutSeconds, LOAD_SECONDS.least), LOAD_SECONDS.most);
  status[DEADLINE_MS] = Date.now() + loadSeconds * 1000;
  status[THREAD_ID] = threadId;
  loading ??= loadRunner(setup, warn);
  try {
    return { value: await use(await loading) };
  } catch (error) {
    return { refusal: messageOf(error) };
  }
}

async function runSome(runner: Runner, { runs, hash, status }: Batch): Promise<Outcome[]> {
  if (runner.description.fingerprint.hash !== hash) {
    throw new InputError("the scenario, a module or an agent changed while the sweep was running");
  }
  // One signal and one timer serve the batch, since making them is a real part of a short run.
  const limit = new AbortController();
  let runEndsMs = 0;
  // No timer fires in a thread that is caught in a loop, so the pool holds it to the turn's limit from outside.
  const beat = (): void => {
    if (Date.now() > runEndsMs || status[STOP] === 1) limit.abort();
    status[DEADLINE_MS] = Math.min(runEndsMs, Date.now() + runner.turnSeconds * 1000);
  };
  const heartbeat = setInterval(beat, HEARTBEAT_MS);
  const batchEndsMs = Date.now() + BATCH_MS;
  const outcomes: Outcome[] = [];
  underWay.add(status);
  for (const run of runs) {
    runEndsMs = Date.now() + setup.timeoutSeconds * 1000;
    status[RUN_INDEX] = outcomes.length;
    beat();
    outcomes.push(await runner.run(run, limit.signal));
    // A rejection that the run left unhandled surfaces here, before it can be taken for the next run's.
    await setImmediate();
    if (limit.signal.aborted || Date.now() > batchEndsMs) break;
  }
  underWay.delete(status);
  clearInterval(heartbeat);
  return outcomes;
}

export function describe(batch: Batch): Promise<Answer<Description>> {
  return withRunner(batch, (runner) => runner.description);
}

/** Gives the outcomes of the first runs of the batch, and at least one. */
export default function runBatch(batch: Batch): Promise<Answer<Outcome[]>> {
  return withRunner(batch, (runner) => runSome(runner, batch));
}
