// What follows the last step: the world runs to its end, stops, and is read.
import type { Env } from "../agent/index.js";
import { readHolds } from "../grade/index.js";
import type { Check, JsonObject } from "../kernel/index.js";
import { URIS } from "../protocol/index.js";
import type { ReadingEntry } from "../record/index.js";
import { type CallTool, Simulation } from "../runtime/index.js";
import { defaultEnd, endOf } from "./ends.js";
import type { LiveStage, Plan, Stage } from "./plan.js";
import { setRate } from "./steps/clock.js";
import { askVerifier } from "./verifier.js";

const VERIFIER_ROLE = "verifier";

export interface Stop {
  at: number | null;
  /** The scenario names no end, and nothing is left to happen. */
  isExhausted: boolean;
}

/** Runs the world to the scenario's end, so that an agent that quits dodges no event. */
export async function runOut(plan: Plan, stage: Stage): Promise<Stop> {
  const options = { signal: stage.live?.signal };
  const envs = [...stage.envs.values()];
  const isGraded = plan.expectations.byId.size > 0 || plan.verifier !== null;
  // A gateway outlives the run, so it is left as the steps left it unless grading needs more.
  if (!isGraded && envs.some((env) => env.simulation === null))
    return { at: await stage.timeline.now(), isExhausted: false };

  const { timeline } = stage;
  for (const env of envs) if (await mayBeRunning(env)) await setRate(env, 0, options);
  let view = await timeline.settle(options);
  if (view.clock === null) return { at: null, isExhausted: true };
  const end = endOf(plan, view.clock.t0);
  if (end !== null) {
    if (end > view.clock.now) await timeline.runTo(end, options);
    return { at: await timeline.now(), isExhausted: false };
  }
  // With no end, a recurrence would go on for ever.
  const horizon = isGraded && !timeline.findLacking(view) ? defaultEnd(view.clock.now) : -Infinity;
  while (view.nextEventAt !== null && view.nextEventAt <= horizon) {
    await timeline.runTo(view.nextEventAt, options);
    view = await timeline.settle(options);
  }
  return { at: await timeline.now(), isExhausted: view.nextEventAt === null };
}

async function mayBeRunning(env: Env): Promise<boolean> {
  if (env.simulation) return Boolean(env.simulation.rate);
  return env.supports(URIS.clock, "set_rate") && (await env.readClock()) !== null;
}

/** Asks the stopped world about each `holds`, and then the verifier. */
export async function readWorld(plan: Plan, stage: LiveStage, at: number | null): Promise<ReadingEntry[]> {
  const envs = [...stage.envs.values()];
  const readings = await readHolds(plan.expectations, (check) => checkWorld(envs, check), at);
  stage.live.signal?.throwIfAborted();
  return plan.verifier ? [...readings, ...(await askVerifier(plan.verifier, stage, callerOf(envs), at))] : readings;
}

async function checkWorld(envs: Env[], check: Check): Promise<boolean> {
  const [only] = envs;
  if (only?.simulation && envs.length === 1) return only.simulation.check(check);
  // The check may span envs or reach a gateway, so it runs in a simulation whose tools pass each call on.
  const callTool = callerOf(envs);
  const relay = (name: string) => async (args: JsonObject) => {
    const { isError, value } = await callTool(name, args);
    if (isError) throw new Error(String(value));
    return value;
  };
  const tools = Object.fromEntries(check.steps.map(({ tool }) => [tool, { run: relay(tool) }]));
  const relays = new Simulation({ tools });
  return relays.check(check).finally(() => relays.close());
}

/** Calls a tool in the first env that has it. */
function callerOf(envs: Env[]): CallTool {
  return async (tool, args = {}) => {
    for (const env of envs) {
      let result = await env.callTool(tool, args, { role: VERIFIER_ROLE });
      // A hidden tool stays hidden until a rule names it.
      if (result.failure === "disabled" && env.supports(URIS.enableTool, "enable")) {
        await env.invoke(URIS.enableTool, "enable", { role: VERIFIER_ROLE, tools: [tool] });
        result = await env.callTool(tool, args, { role: VERIFIER_ROLE });
      }
      if (result.failure !== "unknown") return result;
    }
    return { isError: true, value: `no env has the tool ${tool}`, failure: "unknown" };
  };
}
