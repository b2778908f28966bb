import { mcpServersSchema } from "../mcp/index.js";
import type { ToolsFactory } from "../runtime/index.js";
import { parseWith } from "../spec/index.js";
import { InputError, quote } from "../time/index.js";
import type { EnvSource, StepsForm } from "./file-schema.js";
import type { Loader, Reference } from "./loader.js";
import type { EnvPlan } from "./plan.js";

export interface Deployment {
  id: string;
  stepId: string | null;
}

interface Backing {
  tools: Reference | undefined;
  mcp: Reference<unknown> | undefined;
  gateway: string | undefined;
}

/** The envs of a plan, each with what the flags or the file put behind it. */
export class Envs {
  private constructor(readonly all: EnvPlan[]) {}

  static async load(deployments: Deployment[], form: StepsForm, loader: Loader): Promise<Envs> {
    const sources = new Map(Object.entries(form.envs ?? {}));
    const all: EnvPlan[] = [];
    for (const { id, stepId } of deployments) {
      const isShared = deployments.some((other) => other.id === id && other.stepId !== stepId);
      const names = isShared && stepId !== null ? [stepId, id] : [id];
      const source = names.map((name) => sources.get(name)).find((entry) => entry !== undefined) ?? form;
      const backing = backingOf(names, typeof source === "string" ? { tools: source } : source, loader);
      all.push({
        id,
        stepId,
        label: isShared ? `${id} (${stepId})` : id,
        ...(await load(id, backing, loader)),
        ...blank(),
      });
    }
    return new Envs(all);
  }

  /** Each deployment of an env, or the one that a step made. */
  matching(id: string, stepId?: string): EnvPlan[] {
    const envs = this.all.filter((env) => env.id === id && (stepId === undefined || env.stepId === stepId));
    if (envs.length > 0) return envs;
    const known = this.all.map((env) => quote(env.id) + (env.stepId === null ? "" : ` by step ${quote(env.stepId)}`));
    const step = stepId === undefined ? "no step" : `env_step_id ${quote(stepId)} names no step that`;
    throw new InputError(`${step} deploys the env ${quote(id)}; what is deployed is ${known.join(", ") || "nothing"}`);
  }

  one(id: string, stepId?: string): EnvPlan {
    const [env, ...others] = this.matching(id, stepId);
    if (env && others.length === 0) return env;
    const steps = this.matching(id).map((deployed) => quote(deployed.stepId));
    throw new InputError(`the env ${quote(id)} is ambiguous: steps ${steps.join(" and ")} deploy it; give env_step_id`);
  }
}

function backingOf(names: string[], source: EnvSource, loader: Loader): Backing {
  const { flags } = loader;
  const tools = loader.fromFlag(flags.tools.one(...names, null));
  const commands = flags.mcp.all(...names, null);
  const anchor = loader.fromFlag(commands[0]);
  const mcp = anchor && { ...anchor, value: commands };
  const gateway = flags.gateway.one(...names, null);
  if (gateway !== undefined) return { tools, mcp, gateway };
  return {
    tools: tools ?? loader.fromFile(source.tools),
    mcp: mcp ?? loader.fromFile(source.mcp),
    gateway: tools || mcp ? undefined : source.gateway,
  };
}

async function load(id: string, backing: Backing, loader: Loader): Promise<Pick<EnvPlan, keyof Backing>> {
  const { tools, mcp, gateway } = backing;
  if (gateway !== undefined && (tools || mcp)) {
    throw new InputError(`the env ${quote(id)} has a gateway, which brings its own tools, so it takes no tools or mcp`);
  }
  if (gateway !== undefined && !(URL.canParse(gateway) && /^https?:/i.test(gateway))) {
    throw new InputError(`the gateway of the env ${quote(id)} should be an http or https URL, not ${quote(gateway)}`);
  }
  return {
    tools: tools ? await loader.module<ToolsFactory>("tools", tools) : null,
    mcp: mcp ? { servers: parseWith(mcpServersSchema, mcp.value, "mcp"), cwd: mcp.baseDir } : null,
    gateway: gateway ?? null,
  };
}

/** What the steps fill in as they are compiled. */
function blank(): Omit<EnvPlan, keyof Backing | keyof Deployment | "label"> {
  return {
    executors: new Map(),
    triggers: [],
    watchRoles: null,
    clock: null,
    isFrozen: true,
    hasScheduledChecks: false,
  };
}
