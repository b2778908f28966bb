import { resolve } from "node:path";
import { thinkTimeSchema } from "../agent/index.js";
import { compileExpectations, type Expectations } from "../grade/index.js";
import { isJsonObject, type Json } from "../kernel/index.js";
import { parseWith } from "../spec/index.js";
import { InputError, parseEnd } from "../time/index.js";
import { Cast } from "./cast.js";
import { checkPlan } from "./checks.js";
import { Envs } from "./envs.js";
import { loadExpectations } from "./expectations-file.js";
import { type Form, readForm } from "./form.js";
import { Loader, type Purpose } from "./loader.js";
import { DEFAULT_AGENT, type Plan, type Verifier } from "./plan.js";
import { withoutConnections } from "./secrets.js";
import type { Source } from "./source.js";
import { compileSteps, deployedRoles, deploymentsOf, draftSteps } from "./steps/index.js";

/** Does everything that need not be done again for each run. */
export async function compilePlan(source: Source, seed: number, options: Purpose): Promise<Plan> {
  const { data, functions } = await source.read(seed);
  const loader = new Loader(source, functions, options);
  const form = readForm(data);
  if (form.short && !options.isPreview) requireKeys(form.short, ["start", "prompt"]);

  const stepsFile = loader.fromFile(typeof form.steps === "string" ? form.steps : undefined);
  const written = stepsFile ? await loader.data(stepsFile) : (form.steps as Json);
  const steps = draftSteps(written, form.short === undefined);
  const envs = await Envs.load(deploymentsOf(steps, Object.keys(form.envs ?? {})), form, loader);
  const cast = new Cast(form, deployedRoles(steps, DEFAULT_AGENT), loader);
  const thinkTime = parseWith(thinkTimeSchema.optional(), options.thinkTime ?? form.think_time, "--think-time");
  const waitTool = options.waitTool ?? form.wait_tool ?? false;
  await compileSteps(steps, { form, envs, cast, loader, thinkTime, waitTool });

  const verifier = loader.fromFile(form.verifier);
  const plan: Plan = {
    place: source.place,
    name: form.name ?? source.name,
    source: withoutConnections(stepsFile && isJsonObject(data) ? { ...data, steps: written } : data),
    seed: form.seed,
    envs: envs.all,
    steps,
    ends: form.end === undefined ? steps.flatMap(({ prompt }) => prompt?.end ?? []) : [parseEnd(form.end)],
    thinkTime,
    waitTool,
    expectations: await expectationsOf(form, loader),
    verifier: verifier ? await loader.module<Verifier>("verifier", verifier) : null,
    files: [...loader.files],
    warnings: [...loader.warnings, ...Object.values(loader.flags).flatMap((flag) => flag.unused())],
  };
  checkPlan(plan, options.isPreview === true);
  return plan;
}

function requireKeys<Written extends object>(written: Written, keys: (keyof Written & string)[]): void {
  const missing = keys.filter((key) => written[key] === undefined);
  if (missing.length > 0) throw new InputError(`a run needs ${missing.join(" and ")}, which the scenario leaves out`);
}

async function expectationsOf({ expect = [] }: Form, loader: Loader): Promise<Expectations> {
  const file = loader.fromFlag(loader.options.expect);
  if (!file) return compileExpectations(expect);
  loader.files.add(resolve(file.baseDir, file.value));
  return loadExpectations(file.value, file.baseDir);
}
