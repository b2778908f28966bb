import { Recorder, type RecorderOptions } from "../record/index.js";
import type { Plan } from "./plan.js";
import { Play } from "./play.js";
import { withPlace } from "./refusals.js";
import { type KnownTools, rehearse } from "./rehearsal.js";
import type { RunOptions, RunResult, Scenario } from "./types.js";
import { World } from "./world.js";

/** The tools against which each plan was last rehearsed. They rarely differ from one run to the next. */
const rehearsals = new WeakMap<Plan, { key: string; tools: string[] | undefined }>();

/**
 * Runs a scenario once, in a fresh world, and grades it. It rejects only before the first turn. After that, a fault
 * gives a result that has `error` and every turn so far.
 */
export async function runScenario(scenario: Scenario, options: RunOptions = {}): Promise<RunResult> {
  const seed = options.seed ?? scenario.seed;
  const plan = await scenario.planFor(seed);
  const world = new World(seed, options);
  let recorder: Recorder | undefined;
  try {
    const tools = await withPlace(plan.place, async () => {
      await world.open(plan);
      return rehearseOnce(plan, await world.toolNames());
    });
    // On Node 20, keys after a spread cost microseconds, which a short run feels.
    const header = { tools, keep: true, ...headerOf(plan, seed) };
    recorder = options.recorder ? options.recorder(header) : new Recorder(header);
    world.recordTo(recorder);
    return await new Play(plan, world, Object.assign({}, options, { seed, recorder, conversations: [] })).run();
  } finally {
    await world.close();
    recorder?.close();
  }
}

export function headerOf({ name, source, expectations }: Plan, seed: number): RecorderOptions {
  return { seed, name, scenario: source, expect: expectations.source };
}

async function rehearseOnce(plan: Plan, known: NonNullable<KnownTools>): Promise<string[] | undefined> {
  const key = JSON.stringify([...known.values()]);
  const last = rehearsals.get(plan);
  if (last?.key === key) return last.tools;
  const tools = await rehearse(plan, known);
  rehearsals.set(plan, { key, tools });
  return tools;
}
