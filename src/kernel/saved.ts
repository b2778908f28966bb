// A settled kernel as data. A fork loads it as it is; a snapshot swaps its specs and its log for JSON.
import type { SavedClock } from "./clock.js";
import type { HeardCall } from "./fire.js";
import type { Json } from "./json.js";
import type { CheckSettings, Notification, ScheduledCheck } from "./mailbox.js";
import type { FireFacts, NotificationBatch, RoleRulesView } from "./views.js";

/** Null stands for each number that JSON lacks: no mark, no bound, not yet. */
export interface SavedWait {
  mark: number | null;
  fire: SavedFire | null;
}

export interface SavedFire {
  wait: "delay" | "opening";
  index: number;
  number: number;
  cause: number;
  turn: number;
  delayed: boolean;
  resent: boolean;
  call: HeardCall | null;
  results: Json[] | null;
}

export interface SavedDeadline extends SavedWait {
  rank: number;
  /** False for one that opened while the clock was unarmed, until the next arm. */
  anchored: boolean;
  anchor: FireFacts;
}

export interface SavedTrigger<Spec> extends SavedWait {
  id: string;
  spec: Spec;
  order: number;
  status: "armed" | "firing" | "fired" | "failed" | "cancelled";
  anchored: boolean;
  anchor_fired: boolean;
  reanchor_after_fire: boolean;
  until: number;
  last_mark: number | null;
  first_end: number | null;
  fires: number;
  failures: number;
  stream: number[] | null;
  delay_streams: (number[] | null)[];
  queued: { cause: number; call: HeardCall }[];
  deadlines: SavedDeadline[];
  deadlines_opened: number;
  deadlines_begun: number;
}

export interface SavedMailbox {
  settings: CheckSettings;
  last_number: number;
  notifications: Notification[];
  active_checks: { order: number; check: ScheduledCheck }[];
  finished_checks: ScheduledCheck[];
  taken: [string, NotificationBatch][];
}

export interface SavedKernel<Spec, Executor, Log> {
  seed: number;
  dry_run: boolean;
  clock: SavedClock;
  watch_roles: readonly string[] | null;
  executors: Executor[];
  last_order: number;
  last_generated_id: number;
  triggers: SavedTrigger<Spec>[];
  role_rules: [string, RoleRulesView][];
  mailbox: SavedMailbox;
  log: Log;
}
