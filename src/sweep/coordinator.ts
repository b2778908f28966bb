import type { Queue, QueueEvents } from "bullmq";
import { untilAborted } from "./abort.js";
import { changedParts, type Fingerprint } from "./fingerprint.js";
import { type JobData, type JobTemplate, templateOf } from "./jobs.js";
import { connectRedis, queueName, type Refusal, refusalChannel, SILENCE_MS } from "./redis.js";
import { type Backend, brokenOutcome, type Outcome, type Run, type Setup, type Workload } from "./runs.js";

/** Jobs are added as others finish, so that neither this process nor Redis holds a whole sweep. */
const JOBS_AT_ONCE = 1000;

/** A finished job waits a week for a sweep that was killed. */
const JOB_OPTIONS = { removeOnComplete: { age: 7 * 24 * 3600 }, removeOnFail: true };

interface Coordination {
  url: string;
  queue: string | undefined;
  setup: Setup;
  fingerprint: Fingerprint;
  warn: (message: string) => void;
}

function refusalInWords({ host, message, parts }: Refusal, fingerprint: Fingerprint): string {
  const changed = parts ? changedParts(fingerprint.parts, parts) : [];
  return `a worker on ${host} refused: ${message}${changed.length > 0 ? `. Not the same: ${changed.join(", ")}` : ""}`;
}

async function runJobs(
  queue: Queue<JobData, Outcome>,
  events: QueueEvents,
  template: JobTemplate,
  workload: Workload,
): Promise<void> {
  const { runs, deliver, signal } = workload;
  // BullMQ's own `waitUntilFinished` leaves a rejection unhandled when the connection drops.
  const unfinished = new Map<string, { run: Run; finish(outcome: Outcome): void }>();
  events.on("completed", ({ jobId, returnvalue }) => unfinished.get(jobId)?.finish(returnvalue as unknown as Outcome));
  events.on("failed", ({ jobId, failedReason }) => {
    const job = unfinished.get(jobId);
    job?.finish(brokenOutcome(job.run, "worker_failed", failedReason));
  });
  const lane = async (): Promise<void> => {
    for (let next = runs.next(); !next.done && !signal.aborted; next = runs.next()) {
      const run = next.value;
      // With the same id, a resumed sweep finds the job that it left, waiting, running or done, and adds no other.
      const jobId = `${template.sweep}-${template.hash}-${run.agent}-${run.seed}`;
      const finished = new Promise<Outcome>((finish) => unfinished.set(jobId, { run, finish }));
      await queue.add("run", { ...run, template }, { ...JOB_OPTIONS, jobId });
      const outcome = (await queue.getJob(jobId))?.returnvalue ?? (await finished);
      deliver([{ ...outcome, ...run }]);
      await queue.remove(jobId);
      unfinished.delete(jobId);
    }
  };
  try {
    await untilAborted(() => Promise.all(Array.from({ length: JOBS_AT_ONCE }, lane)), signal);
  } finally {
    // Workers must not go on spending on a sweep that was stopped.
    await Promise.allSettled([...unfinished.keys()].map((jobId) => queue.remove(jobId)));
  }
}

/** Has BullMQ's workers do the runs. Without Redis the sweep ends, since the jobs that it waits for may be gone. */
export function redisBackend({ url, queue: name, setup, fingerprint, warn }: Coordination): Backend {
  return async (workload) => {
    const { bullmq, client, address } = await connectRedis(url, false);
    const template = templateOf(setup, workload.id, fingerprint.hash);
    const subscriber = client.duplicate();
    const lost = new AbortController();
    const lose = (): void => lost.abort(new Error(`lost Redis at ${address}. The same command resumes the sweep`));
    lost.signal.addEventListener("abort", () => client.disconnect());
    for (const each of [client, subscriber]) each.on("error", lose).on("end", lose);
    subscriber.on("message", (_, text) => warn(refusalInWords(JSON.parse(text), fingerprint)));
    let events: QueueEvents | undefined;
    try {
      await subscriber.subscribe(refusalChannel(template));
      // Reading events from a known instant leaves no gap before the first read.
      const [seconds] = await client.time();
      const reading = { lastEventId: `${seconds}000-0`, blockingTimeout: SILENCE_MS / 5 };
      events = new bullmq.QueueEvents(queueName(name), { connection: client, ...reading });
      const queue = new bullmq.Queue<JobData, Outcome>(queueName(name), { connection: client });
      events.on("error", lose).on("ioredis:close", lose);
      queue.on("error", lose);
      if ((await queue.getWorkersCount()) === 0)
        warn("no worker is connected yet: start `tickless worker --redis URL`");
      await runJobs(queue, events, template, { ...workload, signal: AbortSignal.any([workload.signal, lost.signal]) });
    } catch (error) {
      throw lost.signal.reason ?? error;
    } finally {
      await events?.close().catch(lose);
      subscriber.disconnect();
      client.disconnect();
    }
  };
}
