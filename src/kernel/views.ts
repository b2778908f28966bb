// What the kernel shows of itself. These are wire shapes, so their keys are AgentEnv's and their instants are text.
import type { Json, JsonObject } from "./json.js";

export type ClockState =
  | { armed: false }
  | { armed: true; t0: string; virtual_seconds_per_real_second: number; virtual_time: string; time_zone?: string };

export type TriggerStatus = "armed" | "firing" | "queued" | "fired" | "failed" | "cancelled";

export interface TriggerRow {
  id: string;
  type: "time" | "action" | "state";
  when: JsonObject;
  status: TriggerStatus;
  fire_count: number;
  failure_count: number;
  barrier: JsonObject | null;
  /** Calls that wait for the present fire to end. */
  pending: number;
  waiting: boolean;
  evaluating: boolean;
  resumes_at: string | null;
  next_mark: string | null;
  /** The anchor of a follow-up, while no trigger has that id. */
  waiting_for?: string;
  /** On an `each` trigger only. */
  open_deadlines?: number;
}

export type LogKind =
  | "added"
  | "removed"
  | "detected"
  | "fired"
  | "failed"
  | "cancelled"
  | "action_ok"
  | "action_failed"
  | "eval_error"
  | "verify_ok"
  | "verify_failed"
  | "delayed"
  | "deferred"
  | "anchored"
  | "reanchored";

export type Provoking = { tool: string; role: string } | { source: "clock" };

export interface LogEntry {
  seq: number;
  /** Absent while the clock is unarmed. */
  virtual_time?: string;
  kind: LogKind;
  trigger_id: string;
  provoking?: Provoking;
  queued?: true;
  due?: number;
  capped?: boolean;
  first_mark?: string;
  last_mark?: string;
  fire_count?: number;
  mark?: string | null;
  action_index?: number;
  /** An object on `action_ok`, and text on a failure. */
  detail?: JsonObject | string;
  changelog_id_before?: null;
  changelog_id_after?: null;
  virtual_seconds?: number;
  until?: string | null;
  anchor?: string;
  generation?: number;
  dropped_mark?: string | null;
}

export interface TriggersState {
  config: { watch_roles: string[]; executor_configured: boolean; executors: string[] };
  triggers: TriggerRow[];
  next_event_at: string | null;
  events: LogEntry[];
  events_dropped: number;
}

export interface NextEvent {
  at: number;
  /** `call` is work that a call has set off and that has not had its turn yet. */
  cause: "mark" | "delay" | "opening" | "check" | "call";
  /** Null for an agent's scheduled check. */
  triggerId: string | null;
}

/** What `${fire...}` and `${anchor...}` read. `args` and `result` are those of the call that set the fire off. */
export type FireFacts = { number: number; results: Json[]; args?: JsonObject; result?: Json };

/** One role's own rules, sorted. */
export interface RoleRulesView {
  disabled: string[];
  allowed: string[];
}

export type NotificationItem = {
  id: string;
  to: string;
  at: string | null;
  times: number;
  source: "trigger" | "scheduled_check";
  source_id: string;
  channel: string;
  parts: { kind: "text"; text: string }[];
};

export type NotificationBatch = {
  to: string;
  items: NotificationItem[];
  until: string | null;
};

export interface ScheduledCheckRow {
  check_id: string;
  to: string;
  note: string;
  next: string | null;
  every?: string;
  until?: string;
  status: "active" | "done" | "cancelled";
  fired: number;
}

export interface PendingNotificationRow {
  id: string;
  to: string;
  channel: string;
  text: string;
  trigger_id: string;
  at: string | null;
  status: "pending";
}

export interface NotificationsState {
  roles: string[];
  max_active: number;
  min_interval: string;
  next_due_at: string | null;
  checks: ScheduledCheckRow[];
  pending_notifications: PendingNotificationRow[];
}
