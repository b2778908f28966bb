import type { JsonObject } from "../kernel/index.js";
import type { CallOptions, ToolListing, ToolResult } from "../runtime/index.js";
import { InputError, quote } from "../time/index.js";
import type { Env } from "./envs/env.js";
import { NO_TOOLS, type ToolSource } from "./turn-tools.js";
import { WAIT_LISTING, type WaitTool } from "./wait-tool.js";

/** The tools that one role has in several envs. Where names clash, a later env's tool is `<env id>__<tool>`. */
export class RoleTools implements ToolSource {
  private readonly envs: readonly Env[];
  private readonly caller: CallOptions & { role: string };
  private readonly wait: WaitTool | undefined;
  /** What each gateway listed when the turn began. */
  private readonly fetched = new Map<Env, ToolListing[]>();

  constructor(envs: readonly Env[], role: string, wait: WaitTool | undefined) {
    this.envs = envs;
    this.caller = { role };
    this.wait = wait;
  }

  get waitedMs(): number {
    return this.wait?.waitedMs ?? 0;
  }

  stopWaiting(): void {
    this.wait?.stop();
  }

  /** Call it before each turn, since a trigger may have changed a permission. */
  async refresh(): Promise<void> {
    for (const env of this.envs) if (!env.simulation) this.fetched.set(env, await env.listTools(this.caller.role));
  }

  async checkNames(): Promise<void> {
    if (!this.wait) return;
    await this.refresh();
    const owner = this.ownerOf(WAIT_LISTING.name);
    if (owner)
      throw new InputError(`env ${quote(owner.id)} has its own tool named "wait": rename it, or do without ours`);
  }

  list(): ToolListing[] {
    const tools = new Map<string, ToolListing>();
    for (const env of this.envs) {
      for (const tool of this.listingOf(env)) {
        const name = tools.has(tool.name) ? toolPrefix(env.id) + tool.name : tool.name;
        // The clocks move as one, so one way to read them is enough.
        if (name === tool.name || tool.name !== "get_time") tools.set(name, { ...tool, name });
      }
    }
    return this.wait ? [...tools.values(), WAIT_LISTING] : [...tools.values()];
  }

  callTool(tool: string, args: JsonObject): Promise<ToolResult> {
    if (this.wait && tool === WAIT_LISTING.name) return this.wait.call(args);
    const [first] = this.envs;
    if (!first) return NO_TOOLS.callTool(tool, args);
    if (this.envs.length === 1) return first.callTool(tool, args, this.caller);
    const owner = this.ownerOf(tool);
    if (owner) return owner.callTool(tool, args, this.caller);
    const named = this.envs.find((env) => String(tool).startsWith(toolPrefix(env.id)));
    if (named) return named.callTool(tool.slice(toolPrefix(named.id).length), args, this.caller);
    return this.callUnlisted(tool, args);
  }

  /** A gateway may have enabled the tool since the turn began. If none has, the refusal comes from an env. */
  private async callUnlisted(tool: string, args: JsonObject): Promise<ToolResult> {
    await this.refresh();
    return (this.ownerOf(tool) ?? (this.envs[0] as Env)).callTool(tool, args, this.caller);
  }

  private ownerOf(tool: string): Env | undefined {
    return this.envs.find((env) => this.listingOf(env).some(({ name }) => name === tool));
  }

  private listingOf(env: Env): ToolListing[] {
    return env.simulation?.listTools(this.caller.role) ?? this.fetched.get(env) ?? [];
  }
}

/** Models take only these characters in a tool's name. */
export function toolPrefix(envId: string): string {
  return `${envId.replace(/[^\w-]/g, "_")}__`;
}
