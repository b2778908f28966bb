import type { ClockState, FireFacts, Json, JsonObject, LogEntry } from "../kernel/index.js";
import type { CallFailure } from "./types.js";

/** The action that an executor was working on when it made a call. */
export interface Cause {
  trigger_id: string;
  action_index: number;
  fire: number;
}

interface Stamped {
  /** Microseconds since the epoch, or null while the clock is unarmed. */
  at: number | null;
}

export interface LogEvent extends Stamped {
  type: "log";
  entry: LogEntry;
  /** On `fired` only. */
  fire?: FireFacts;
}

/** A clock write. A run gives one, when it ends. */
export interface ClockEvent extends Stamped {
  type: "clock";
  write: "set_time" | "set_rate" | "advance" | "clear" | "run_until";
  state: ClockState;
}

/** A caller's call starts. A refused call gives no event. */
export interface CallEvent extends Stamped {
  type: "call";
  /** Counts from 1, and pairs the call with its result. */
  call: number;
  role: string;
  tool: string;
  args: JsonObject;
  source?: string;
  hook_artifact_id?: string;
  caused_by?: Cause[];
  /** The call whose tool made this one. */
  parent?: number;
}

/** Comes before anything that the call sets off. */
export interface ResultEvent extends Stamped {
  type: "result";
  call: number;
  is_error: boolean;
  value: Json;
  failure?: CallFailure;
  native?: JsonObject;
}

/** A call made for a trigger has ended: an action's, a check's, or one that their tools made. */
export interface ActionCallEvent extends Stamped {
  type: "action_call";
  trigger_id: string;
  /** Null for the check of a state trigger. */
  action_index: number | null;
  purpose: "action" | "check" | "nested";
  tool: string;
  args: JsonObject;
  as: string | null;
  is_error: boolean;
  value: Json;
}

export interface ExecutorCallEvent extends Stamped, Cause {
  type: "executor_call";
  executor: string | null;
  instruction: string;
}

export interface ExecutorResultEvent extends Stamped, Cause {
  type: "executor_result";
  executor: string | null;
  is_error: boolean;
  value: Json;
}

export interface BarrierTimeoutEvent extends Stamped {
  type: "barrier_timeout";
  trigger_ids: string[];
  timeout_s: number;
}

/** `tools_changed`: some role's list may differ. After the other two, the log's `seq` does not follow on. */
export interface NoticeEvent extends Stamped {
  type: "tools_changed" | "triggers_cleared" | "restored";
}

/** Plain JSON that nothing changes later, so a listener may keep it. */
export type SimulationEvent =
  | LogEvent
  | ClockEvent
  | CallEvent
  | ResultEvent
  | ActionCallEvent
  | ExecutorCallEvent
  | ExecutorResultEvent
  | BarrierTimeoutEvent
  | NoticeEvent;

export type Listener = (event: SimulationEvent) => void;
