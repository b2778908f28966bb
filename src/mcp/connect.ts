import { isJsonObject } from "../kernel/index.js";
import type { Tool, Tools, ToolsFactory } from "../runtime/index.js";
import { InputError, quote } from "../time/index.js";
import type { McpServerSpec } from "./servers.js";

export interface ConnectOptions {
  /** Where commands start, and what a server's own `cwd` counts from. */
  cwd?: string;
  /** The simulation's limit for one tool call: 600 by default. A call that outlives it is cancelled. */
  toolTimeoutSeconds?: number;
  /** Gives up on servers that are still starting. */
  signal?: AbortSignal;
}

export interface McpConnection {
  /** The tools of all the servers. */
  tools: Tools;
  /** Ends the sessions, and the servers that were started for them. */
  close(): Promise<void>;
}

/** Starts or reaches each server and lists its tools. If one fails, or two share a tool's name, none is left running. */
export async function connect(specs: readonly McpServerSpec[], options: ConnectOptions = {}): Promise<McpConnection> {
  if (specs.length === 0) return { tools: {}, close: async () => {} };
  const { BackingServer } = await import("./backing-server.js");
  const servers = specs.map((spec) => new BackingServer(spec, options));
  const close = async (): Promise<void> => {
    await Promise.all(servers.map((server) => server.close()));
  };
  options.signal?.throwIfAborted();
  options.signal?.addEventListener("abort", close);
  try {
    const lists = await Promise.all(servers.map((server) => server.open()));
    return { tools: withoutClashes(lists.flat()), close };
  } catch (error) {
    await close();
    throw error;
  } finally {
    options.signal?.removeEventListener("abort", close);
  }
}

/** A world of a tools module's tools, if there is one, and those of backing servers. */
export function combineTools(own: Tools | ToolsFactory | undefined, backing: Tools): ToolsFactory {
  return (context) => {
    const tools = typeof own === "function" ? own(context) : (own ?? {});
    // Anything else would read as no tools at all, so it is left for the simulation to refuse.
    if (!isJsonObject(tools as unknown) || tools instanceof Promise) return tools ?? null;
    return withoutClashes([...Object.entries(tools), ...Object.entries(backing)]);
  };
}

function withoutClashes(entries: [string, Tool][]): Tools {
  const tools = new Map<string, Tool>();
  for (const [name, tool] of entries) {
    const first = tools.get(name);
    if (first)
      throw new InputError(
        `The tool ${quote(name)} comes from both ${ownerOf(first)} and ${ownerOf(tool)}`,
        "conflict",
      );
    tools.set(name, tool);
  }
  return Object.fromEntries(tools);
}

function ownerOf({ server }: Tool): string {
  return server === undefined ? "the tools module" : `the MCP server ${quote(server)}`;
}
