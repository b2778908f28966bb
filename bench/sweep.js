// Episodes a second on the inbox week, with its scripted agent, grading and the results file; and memory as they go.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Episode } from "../dist/scenario/index.js";
import { sweep } from "../dist/sweep/index.js";
import assistant from "../docs/examples/inbox-week/assistant.js";
import { printTable } from "./support/measure.js";

const SCENARIO = fileURLToPath(new URL("../docs/examples/inbox-week/scenario.yaml", import.meta.url));

/** The rate is that of the whole call, with the start of its threads and their warming up. */
async function sweepRate(episodes, threads, onProgress) {
  const out = mkdtempSync(join(tmpdir(), "tickless-"));
  try {
    const started = performance.now();
    const { agents } = await sweep(SCENARIO, { seeds: `1-${episodes}`, threads, out, onProgress });
    if (agents[0].passed !== episodes) throw new Error(`only ${agents[0].passed} of ${episodes} episodes passed`);
    return episodes / ((performance.now() - started) / 1000);
  } finally {
    rmSync(out, { recursive: true });
  }
}

async function stepRate(episodes) {
  const episode = new Episode(SCENARIO);
  const turn = { callTool: (name, args) => episode.callTool(name, args) };
  const started = performance.now();
  for (let seed = 1; seed <= episodes; seed++) {
    const agent = assistant();
    let step = await episode.reset(seed);
    while (step.message !== null) step = await episode.step(await agent(turn));
    if (!step.passed) throw new Error(`seed ${seed} did not pass`);
  }
  return episodes / ((performance.now() - started) / 1000);
}

const memory = [];
const two = await sweepRate(100_000, 2, ({ done }) => {
  if (done < (memory.length + 1) * 20_000) return;
  memory.push({ episodes: done, "resident, MB": Math.round(process.memoryUsage.rss() / 1e6) });
});
const one = await sweepRate(50_000, 1);
const row = (way, rate) => ({ way, "episodes a second": Math.round(rate), "to one thread": (rate / one).toFixed(2) });

printTable("Graded episodes of the inbox week", [
  row("sweep of 50,000 on one thread", one),
  row("sweep of 100,000 on two threads", two),
  row("Episode, stepped 5,000 times over", await stepRate(5000)),
]);
printTable("Memory of the whole process during the sweep on two threads", memory);
