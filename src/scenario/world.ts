import { asExecutor, connectGateway, type Env, localEnv } from "../agent/index.js";
import { combineTools, connect } from "../mcp/index.js";
import { URIS } from "../protocol/index.js";
import type { Recorder } from "../record/index.js";
import { type Executor, type Listener, Simulation, type ToolsFactory } from "../runtime/index.js";
import { InputError, messageOf, quote } from "../time/index.js";
import type { EnvPlan, ExecutorPlan, Plan } from "./plan.js";
import { closeStage, type KnownTools } from "./rehearsal.js";
import type { RunOptions } from "./types.js";

/** The envs of one run, and all that was started for them. */
export class World {
  readonly envs = new Map<EnvPlan, Env>();
  private readonly started: { close(): Promise<void> }[] = [];
  private recorder: Recorder | null = null;

  constructor(
    private readonly seed: number,
    private readonly options: RunOptions,
  ) {}

  async open(plan: Plan): Promise<void> {
    for (const env of plan.envs) {
      const listener: Listener = (event) => this.recorder?.add(Object.assign({ env: env.label }, event));
      const { signal } = this.options;
      const opened =
        env.gateway === null
          ? localEnv(await this.simulate(env, listener), env)
          : await connectGateway(env.gateway, { id: env.id, stepId: env.stepId, listener, signal });
      this.envs.set(env, opened);
    }
  }

  /** From now on the envs' events go to this recorder, or to none. */
  recordTo(recorder: Recorder | null): void {
    this.recorder = recorder;
  }

  async toolNames(): Promise<NonNullable<KnownTools>> {
    const known = new Map<EnvPlan, string[]>();
    for (const [plan, env] of this.envs) {
      const names = env.simulation ? ownToolNames(env.simulation) : await gatewayToolNames(env);
      if (names) known.set(plan, names);
    }
    return known;
  }

  async close(): Promise<void> {
    this.recorder = null;
    closeStage(this);
    await Promise.allSettled(this.started.map((thing) => thing.close()));
  }

  private async simulate(env: EnvPlan, listener: Listener): Promise<Simulation> {
    let tools = env.tools ? refusingOnThrow(env.tools) : {};
    if (env.mcp) {
      const connection = await connect(env.mcp.servers, { cwd: env.mcp.cwd });
      this.started.push(connection);
      tools = combineTools(tools, connection.tools);
    }
    const executors = new Map(
      [...env.executors].map(([name, plan]) => [name, this.executor(name, plan, () => simulation)]),
    );
    const executor = executors.get(null);
    executors.delete(null);
    const simulation: Simulation = new Simulation({
      tools,
      seed: this.seed,
      executor,
      executors: Object.fromEntries(executors),
      listeners: [listener],
    });
    return simulation;
  }

  private executor(
    name: string | null,
    { create, systemPrompt }: ExecutorPlan,
    simulation: () => Simulation,
  ): Executor {
    if (this.options.executor) return this.options.executor;
    if (!create)
      throw new InputError(`the executor ${quote(name ?? "with no name")} was not loaded, and the run gives none`);
    const executor = asExecutor(create, { listTools: (role) => simulation().listTools(role), systemPrompt });
    this.started.push(executor);
    return executor;
  }
}

function refusingOnThrow(factory: ToolsFactory): ToolsFactory {
  return (context) => {
    try {
      return factory(context);
    } catch (error) {
      throw new InputError(`the tools module failed: ${messageOf(error)}`);
    }
  };
}

const BUILT_IN_SERVER = "gateway";

export function ownToolNames(simulation: Simulation): string[] {
  return simulation.allTools().flatMap(({ name, server }) => (server === BUILT_IN_SERVER ? [] : name));
}

async function gatewayToolNames(env: Env): Promise<string[] | null> {
  if (!env.supports(URIS.state, "get")) return null;
  const servers = (await env.invoke(URIS.state, "get")).mcp_servers as { name: string; tools: { name: string }[] }[];
  const names = servers.flatMap(({ name, tools }) => (name === BUILT_IN_SERVER ? [] : tools.map((tool) => tool.name)));
  // A gateway with no tools of its own lets its triggers name any.
  return names.length > 0 ? names : null;
}
