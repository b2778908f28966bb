// A scenario in the form that runs: checked, compiled, and with its modules loaded. No run changes it.
import type {
  AgentFactory,
  AgentTriggers,
  Awaitable,
  Env,
  LoadedHook,
  Seat,
  ThinkTime,
  Timeline,
} from "../agent/index.js";
import type { Expectations } from "../grade/index.js";
import type { Json, JsonObject, Trigger } from "../kernel/index.js";
import type { McpServerSpec } from "../mcp/index.js";
import type { RecordEntry, Recorder } from "../record/index.js";
import type { CallTool, Simulation, ToolsFactory } from "../runtime/index.js";
import type { Moment } from "../time/index.js";
import type { Conversation, RunOptions } from "./types.js";

export const DEFAULT_AGENT = "default-agent";
export const DEFAULT_USER = "human_agent";
export const DEFAULT_ROLE = "default";

export interface ExecutorPlan {
  role: string;
  /** Null if it was not loaded. */
  create: AgentFactory | null;
  systemPrompt: string | undefined;
}

/** One deployment of an env. */
export interface EnvPlan {
  id: string;
  stepId: string | null;
  /** Names it in the record: its id, and also its step's if it is deployed twice. */
  label: string;
  tools: ToolsFactory | null;
  mcp: { servers: McpServerSpec[]; cwd: string } | null;
  gateway: string | null;
  /** The unnamed executor is under null. */
  executors: Map<string | null, ExecutorPlan>;
  triggers: Trigger[];
  watchRoles: string[] | null;
  /** How it is first armed. */
  clock: { t0: number; timeZone: string | null } | null;
  isFrozen: boolean;
  hasScheduledChecks: boolean;
}

export interface PromptPlan {
  agentName: string;
  role: string;
  maxTurns: number;
  /** The real-time limit of a turn, if it names one. */
  timeoutSeconds: number | undefined;
  hooks: LoadedHook[];
  /** The `end_time` of its clock hook. */
  end: Moment | null;
}

/** What the steps of one run share. */
export interface Stage {
  envs: Map<EnvPlan, Env>;
  timeline: Timeline;
  metadata: JsonObject;
  /** By the name of the user agent that has them. */
  agentTriggers: Map<string, AgentTriggers>;
  /** Null in a dry run, in which the clocks stay frozen and nothing is awaited. */
  live: LiveRun | null;
}

export interface LiveStage extends Stage {
  live: LiveRun;
}

export interface LiveRun extends Omit<RunOptions, "recorder"> {
  seed: number;
  recorder: Recorder;
  conversations: Conversation[];
}

export interface Task {
  /** The clocks wait for whoever has a seat. A dry run takes its steps one by one, and needs none. */
  perform(stage: Stage, seat?: Seat): Promise<void>;
  prompt?: PromptPlan;
}

export interface Step extends Task {
  id: string;
  /** Leads its refusals. Null in the short form, whose author wrote no steps. */
  place: string | null;
  failsRun: boolean;
  prerequisiteCount: number;
  dependents: Step[];
}

export interface VerifierInput {
  record: RecordEntry[];
  /** The first env that is in this process, and each such env by its id. */
  world: Simulation | undefined;
  worlds: Map<string, Simulation>;
  /** Calls any tool of any env, hidden ones too. */
  callTool: CallTool;
}

/** The default export of a verifier module. */
export type Verifier = (input: VerifierInput) => Awaitable<unknown>;

export interface Plan {
  /** Leads its refusals: the file's path as it was given. */
  place: string | null;
  name: string | undefined;
  source: Json;
  seed: number | undefined;
  envs: EnvPlan[];
  /** Each comes after those that it depends on. */
  steps: Step[];
  /** The file's own, else those of the clock hooks. The latest serves. */
  ends: Moment[];
  thinkTime: ThinkTime | undefined;
  waitTool: boolean;
  expectations: Expectations;
  verifier: Verifier | null;
  files: string[];
  warnings: string[];
}
