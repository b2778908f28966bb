import type { Kernel, KnownTools } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";
import { BUILT_INS } from "./built-ins.js";
import { isThenable, type Outcome, unanswered } from "./reply.js";
import type { Tool, ToolListing, Tools } from "./types.js";

function checked(tools: Tools): Map<string, Tool> {
  if (typeof tools !== "object" || tools === null || Array.isArray(tools) || isThenable(tools)) {
    const got = isThenable(tools) ? "a promise" : quote(tools);
    throw new InputError(`tools: expected an object with a tool for each name, got ${got}`);
  }
  const entries = Object.entries(tools);
  for (const [name, tool] of entries) {
    if (typeof tool?.run !== "function")
      throw new InputError(`tool ${quote(name)}: expected an object with a run function`);
  }
  return new Map(entries);
}

/** The world's tools and the built-in ones, and who may call which. */
export class Toolbox {
  /** Null if the world's tools are not known. */
  readonly known: KnownTools | null;
  private readonly kernel: Kernel;
  private readonly world: Map<string, Tool>;
  private lastName = "";
  private lastTool: Tool | undefined = undefined;

  constructor(kernel: Kernel, tools: Tools | undefined) {
    const world = tools === undefined ? new Map<string, Tool>() : checked(tools);
    this.kernel = kernel;
    this.world = world;
    // A trigger may name a built-in tool before the clock or the checks that bring it are set up.
    this.known =
      tools === undefined ? null : { has: (name) => world.has(name) || BUILT_INS.has(name), keys: () => world.keys() };
  }

  find(name: string): Tool | undefined {
    // A run calls the same tool over and over, and this is cheaper than the map.
    return name === this.lastName && this.lastTool !== undefined ? this.lastTool : this.lookUp(name);
  }

  /** The tool, or why this role cannot call it. */
  findFor(role: string, name: string): Tool | Outcome {
    const tool = this.find(name);
    if (!this.allows(role, name, tool))
      return unanswered("disabled", `tool ${quote(name)} is disabled for role ${quote(role)}`);
    return tool ?? noSuchTool(name);
  }

  /** All of them, or those that a role may call. */
  list(role: string | null): ToolListing[] {
    const listings: ToolListing[] = [];
    for (const name of new Set([...this.world.keys(), ...BUILT_INS.keys()])) {
      const tool = this.find(name);
      if (tool === undefined || (role !== null && !this.allows(role, name, tool))) continue;
      const {
        description = "",
        parameters = { type: "object", properties: {} },
        readOnly = false,
        server = "tools",
      } = tool;
      const listing: ToolListing = { name, description, parameters, readOnly, server };
      if (tool.native !== undefined) listing.native = tool.native;
      listings.push(listing);
    }
    return listings;
  }

  /** Refuses to bring in a built-in tool whose name the world has taken. */
  requireFree(names: readonly string[]): void {
    const taken = names.find((name) => this.world.has(name));
    if (taken === undefined) return;
    throw new InputError(
      `the world has a tool named ${quote(taken)}, which is the name of a built-in one; rename it`,
      "conflict",
    );
  }

  private lookUp(name: string): Tool | undefined {
    this.lastName = name;
    this.lastTool = this.world.get(name);
    return this.lastTool ?? this.builtIn(name);
  }

  private allows(role: string, name: string, tool: Tool | undefined): boolean {
    const offeredTo = this.world.has(name) ? true : BUILT_INS.get(name)?.offeredTo(this.kernel);
    if (typeof offeredTo === "object" && !offeredTo.includes(role)) return false;
    return this.kernel.roles.allows(role, name, tool?.hidden === true);
  }

  private builtIn(name: string): Tool | undefined {
    const builtIn = BUILT_INS.get(name);
    if (!builtIn?.offeredTo(this.kernel)) return undefined;
    const { description, parameters, readOnly } = builtIn;
    return {
      description,
      parameters,
      readOnly,
      server: "gateway",
      run: (args, context) => builtIn.run(this.kernel, args, context),
    };
  }
}

export function noSuchTool(name: string): Outcome {
  return unanswered("unknown", `there is no tool ${quote(name)}`);
}
