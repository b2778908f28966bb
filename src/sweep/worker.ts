import { hostname } from "node:os";
import type { Job } from "bullmq";
import { parseWith } from "../spec/index.js";
import { InputError, messageOf } from "../time/errors.js";
import { untilAborted } from "./abort.js";
import type { Fingerprint } from "./fingerprint.js";
import { type JobData, type JobTemplate, jobSchema, setupOf } from "./jobs.js";
import { capacityOf, warnerOf } from "./options.js";
import { Pool } from "./pool.js";
import { connectRedis, queueName, type Refusal, refusalChannel } from "./redis.js";
import type { Outcome } from "./runs.js";
import type { WorkerOptions } from "./types.js";

/** Runs are on other threads, so a worker that lives renews its locks on time, and a dead one's jobs move on soon. */
const LEASES = { lockDuration: 10_000, stalledInterval: 2000, maxStalledCount: 3 };

class CopyDiffers extends InputError {
  readonly parts: Fingerprint["parts"];

  constructor(scenario: string, parts: Fingerprint["parts"]) {
    super(`its copy of ${scenario}, with its modules and agents, differs from the sweep's`, "conflict");
    this.parts = parts;
  }
}

/** A pool for each sweep that has runs under way here, and for the latest. */
class Pools {
  private readonly byTemplate = new Map<string, { pool: Pool; runs: number }>();
  private readonly start: (template: JobTemplate) => Pool;

  constructor(start: (template: JobTemplate) => Pool) {
    this.start = start;
  }

  async run({ template, agent, seed }: JobData): Promise<Outcome> {
    const key = JSON.stringify(template);
    if (!this.byTemplate.has(key)) void this.close(({ runs }) => runs === 0);
    const held = this.byTemplate.get(key) ?? { pool: this.start(template), runs: 0 };
    this.byTemplate.set(key, held);
    held.runs++;
    try {
      const { fingerprint } = await held.pool.describe();
      if (fingerprint.hash !== template.hash) throw new CopyDiffers(template.scenario, fingerprint.parts);
      return (await held.pool.run([{ agent, seed }]))[0] as Outcome;
    } finally {
      held.runs--;
    }
  }

  async close(which: (held: { runs: number }) => boolean = () => true): Promise<void> {
    const closing = [...this.byTemplate].filter(([, held]) => which(held));
    for (const [key] of closing) this.byTemplate.delete(key);
    await Promise.all(closing.map(([, { pool }]) => pool.close()));
  }
}

/**
 * Does the runs of sweeps until the signal stops it, and then hands back those that are under way.
 * It rejects if a sweep asks for a scenario of which it has no true copy.
 */
export async function work(options: WorkerOptions): Promise<void> {
  const capacity = capacityOf(options);
  const name = queueName(options.queue);
  const warn = warnerOf(options);
  const { bullmq, client, address } = await connectRedis(options.redis, true);
  const pools = new Pools((template) => new Pool(setupOf(template, options), capacity, warn));
  const refused = new AbortController();
  const stopped = AbortSignal.any([refused.signal, ...(options.signal ? [options.signal] : [])]);

  const refuse = async ({ template }: JobData, error: unknown): Promise<void> => {
    const message = messageOf(error);
    const refusal: Refusal = { host: hostname(), message, ...(error instanceof CopyDiffers && { parts: error.parts }) };
    const listeners = await client.publish(refusalChannel(template), JSON.stringify(refusal));
    // What a sweep that is long gone left in the queue must not stop every worker.
    if (listeners === 0) {
      warn(`dropped the jobs of a sweep that is no longer running, which the worker refuses: ${message}`);
      throw new bullmq.UnrecoverableError(message);
    }
    refused.abort(new InputError(`the worker refuses: ${message}`, "conflict"));
  };

  const handle = async (job: Job, token?: string): Promise<Outcome> => {
    const data = parseWith(jobSchema, job.data, "the job");
    try {
      return await untilAborted(() => pools.run(data), stopped);
    } catch (error) {
      if (!stopped.aborted) await refuse(data, error);
      await job.moveToWait(token);
      throw new bullmq.WaitingError();
    }
  };

  const worker = new bullmq.Worker(name, handle, { connection: client, concurrency: capacity.concurrency, ...LEASES });
  worker.on("error", (error) => warn(`Redis at ${address}: ${messageOf(error)}`));
  try {
    await worker.waitUntilReady();
    options.onReady?.();
    await untilAborted(() => new Promise(() => {}), stopped);
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    // Without Redis no job can be handed back, so none is waited for.
    await worker.close(client.status !== "ready");
    await pools.close();
    client.disconnect();
  }
}
