import type { Part } from "../a2a/index.js";
import type { Json, JsonObject } from "../kernel/index.js";
import type { ConversationEntry, EnvClock } from "../record/index.js";
import type { CallTool, ToolListing, ToolResult } from "../runtime/index.js";
import type { AgentTriggers } from "./agent-triggers.js";
import type { LoadedHook } from "./hooks.js";
import type { Seat } from "./seat.js";
import type { Timeline } from "./timeline.js";

export type Awaitable<T> = T | Promise<T>;

export type { Part };

/** All that an agent gets. Nothing here leads to the simulation. */
export interface AgentTurn {
  /** Counts from 1. */
  number: number;
  /** The text parts, one a line. */
  message: string;
  parts: Part[];
  /** Microseconds since the epoch, or null while no clock is armed. */
  now: number | null;
  /** What the agent's role may call. */
  tools: ToolListing[];
  /** Calls a tool in the agent's role. Once the turn is over it gives an error result. */
  callTool: CallTool;
  /** Aborted when the turn times out or the run is interrupted. */
  signal: AbortSignal;
}

export type AgentReply = string | Part[];

export type Agent = (turn: AgentTurn) => Awaitable<AgentReply>;

export interface AgentContext {
  systemPrompt: string | undefined;
  name: string;
  role: string;
  usedAs: "agent" | "executor" | "user";
  /** One for the whole conversation. */
  contextId: string;
  /** What the step passes to its agent: `model`, `model_params`, `max_turns`, `output_format` and so on. */
  settings: JsonObject;
  /** Registers work to do when the conversation is over. */
  onClose(release: () => unknown): void;
}

/** The default export of an agent module. It is called once for each conversation. */
export type AgentFactory = (context: AgentContext) => Awaitable<Agent>;

/** Whoever answers the agent when no hook and no agent trigger does. */
export interface UserPeer {
  agent: AgentFactory;
  /** A simulated user answers `{"message", "done"}`. A person's parts are passed on unchanged. */
  kind: "simulated" | "person";
  name?: string;
  systemPrompt?: string;
  settings?: JsonObject;
}

export interface UserSide {
  triggers?: AgentTriggers;
  /** Called at most once: before turn 1 of a run with several turns and no hooks, else on first need. */
  find?: () => Awaitable<UserPeer>;
  /** 600 by default. */
  timeoutSeconds?: number;
}

export type Decision = { message: string | Part[]; end?: undefined } | { end: string; message?: string | Part[] };

export type UserAnswer = { message: Part[]; end?: undefined } | { end: string; message?: Part[] };

/** The body of `/step`'s answer, with the tool's value beside it. */
export type HookToolResult = ToolResult & { content: Json[]; structuredContent?: Json };

export interface HookEnv {
  envId: string;
  envStepId: string | null;
  instanceId: string;
  supports(uri: string, method: string): boolean;
  /** Reaches clock/v1, triggers/v1 and notifications/v1. */
  invoke(uri: string, method: string, params?: JsonObject): Promise<JsonObject>;
  /** Rejects if the call is refused or gets no answer. */
  callTool(tool: string, args: JsonObject, role: string): Promise<HookToolResult>;
}

export interface HookTurn {
  number: number;
  /** No message can follow this turn. */
  last: boolean;
  /** The reply's last text part. */
  agentReply: string;
  agentParts: Part[];
  seed: Json;
  /** A frozen copy of the run's metadata, without secrets. */
  metadata: Readonly<JsonObject>;
  envs: HookEnv[];
  /** Asks the agent triggers and then the user. Only a simulated user sees `note`. */
  askUser(note?: string): Promise<UserAnswer>;
  /** Asks the agent triggers alone. Null if none fires. */
  userTriggers(): Promise<UserAnswer | null>;
  record(entry: JsonObject): void;
  /** What this hook has recorded in this conversation. */
  records(): JsonObject[];
  heartbeat(): void;
}

/** The default export of a hook module. Null leaves the decision to the next hook. */
export type PostTurnHook = (turn: HookTurn, params: JsonObject) => Awaitable<Decision | null | undefined>;

/** Lets the world run on for so many microseconds, in the middle of a turn. */
export type Charge = (micros: number) => Promise<void>;

/**
 * Microseconds before each turn's first call, or the turn's real duration. A function is asked as each turn begins,
 * and may keep `charge` to add more in that turn, as a replay does.
 */
export type ThinkTime = number | "measured" | ((turn: number, charge: Charge) => number);

export interface ConversationOptions {
  /** The envs, and their clocks. Conversations that run side by side share one. */
  timeline: Timeline;
  /** From `timeline.join()`, for a caller that wants the clocks held after the conversation, until it leaves. */
  seat?: Seat;
  agent: AgentFactory;
  prompt: string | Part[];
  systemPrompt?: string;
  /** Names the conversation in entries and metadata: `conversation` by default. */
  stepId?: string;
  /** `default-agent` by default. */
  agentName?: string;
  /** `default` by default. */
  role?: string;
  /** The envs whose tools the agent gets: all by default. */
  toolEnvIds?: readonly string[];
  settings?: JsonObject;
  /** Random by default. */
  contextId?: string;
  /** 1,000 by default. */
  maxTurns?: number;
  /** The real-time limit of a turn: 600 by default. May be Infinity. */
  timeoutSeconds?: number;
  /** From `loadHooks`. */
  hooks?: readonly LoadedHook[];
  user?: UserSide;
  thinkTime?: ThinkTime;
  /** Gives the agent the `wait` tool. */
  waitTool?: boolean;
  /** Thinking and waiting stop here: an instant or a duration from t0. By default, a built-in hook's `end_time`. */
  end?: string;
  /** Shown to hooks. */
  seed?: Json;
  /** The run's metadata. The conversation adds its own sections to it as it goes. */
  metadata?: JsonObject;
  /** Whether to write `env_trigger_state` at the end, which reads every trigger. True by default. */
  captureTriggerState?: boolean;
  /** Gets each entry at once and in order. If it throws, the conversation fails. */
  listener?: (entry: ConversationEntry) => void;
  /** `process.emitWarning` by default. */
  warn?: (message: string) => void;
  /** Called when a hook says that it is alive. */
  heartbeat?: () => void;
  /** Ends the conversation at once, as `interrupted`. */
  signal?: AbortSignal;
}

export interface Message {
  role: "user" | "agent";
  parts: Part[];
  /** Absent while no clock is armed. */
  env_clock?: EnvClock[];
}

/** The end reasons that come with an `error`. */
export type FaultReason =
  | "agent_failed"
  | "agent_timeout"
  | "agent_invalid_reply"
  | "hook_failed"
  | "user_failed"
  | "env_failed"
  | "interrupted";

export interface ConversationResult {
  endReason: string;
  /** Set if the conversation broke. Every message up to then is kept. */
  error?: Error;
  messages: Message[];
  /** How many messages the agent was sent. */
  turns: number;
  metadata: JsonObject;
}
