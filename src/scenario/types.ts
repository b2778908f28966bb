import type { AgentFactory, Awaitable, ConversationResult, Message, ThinkTime } from "../agent/index.js";
import type { Grade } from "../grade/index.js";
import type { JsonObject } from "../kernel/index.js";
import type { RecordEntry, Recorder, RecorderOptions } from "../record/index.js";
import type { Executor, WorldContext } from "../runtime/index.js";
import type { Plan } from "./plan.js";

/** The default export of a scenario module. It may give a function wherever a file gives a module's path. */
export type ScenarioFactory = (context: Pick<WorldContext, "seed" | "random">) => unknown;

/** Each is `NAME=VALUE`, or a bare value that serves every name. */
export type Assignments = string | string[];

/** The command line's flags, which win over the file. They are plain JSON, so that they can be stored or sent. */
export interface LoadOptions {
  /** The folder that the file's path and the paths below count from: the working directory by default. */
  cwd?: string;
  /** Replaces the file's seed. */
  seed?: number;
  /** By env id: a tools module, MCP servers, or a gateway's URL. */
  tools?: Assignments;
  mcp?: Assignments;
  gateway?: Assignments;
  /** By agent name. A bare value serves the agents that are prompted. */
  agent?: Assignments;
  role?: Assignments;
  /** A module for each hook that a step names. */
  hook?: Assignments;
  /** A value for each `<key>` in the prompts. */
  set?: Assignments;
  /** A file of expectations, in place of the scenario's. */
  expect?: string;
  /** Types of step to leave out. */
  skipStep?: string[];
  thinkTime?: string;
  waitTool?: boolean;
  /** What each run brings, and so is not loaded: the prompted agents, or also the users and the executors. */
  supplied?: "agent" | "all";
}

/** A scenario that has been read, checked and compiled. It may run any number of times, also at once. */
export interface Scenario {
  /** An absolute path, or null for a scenario given in code. */
  readonly file: string | null;
  /** The seed of a run that names none. */
  readonly seed: number;
  /** The absolute path of each file and module that it names, itself included. */
  readonly files: readonly string[];
  readonly warnings: readonly string[];
  /** Only a scenario module's plan depends on the seed. */
  planFor(seed: number): Awaitable<Plan>;
}

/** What takes the place of the scenario's own in one conversation. */
export interface StandIns {
  agent?: AgentFactory;
  user?: AgentFactory;
  thinkTime?: ThinkTime;
  /** The real-time limit of a turn. */
  timeoutSeconds?: number;
}

export interface RunOptions {
  seed?: number;
  /** Takes the place of every prompted agent. */
  agent?: AgentFactory;
  /** Asked once for each conversation, by the id of its step. It wins over `agent`. */
  standIns?: (conversation: string) => StandIns;
  /** Takes the place of every executor. */
  executor?: Executor;
  /** Makes the recorder, once nothing can be refused any more. The default keeps the record in memory only. */
  recorder?: (options: RecorderOptions) => Recorder;
  /** Whether to add `env_trigger_state`, which reads every trigger, to the metadata. False by default. */
  captureTriggerState?: boolean;
  /** `process.emitWarning` by default. */
  warn?: (message: string) => void;
  /** Ends the run at once as `interrupted`, with every turn so far and no verdicts. */
  signal?: AbortSignal;
}

export interface Conversation extends Omit<ConversationResult, "metadata"> {
  stepId: string;
  agentName: string;
}

/** A run that broke has `error`, a score of 0, and does not pass. */
export interface RunResult extends Grade {
  seed: number;
  /** Why the run broke, or else why its last conversation ended. */
  endReason: string;
  error?: Error;
  /** The messages of each conversation in turn. */
  messages: Message[];
  conversations: Conversation[];
  /** What the steps wrote, under AgentEnv's keys. */
  metadata: JsonObject;
  /** The whole record. */
  entries: RecordEntry[];
}
