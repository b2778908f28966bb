import { resolve } from "node:path";
import { compilePlan } from "./compile.js";
import type { Purpose } from "./loader.js";
import type { Plan } from "./plan.js";
import { withPlace } from "./refusals.js";
import { rehearse } from "./rehearsal.js";
import { openSource, type ScenarioInput } from "./source.js";
import type { LoadOptions, Scenario } from "./types.js";

/** Reads, checks and compiles a scenario, from its file's path or from code. A refusal is an `InputError`. */
export async function loadScenario(input: ScenarioInput, options: LoadOptions = {}): Promise<Scenario> {
  const { scenario, plan } = await loadFor(input, options);
  await withPlace(plan.place, () => rehearse(plan, null));
  return scenario;
}

export async function loadFor(input: ScenarioInput, purpose: Purpose): Promise<{ scenario: Scenario; plan: Plan }> {
  const place = typeof input === "string" ? input : null;
  const cwd = resolve(purpose.cwd ?? ".");
  const source = await withPlace(place, () => openSource(input, cwd));
  const compile = (seed: number): Promise<Plan> =>
    withPlace(place, () => compilePlan(source, seed, { ...purpose, cwd }));

  const first = await compile(purpose.seed ?? 0);
  const ownSeed = purpose.seed ?? first.seed ?? 0;
  const plan = source.variesWithSeed && ownSeed !== (purpose.seed ?? 0) ? await compile(ownSeed) : first;
  const planFor = (seed: number): Plan | Promise<Plan> =>
    source.variesWithSeed && seed !== ownSeed ? compile(seed) : plan;
  return { plan, scenario: { file: source.file, seed: ownSeed, files: plan.files, warnings: plan.warnings, planFor } };
}
