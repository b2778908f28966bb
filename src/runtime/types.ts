import type { Json, JsonObject } from "../kernel/index.js";
import type { Listener } from "./events.js";

/** Why a call has no answer from its tool. The first three are refusals, made before the tool ran. */
export type CallFailure = "disabled" | "unknown" | "refused" | "timeout" | "lost";

export interface ToolResult {
  isError: boolean;
  /** The tool's value, or the error's text. */
  value: Json;
  failure?: CallFailure;
  /** The answer as a backing server sent it. */
  native?: JsonObject;
}

export type CallTool = (tool: string, args?: JsonObject) => Promise<ToolResult>;

export interface ToolContext {
  /** Microseconds since the epoch, or null while the clock is unarmed. */
  now: number | null;
  /** The caller's role. For a trigger it is the action's `as`, or null. */
  role: string | null;
  /** Null unless a trigger is calling. */
  triggerId: string | null;
  /** The caller's MCP session, if it has one. */
  session?: string;
  /** Calls another tool for whoever called this one. */
  callTool: CallTool;
}

export interface Tool {
  description?: string;
  /** A JSON Schema. */
  parameters?: JsonObject;
  /** Its calls cause no state check. */
  readOnly?: boolean;
  /** Only triggers may call it, until a role rule names it. */
  hidden?: boolean;
  /** The backing server that it comes from. */
  server?: string;
  /** The rest of its listing, as that server sent it. */
  native?: JsonObject;
  /** Gives a JSON value, a `RelayedReply` or a promise of either. A throw is an error result. */
  run(args: JsonObject, context: ToolContext): unknown;
}

export type Tools = Record<string, Tool>;

export interface ToolListing {
  name: string;
  description: string;
  parameters: JsonObject;
  readOnly: boolean;
  /** `gateway` for the built-in tools. */
  server: string;
  /** The rest of its listing, as a backing server sent it. */
  native?: JsonObject;
}

/** How a world's own state gets into snapshots and forks. */
export interface Persistence {
  save(): unknown;
  restore(saved: Json): void;
}

export interface WorldContext {
  seed: number;
  /** A generator of its own for each name, from the run's seed. */
  random(name: string): () => number;
  persist(persistence: Persistence): void;
}

/** The default export of a tools module. It makes a fresh world each time. */
export type ToolsFactory = (context: WorldContext) => Tools;

export interface ExecutorRequest {
  /** Null for the unnamed executor. */
  executor: string | null;
  role: string;
  /** The `a2a_url` that it was registered with, if any. */
  url: string | null;
  instruction: string;
  triggerId: string;
  actionIndex: number;
  fire: number;
  now: number | null;
  /** Aborted at the executor's time limit, or when the simulation closes. */
  signal: AbortSignal;
  /** Calls a tool in the executor's role. */
  callTool: CallTool;
}

/** Carries out an instruction, at once or through a promise. A throw fails the action. */
export type Executor = (request: ExecutorRequest) => unknown;

/** Where real time comes from. */
export interface RealTime {
  /** Never goes back. */
  nowMs(): number;
  /** Calls back once, and returns a function that cancels. */
  setTimer(callback: () => void, delayMs: number): () => void;
}

export interface SimulationOptions {
  /** Without it the world's tools are not known, so triggers may name any. */
  tools?: Tools | ToolsFactory;
  seed?: number;
  /** In-process executors by name. One that `register` gives no role has its name as its role. */
  executors?: Record<string, Executor>;
  /** The unnamed executor. Its role is `executor` unless `register` gives one. */
  executor?: Executor;
  /** Reaches every other executor, by its `a2a_url`. */
  remoteExecutor?: Executor;
  listeners?: Listener[];
  realTime?: RealTime;
  /** The real-time limit of one tool call: 600 by default. */
  toolTimeoutSeconds?: number;
  /** Every action succeeds unperformed and unverified, and any executor may be named. */
  dryRun?: boolean;
}

export interface CallOptions {
  /** `default` if left out. */
  role?: string;
  /** Copied to the call's event, as is `hookArtifactId`. */
  source?: string;
  hookArtifactId?: string;
  session?: string;
}

/** A call that the embedder's own gateway performed. */
export interface ObservedCall {
  role?: string;
  tool: string;
  args?: JsonObject;
  result?: unknown;
  isError?: boolean;
  /** By default, what the tool of that name says, else false. */
  readOnly?: boolean;
}

export interface RunOptions {
  signal?: AbortSignal;
  /** 100,000,000 by default. */
  maxEvents?: number;
  /** Asked each time the world has settled, before the clock moves. True ends the run at that instant. */
  stopWhen?: () => boolean;
}
