// Episodes a second on the inbox week, with its scripted agent, grading and the results file; and memory as they go.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Episode } from "../dist/scenario/index.js";
import { sweep } from "../dist/sweep/index.js";
import assistant from "../docs/examples/inbox-week/assistant.js";
import { liveBytes, printTable } from "./support/measure.js";

const SCENARIO = fileURLToPath(new URL("../docs/examples/inbox-week/scenario.yaml", import.meta.url));
const WEIGHED_AGENT = fileURLToPath(new URL("support/weighed-assistant.js", import.meta.url));

/** The last is short of the sweep's end, so that the threads are still there to answer. */
const WEIGH_AT = [10_000, 25_000, 50_000, 75_000, 99_000];

/** By this many episodes, the threads have started and their code is compiled. */
const WARM = 10_000;

const rateSince = (startedMs, episodes) => Math.round((episodes * 1000) / (performance.now() - startedMs));

async function sweepRates(episodes, threads, agent = undefined, watch = () => {}) {
  const out = mkdtempSync(join(tmpdir(), "tickless-"));
  const startedMs = performance.now();
  let warm;
  const onProgress = ({ done }) => {
    if (done >= WARM) warm ??= { done, ms: performance.now() };
    watch(done);
  };
  try {
    const { agents } = await sweep(SCENARIO, { seeds: `1-${episodes}`, agent, threads, out, onProgress });
    if (agents[0].passed !== episodes) throw new Error(`only ${agents[0].passed} of ${episodes} episodes passed`);
    return { whole: rateSince(startedMs, episodes), warm: rateSince(warm.ms, episodes - warm.done) };
  } finally {
    rmSync(out, { recursive: true });
  }
}

async function stepRate(episodes) {
  const episode = new Episode(SCENARIO);
  const turn = { callTool: (name, args) => episode.callTool(name, args) };
  const startedMs = performance.now();
  for (let seed = 1; seed <= episodes; seed++) {
    const agent = assistant();
    let step = await episode.reset(seed);
    while (step.message !== null) step = await episode.step(await agent(turn));
    if (!step.passed) throw new Error(`seed ${seed} did not pass`);
  }
  return rateSince(startedMs, episodes);
}

/** Resident memory also counts garbage and pages that V8 keeps in reserve, so what is held is read after a collection. */
async function weigh(episodes, threads) {
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  const resident = process.memoryUsage.rss();
  const own = liveBytes();
  const channel = new BroadcastChannel("memory");
  const held = [];
  await new Promise((resolve) => {
    channel.onmessage = ({ data }) => held.push(data) === threads && resolve();
    channel.postMessage("weigh");
    // A thread that never answers must not keep the process alive.
    channel.unref();
  });
  channel.close();
  return {
    episodes,
    "held by the coordinator": megabytes(own),
    "held by each thread": held.map(megabytes).join(", "),
    "resident, whole process": megabytes(resident),
  };
}

const two = await sweepRates(60_000, 2);
const one = await sweepRates(40_000, 1);
const row = (way, { whole, warm }) => ({
  way,
  "from a cold start": whole,
  "once warm": warm ?? "",
  "warm, to one thread": warm ? (warm / one.warm).toFixed(2) : "",
});

printTable("Graded episodes of the inbox week, a second", [
  row("sweep of 40,000 on one thread", one),
  row("sweep of 60,000 on two threads", two),
  row("Episode, 5,000 through reset and step", { whole: await stepRate(5000) }),
]);

// Forced collections slow the threads down, so this sweep is not the one that is timed.
const memory = [];
await sweepRates(100_000, 2, WEIGHED_AGENT, (done) => {
  if (done >= WEIGH_AT[memory.length]) memory.push(weigh(done, 2));
});
printTable("Memory during a sweep on two threads, MB", await Promise.all(memory));
