import { z } from "zod";
import type { LogKind, TriggerRow } from "../kernel/index.js";
import type { RunOptions, Simulation } from "../runtime/index.js";
import { endSchema, nameSchema, parseWith } from "../spec/index.js";
import { InputError, LONGEST_TIMER_MS, type Moment, resolveMoment } from "../time/index.js";

export const runRequestShape = {
  virtual_time: z.string().describe('An instant, a duration from t0, "next" or "now"'),
  end_time: endSchema.optional(),
  timeout_seconds: z
    .number()
    .positive()
    .max(Math.floor(LONGEST_TIMER_MS / 1000))
    .optional(),
  stop_on_notification: z.array(nameSchema).optional(),
  max_events: z.int().positive().optional(),
};

type RunRequest = z.output<z.ZodObject<typeof runRequestShape>>;

const targetSchema = z.object({ virtual_time: endSchema });

/** What a run did. Each list holds trigger ids, once each, in the order in which they first came up. */
export interface RunReport {
  /** Their mark came, or their wait ended. */
  due: string[];
  /** They ran an action or ended a fire. */
  acted: string[];
  failed: string[];
  /** `event`: a run to "next" reached one. `time`: the run reached its end, or had nowhere to go. */
  stopped: "time" | "event" | "notification" | "timeout";
  /** Those still at work when the real-time limit came. */
  busy: string[];
}

const ACTING = new Set<LogKind>(["action_ok", "action_failed", "fired", "failed"]);
const FAILING = new Set<LogKind>(["failed", "eval_error"]);

export async function runUntil(sim: Simulation, request: RunRequest, callerSignal?: AbortSignal): Promise<RunReport> {
  const run = planRun(sim, request);
  const due = new Set<string>();
  const acted = new Set<string>();
  const failed = new Set<string>();
  const unsubscribe = sim.subscribe((event) => {
    if (event.type !== "log") return;
    const { kind, trigger_id: id, provoking } = event.entry;
    if (ACTING.has(kind)) acted.add(id);
    if (FAILING.has(kind)) failed.add(id);
    if (ACTING.has(kind) || kind === "deferred" || (provoking && "source" in provoking)) due.add(id);
  });

  let stopped: RunReport["stopped"] | undefined;
  const roles = request.stop_on_notification;
  const stopWhen = (): boolean => {
    if (roles?.some((role) => sim.hasNotifications(role))) stopped = "notification";
    return stopped !== undefined;
  };
  const stop = new AbortController();
  const abort = (): void => stop.abort(callerSignal?.reason);
  const expire = (): void => {
    stopped = "timeout";
    stop.abort();
  };
  const timer = request.timeout_seconds && setTimeout(expire, request.timeout_seconds * 1000);
  callerSignal?.addEventListener("abort", abort);
  try {
    callerSignal?.throwIfAborted();
    const reached = await run({ signal: stop.signal, maxEvents: request.max_events, ...(roles && { stopWhen }) });
    stopped ??= reached ? "event" : "time";
  } catch (error) {
    if (stopped !== "timeout") throw error;
  } finally {
    clearTimeout(timer);
    callerSignal?.removeEventListener("abort", abort);
    unsubscribe();
  }
  const busy = stopped === "timeout" ? sim.state().triggers.filter(isAtWork) : [];
  return { due: [...due], acted: [...acted], failed: [...failed], stopped, busy: busy.map(({ id }) => id) };
}

/** The run resolves to true if it was to go to the next event, and did. */
function planRun(sim: Simulation, request: RunRequest): (options: RunOptions) => Promise<unknown> {
  const { virtual_time: target, end_time: bound } = request;
  if (target === "next") return (options) => sim.runToNext({ ...options, end: bound && endOf(sim, bound) });
  if (bound) throw new InputError('end_time goes only with a virtual_time of "next"');
  if (target === "now") return (options) => (sim.now === null ? sim.settled(options) : sim.runFor(0, options));
  const { virtual_time: end } = parseWith(targetSchema, request);
  return (options) => sim.runUntil(endOf(sim, end), options);
}

/** An end past the range of instants is no bound. */
function endOf({ t0 }: Simulation, moment: Moment): number | undefined {
  if (t0 === null) throw new InputError("The clock is not armed: set its time first");
  const end = resolveMoment(moment, t0);
  return Number.isFinite(end) ? end : undefined;
}

/** Whether a trigger keeps the world from settling. A fire that waits for a later instant does not. */
export function isAtWork({ status, waiting, evaluating }: TriggerRow): boolean {
  return evaluating || ((status === "firing" || status === "queued") && !waiting);
}
