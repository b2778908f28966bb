import { untilAborted } from "./abort.js";
import { BATCH_MS } from "./batch.js";
import type { Pool } from "./pool.js";
import type { Backend, Run } from "./runs.js";

const MAX_BATCH = 256;

/** Does the runs on this machine's threads, in as many lanes as may be under way at once. */
export function localBackend(pool: Pool, concurrency: number): Backend {
  return async ({ runs, deliver, signal }) => {
    const lane = async (): Promise<void> => {
      let held: Run[] = [];
      for (let size = 1; ; ) {
        while (held.length < size) {
          const next = runs.next();
          if (next.done) break;
          held.push(next.value);
        }
        if (held.length === 0) return;
        const startedMs = performance.now();
        const outcomes = await pool.run(held);
        // A batch grows to what fits in its time, so slow runs go one by one and no lane hoards them.
        const fitting = Math.floor((outcomes.length * BATCH_MS) / (performance.now() - startedMs));
        size = Math.max(Math.min(fitting, 2 * size, MAX_BATCH), 1);
        deliver(outcomes);
        const done = new Set(outcomes.map(keyOf));
        held = held.filter((run) => !done.has(keyOf(run)));
      }
    };
    await untilAborted(() => Promise.all(Array.from({ length: concurrency }, lane)), signal);
  };
}

function keyOf({ agent, seed }: Run): string {
  return `${agent} ${seed}`;
}
