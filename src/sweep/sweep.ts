import { resolve } from "node:path";
import { InputError } from "../time/errors.js";
import { untilAborted } from "./abort.js";
import type { Fingerprint } from "./fingerprint.js";
import { FILES, SweepFolder } from "./folder.js";
import { Ledger } from "./ledger.js";
import { localBackend } from "./local.js";
import { claimFolder } from "./manifest.js";
import { capacityOf, defaultFolder, setupFrom, warnerOf } from "./options.js";
import { Pool } from "./pool.js";
import type { Backend, Outcome, Setup } from "./runs.js";
import { Seeds } from "./seeds.js";
import { renderSummary } from "./summary-page.js";
import type { Summary, SweepOptions } from "./types.js";

interface SweepRequest {
  setup: Setup;
  seeds: Seeds;
  fingerprint: Fingerprint;
  options: SweepOptions;
}

function checkAgents({ agents }: Fingerprint): void {
  const twice = agents.find(({ name }, index) => agents.findIndex((other) => other.name === name) < index);
  if (twice) throw new InputError(`the agent ${twice.label} is given twice`);
}

async function sweepInto(folder: SweepFolder, request: SweepRequest, backend: Backend): Promise<Summary> {
  const { setup, seeds, fingerprint, options } = request;
  const { id, labels } = claimFolder(folder, fingerprint);
  const ledger = new Ledger(setup, seeds, folder, labels);
  await ledger.resume();
  options.onProgress?.(ledger.progress);
  // Runs that end after a fault or a stop find the folder closed.
  let isOver = false;
  const deliver = (outcomes: Outcome[]): void => {
    if (isOver) throw new Error("the sweep is over");
    ledger.enter(outcomes);
    options.onProgress?.(ledger.progress);
  };
  try {
    await backend({ id, runs: ledger.remaining(), deliver, signal: options.signal ?? new AbortController().signal });
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    isOver = true;
  }
  const summary = ledger.summary();
  folder.write(".", {
    [FILES.page]: renderSummary(summary),
    [FILES.summary]: `${JSON.stringify(summary, null, 2)}\n`,
  });
  return summary;
}

/**
 * Runs each agent on each seed, and appends the results to `results.jsonl`. Runs that the folder has are skipped.
 * Once the signal aborts, it resolves to the summary of what is done.
 */
export async function sweep(file: string, options: SweepOptions): Promise<Summary> {
  const { redis, signal = new AbortController().signal } = options;
  const setup = setupFrom(file, options);
  const seeds = new Seeds(options.seeds);
  const capacity = capacityOf(options);
  const warn = warnerOf(options);
  // With Redis, one thread here only checks the scenario and takes its fingerprint.
  const pool = new Pool(setup, redis === undefined ? capacity : { threads: 1, concurrency: 1 }, warn);
  let folder: SweepFolder | undefined;
  try {
    const { fingerprint, warnings } = await untilAborted(() => pool.describe(), signal);
    checkAgents(fingerprint);
    for (const warning of warnings) warn(warning);
    let backend = localBackend(pool, capacity.concurrency);
    if (redis !== undefined) {
      const { redisBackend } = await import("./coordinator.js");
      backend = redisBackend({ url: redis, queue: options.queue, setup, fingerprint, warn });
    }
    folder = new SweepFolder(resolve(setup.options.cwd, options.out ?? defaultFolder(setup)));
    return await sweepInto(folder, { setup, seeds, fingerprint, options }, backend);
  } finally {
    folder?.close();
    await pool.close();
  }
}
