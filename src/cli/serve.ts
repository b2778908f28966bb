import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Simulation } from "../runtime/index.js";
import { InputError } from "../time/errors.js";
import { collect, parseSeed } from "./flags.js";
import { hostUserCode } from "./host.js";
import { print, safe } from "./terminal.js";

const DEFAULT_PORT = 8765;
const TRAJECTORY_FILE = "trajectory.jsonl";
const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;
const EXIT_GRACE_MS = 500;

interface ServeOptions {
  port: number;
  host?: string;
  agentPort?: number;
  agentHost?: string;
  agentRole?: string[];
  allowHost?: string[];
  tools?: string;
  mcp?: string[];
  seed?: number;
  toolTimeout?: number;
  out?: string;
  trajectory?: string;
}

/** What has been opened, in order. Each entry closes one thing. */
type Closers = (() => unknown)[];

export function defineServe(program: Command): void {
  program
    .command("serve")
    .description("Serve a simulation over HTTP and MCP, in AgentEnv's protocol")
    .option("--port <n>", "the control port; 0 picks a free one", parsePort, DEFAULT_PORT)
    .option("--host <address>", "where the control port binds, if not 127.0.0.1; any other needs a token")
    .option("--agent-port <n>", "a second port, with only what an agent under test may use", parsePort)
    .option("--agent-host <address>", "where the agent port binds, if not 127.0.0.1")
    .option("--agent-role <role>", "serve this role at a secret path of the agent port (repeatable)", collect)
    .option("--allow-host <name>", "another name by which the ports may be reached (repeatable)", collect)
    .option("--tools <module>", "a tools module")
    .option("--mcp <server>", "an MCP server to front: a URL or a command line (repeatable)", collect)
    .option("--seed <n>", "the seed of all randomness", parseSeed)
    .option("--tool-timeout <seconds>", "the real-time limit of one tool call (default: 600)", parseSeconds)
    .option("--out <dir>", "a new folder for the record and the trajectory")
    .option("--trajectory <file>", "a new file for the trajectory")
    .action(serve);
}

async function serve(options: ServeOptions): Promise<void> {
  hostUserCode();
  const stop = new AbortController();
  const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
  // A wrapper such as npx may pass on a signal that has come already, and that must not cut the closing short.
  for (const signal of STOP_SIGNALS) process.on(signal, () => stop.abort(null));
  const closers: Closers = [];
  try {
    print((await start(options, closers, stop)).join("\n"));
    await stopped;
    if (stop.signal.reason) throw stop.signal.reason;
  } catch (error) {
    if (stop.signal.reason !== null) throw error;
  } finally {
    await closeAll(closers).finally(() => {
      // A tools module may have left timers or sockets of its own.
      setTimeout(() => process.exit(), EXIT_GRACE_MS).unref();
    });
  }
}

/** Gives the lines to print. */
async function start(options: ServeOptions, closers: Closers, stop: AbortController): Promise<string[]> {
  const { checkControlAddress, makeSecret, serveAgentPort, serveControlPort } = await import("../http/ports.js");
  const { CONTROL_TOKEN_VARIABLE } = await import("../protocol/index.js");
  const { agentPort, agentHost, agentRole, allowHost: allowedHosts, out } = options;
  if (agentPort === undefined && (agentRole || agentHost)) {
    throw new InputError(`${agentRole ? "--agent-role" : "--agent-host"} needs --agent-port`);
  }
  const given = process.env[CONTROL_TOKEN_VARIABLE]?.trim() || undefined;
  // It goes before any module loads, so that not even a tool's own child process inherits it.
  delete process.env[CONTROL_TOKEN_VARIABLE];
  const token = given ?? (agentPort === undefined ? undefined : makeSecret());
  const trajectoryFile = options.trajectory ?? (out && join(out, TRAJECTORY_FILE));
  const control = { port: options.port, host: options.host, token, allowedHosts, trajectoryFile };
  checkControlAddress(control);

  const sim = await openWorld(options, closers, stop.signal);
  const lines: string[] = [];
  if (agentPort !== undefined) {
    const port = await serveAgentPort(sim, agentRole, { port: agentPort, host: agentHost, allowedHosts });
    closers.push(port.close);
    for (const [role, url] of port.urls) lines.push(`Agent URL for ${safe(role)}: ${url}`);
  }
  const discardRecord = out === undefined ? undefined : await record(sim, out, closers, stop);
  const port = await serveControlPort(sim, control).catch((error) => {
    discardRecord?.();
    throw error;
  });
  closers.push(port.close);
  if (token !== given) lines.push(`${CONTROL_TOKEN_VARIABLE}=${token}`);
  return [port.url, ...lines];
}

async function openWorld(options: ServeOptions, closers: Closers, signal: AbortSignal): Promise<Simulation> {
  const { Simulation } = await import("../runtime/index.js");
  const { a2aExecutor } = await import("../a2a/index.js");
  const { combineTools, connect, mcpServersSchema } = await import("../mcp/index.js");
  const { loadTools } = await import("../scenario/modules.js");
  const { parseWith } = await import("../spec/index.js");
  const { seed, toolTimeout: toolTimeoutSeconds } = options;
  const specs = (options.mcp ?? []).flatMap((server) => parseWith(mcpServersSchema, server, "--mcp"));
  const own = options.tools === undefined ? undefined : await loadTools(options.tools);
  const backing = await connect(specs, { toolTimeoutSeconds, signal });
  closers.push(backing.close);
  const tools = combineTools(own, backing.tools);
  const sim = new Simulation({ tools, seed, toolTimeoutSeconds, remoteExecutor: a2aExecutor });
  closers.push(() => sim.close());
  return sim;
}

/** Gives a function that empties the folder again, so that a start that failed can be repeated. */
async function record(sim: Simulation, folder: string, closers: Closers, stop: AbortController): Promise<() => void> {
  const { RECORD_FILE, Recorder } = await import("../record/index.js");
  const recorder = new Recorder({ folder, seed: sim.seed });
  const write = recorder.listener();
  const unsubscribe = sim.subscribe((event) => {
    try {
      write(event);
    } catch (error) {
      stop.abort(error);
      throw error;
    }
  });
  closers.push(() => {
    unsubscribe();
    recorder.add({ type: "end", at: sim.now, reason: "stopped" });
    recorder.close();
  });
  return () => rmSync(join(folder, RECORD_FILE));
}

/** Closes the newest first. One failure does not keep the rest open. */
async function closeAll(closers: Closers): Promise<void> {
  const close = closers.pop();
  if (!close) return;
  try {
    await close();
  } finally {
    await closeAll(closers);
  }
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port from 0 to 65535.");
}

function parseSeconds(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError("Expected a positive number of seconds.");
}
