// A dry run of the steps, so that whatever an env would refuse is refused before an agent has had a turn.
import { EnvRefusal, localEnv, Timeline } from "../agent/index.js";
import { checkExpectations } from "../grade/index.js";
import { Simulation, type Tools } from "../runtime/index.js";
import { InputError } from "../time/index.js";
import { endOf } from "./ends.js";
import type { EnvPlan, Plan, Stage, Step } from "./plan.js";
import { placed } from "./refusals.js";

/** The names of each env's own tools, where they are known. */
export type KnownTools = Map<EnvPlan, string[]> | null;

export function dryStage({ envs: plans }: Plan, known: KnownTools, seed = 0): Stage {
  const envs = new Map(
    plans.map((plan) => {
      const names = known?.get(plan);
      const simulation = new Simulation({ dryRun: true, seed, tools: names && standInTools(names) });
      return [plan, localEnv(simulation, plan)];
    }),
  );
  return { envs, timeline: new Timeline([...envs.values()]), metadata: {}, agentTriggers: new Map(), live: null };
}

function standInTools(names: string[]): Tools {
  return Object.fromEntries(names.map((name) => [name, { run: () => null }]));
}

/** Gives the name of every tool, the built-in ones too, if those of every env are known. */
export async function rehearse(plan: Plan, known: KnownTools): Promise<string[] | undefined> {
  const stage = dryStage(plan, known);
  try {
    for (const step of plan.steps) await rehearseStep(step, stage);
    const listings = [...stage.envs.values()].flatMap((env) => env.simulation?.allTools() ?? []);
    const tools = known?.size === stage.envs.size ? [...new Set(listings.map(({ name }) => name))] : undefined;
    const t0 = plan.envs.find((env) => env.clock)?.clock?.t0 ?? null;
    const triggers = plan.envs.flatMap((env) => env.triggers);
    checkExpectations(plan.expectations, { triggers, tools, t0, end: t0 === null ? null : endOf(plan, t0) });
    return tools;
  } finally {
    closeStage(stage);
  }
}

/** A step that may fail without failing the run is left to do so. Its fault is returned. */
export async function rehearseStep(step: Step, stage: Stage): Promise<unknown> {
  try {
    await step.perform(stage);
    return null;
  } catch (error) {
    const fault = placed(step.place, error instanceof EnvRefusal ? new InputError(error.message) : error);
    if (step.failsRun) throw fault;
    return fault;
  }
}

export function closeStage({ envs }: Pick<Stage, "envs">): void {
  for (const env of envs.values()) {
    env.simulation?.close();
    env.close();
  }
}
