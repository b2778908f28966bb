import type { JsonObject, NotificationItem, Registration, TriggerStatus } from "../../kernel/index.js";
import type { CallOptions, Simulation, ToolListing, ToolResult } from "../../runtime/index.js";
import type { Awaitable } from "../types.js";

export interface EnvIdentity {
  /** `env` by default. */
  id?: string;
  /** The step that deployed it. */
  stepId?: string | null;
}

/** An armed clock. Instants are microseconds. */
export interface ClockReading {
  now: number;
  t0: number;
  timeZone: string | null;
  /** Set if the env is known to be frozen and settled, so that nothing will change until somebody acts. */
  still?: { nextEventAt: number | null };
}

/** An env after it was given time to settle. */
export interface Rest {
  clock: ClockReading | null;
  /** Scheduled checks included. */
  nextEventAt: number | null;
  /** The triggers that were still at work when the time limit passed. Null if the env settled. */
  timedOut: string[] | null;
}

/** Trigger ids. */
export interface Activity {
  /** A mark was reached, or a wait ended. */
  due: Set<string>;
  failed: Set<string>;
}

export interface TimeLimit {
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface Move extends TimeLimit {
  /** No event lies before it. */
  to: number;
  /** The env did not settle in time, so the clock moves without waiting for it. */
  force: boolean;
  /** An env may go on through later events, as far as `until`, while none of these roles has a notification. */
  onward?: { until: number; roles: string[] };
}

export interface InvokeOptions {
  /** For a gateway: 30 by default. */
  timeoutSeconds?: number;
  signal?: AbortSignal;
}

export interface SyncOptions extends InvokeOptions {
  timezone?: string;
  /** Whether a backing server that cannot sync is skipped rather than refused. */
  tolerateMissing: boolean;
}

export interface SyncReport {
  env_get_time_url: string | null;
  synced: string[];
  skipped: { name: string; reason: "no_env_card" | "not_advertised" }[];
}

/** A world as the loop and the steps see it: in this process, or behind a gateway. */
export interface Env {
  readonly id: string;
  readonly stepId: string | null;
  /** A gateway's URL, or `local`. */
  readonly instanceId: string;
  /** Null for a gateway. */
  readonly simulation: Simulation | null;

  supports(uri: string, method: string): boolean;
  hasFeature(uri: string, feature: string): boolean;
  /** Calls a method of the env's card with wire JSON. A refusal rejects with an `EnvRefusal`. */
  invoke(uri: string, method: string, params?: JsonObject, options?: InvokeOptions): Promise<JsonObject>;

  /** Has each backing server follow the armed clock. In-process tools count as synced. */
  syncServers(options: SyncOptions): Promise<SyncReport>;
  /** Gives the ids added. `compiled` is the same body, and saves an in-process env from compiling it again. */
  register(body: JsonObject, compiled?: Registration): Awaitable<string[]>;
  /** Of every trigger, or at least of those named. */
  triggerStatuses(ids?: readonly string[]): Awaitable<Map<string, TriggerStatus>>;
  /** Rejects at the time limit, or when one of the triggers ends in another status. */
  awaitStatus(ids: readonly string[], status: string, limit: TimeLimit): Promise<void>;

  listTools(role: string): Awaitable<ToolListing[]>;
  callTool(tool: string, args: JsonObject, options: CallOptions): Promise<ToolResult>;
  hasNotifications(role: string): Awaitable<boolean>;
  takeNotifications(role: string): Awaitable<NotificationItem[]>;

  /** Null while unarmed. */
  readClock(): Awaitable<ClockReading | null>;
  /** What the env lacks for going from event to event. Null if nothing. */
  readonly lacks: string | null;
  /** Lets what is due or under way land, without a jump. This and the next two are for a `Timeline` to call. */
  settle(limit: TimeLimit): Awaitable<Rest>;
  /** Moves the clock and settles. */
  move(move: Move): Promise<Rest>;
  /** What has been seen since the last call. Null if nothing. */
  takeActivity(): Activity | null;
  /** Lets go of the world, which is its owner's to close. */
  close(): void;
}

const DETAIL_LENGTH = 300;

/** An env said no. */
export class EnvRefusal extends Error {
  override readonly name: string = "EnvRefusal";
  /** The HTTP status, which an in-process env gives too. */
  readonly status: number;
  /** At most 300 characters of the env's own words. */
  readonly detail: string;

  constructor(envId: string, method: string, status: number, error: string) {
    const detail = error.slice(0, DETAIL_LENGTH);
    super(`env ${JSON.stringify(envId)} refused ${method} with status ${status}: ${detail}`);
    this.status = status;
    this.detail = detail;
  }
}
