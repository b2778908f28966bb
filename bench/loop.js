// Turns of an instant agent under next-env-event: in process, and through a gateway in another process.
import { fork } from "node:child_process";
import { once } from "node:events";
import { connectGateway, converse, loadHooks, localEnv, Timeline } from "../dist/agent/index.js";
import { Simulation } from "../dist/runtime/index.js";
import { median, printTable } from "./support/measure.js";

const TURNS = 10_100;
const WINDOW = 100;
const hooks = await loadHooks(["next-env-event"]);

/** One trigger is due each minute, however many there are. */
function makeWorld(count) {
  const sim = new Simulation({ tools: { tick: { run: () => null } } });
  const triggers = Array.from({ length: count }, (_, index) => ({
    id: `t${index}`,
    when: { type: "time", at: `PT${index + 1}M`, every: `PT${count}M` },
    actions: [{ type: "tool", tool: "tick" }],
  }));
  sim.setTime("2026-03-02T08:00:00Z");
  sim.register({ triggers });
  return sim;
}

async function timeTurns(env, maxTurns) {
  const startsMs = [];
  const agent = () => () => {
    startsMs.push(performance.now());
    return "Done.";
  };
  const { turns, error } = await converse({ timeline: new Timeline([env]), agent, prompt: "Go.", hooks, maxTurns });
  env.close();
  if (turns !== maxTurns) throw error ?? new Error(`only ${turns} turns were taken`);
  const gapsUs = startsMs.slice(1).map((ms, index) => (ms - startsMs[index]) * 1000);
  const around = (turn) => (turn < maxTurns ? median(gapsUs.slice(turn - WINDOW / 2, turn + WINDOW / 2)) : null);
  return {
    turns,
    "turns/s": (1000 * gapsUs.length) / (startsMs.at(-1) - startsMs[0]),
    "median µs": median(gapsUs),
    "µs at turn 100": around(100),
    "µs at turn 10,000": around(10_000),
  };
}

async function overHttp(triggers, maxTurns) {
  const gateway = fork(import.meta.filename, [String(triggers)]);
  try {
    const [url] = await once(gateway, "message");
    return await timeTurns(await connectGateway(url), maxTurns);
  } finally {
    gateway.kill();
  }
}

if (process.send) {
  const { serveControlPort } = await import("../dist/http/index.js");
  process.send((await serveControlPort(makeWorld(Number(process.argv[2])), { port: 0 })).url);
} else {
  const rows = [];
  await timeTurns(localEnv(makeWorld(10)), TURNS);
  for (const triggers of [10, 10_000]) {
    rows.push({ env: "in process", triggers, ...(await timeTurns(localEnv(makeWorld(triggers)), TURNS)) });
  }
  rows.push({ env: "HTTP", triggers: 10, ...(await overHttp(10, TURNS)) });
  rows.push({ env: "HTTP", triggers: 10_000, ...(await overHttp(10_000, 2000)) });
  printTable("The agent loop, with an instant agent", rows);
}
