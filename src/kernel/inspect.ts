// Reads. None of them changes anything.
import { formatOrNull } from "./log-format.js";
import { isFiring } from "./marks.js";
import { Flag, Phase } from "./rows.js";
import { DEFAULT_WATCH_ROLES, Lane, type State } from "./state.js";
import type { NextEvent, TriggerRow, TriggerStatus, TriggersState } from "./views.js";

/** The row of the next wait, or -1. The working fire's own row is in the queue, but is not waiting. */
function nextRow({ clock, queue, lane, fire }: State): number {
  if (!clock.armed || queue.headAt === Infinity) return -1;
  return lane !== Lane.Free && fire.row === queue.headRow ? queue.second() : queue.headRow;
}

export function nextEventAt(state: State): number | null {
  const row = nextRow(state);
  return row === -1 ? null : Math.max(state.queue.instantOf(row), state.clock.now);
}

export function nextEvent(state: State): NextEvent | null {
  const at = nextEventAt(state);
  if (at === null) return null;
  const row = nextRow(state);
  if (state.rows.phase(row) === Phase.Reminder) return { at, cause: "check", triggerId: null };
  const fire = state.rows.extras[row]?.parked;
  const triggerId = state.rows.id(row);
  if (fire?.wait === "delay" || fire?.wait === "opening") return { at, cause: fire.wait, triggerId };
  return { at, cause: fire?.call ? "call" : "mark", triggerId };
}

export function statusOf(state: State, row: number): TriggerStatus {
  const { rows } = state;
  switch (rows.phase(row)) {
    case Phase.Fired:
      return "fired";
    case Phase.Failed:
      return "failed";
    case Phase.Cancelled:
      return "cancelled";
    case Phase.Firing:
      return rows.extras[row]?.queuedCount ? "queued" : "firing";
    default:
      return isFiring(state, row) ? "firing" : "armed";
  }
}

export function triggerRow(state: State, row: number): TriggerRow {
  const { rows, queue, clock } = state;
  const { when, whenSource, barrier } = rows.trigger(row);
  const extra = rows.extras[row];
  let waiting = false;
  let resumesAt = Infinity;
  let nextMark = Infinity;
  for (const one of extra?.deadlines?.values() ?? [row]) {
    const wait = rows.extras[one]?.parked?.wait;
    const at = queue.instantOf(one);
    // A wait that the clock has reached is over, though its turn may be yet to come.
    if (at <= clock.now) continue;
    if (rows.phase(one) === Phase.Armed) nextMark = Math.min(nextMark, at);
    if (wait !== "delay" && wait !== "opening") continue;
    waiting = true;
    if (clock.armed) resumesAt = Math.min(resumesAt, at);
  }
  const view: TriggerRow = {
    id: rows.id(row),
    type: when.type,
    when: JSON.parse(whenSource),
    status: statusOf(state, row),
    fire_count: rows.fires(row),
    failure_count: extra?.failures ?? 0,
    barrier: barrier && { ...barrier },
    pending: extra?.queuedCount ?? 0,
    waiting,
    evaluating: rows.phase(row) === Phase.Checking,
    resumes_at: formatOrNull(resumesAt),
    next_mark: formatOrNull(nextMark),
  };
  if (when.type !== "time" || when.after === null) return view;
  const { anchor, each } = when.after;
  if (rows.phase(row) === Phase.Armed && !rows.has(row, Flag.AnchorFired) && !state.rowsById.has(anchor)) {
    view.waiting_for = anchor;
  }
  if (each) view.open_deadlines = extra?.deadlines?.size ?? 0;
  return view;
}

export function triggersState(state: State): TriggersState {
  return {
    config: {
      watch_roles: [...(state.watchRoles ?? DEFAULT_WATCH_ROLES)],
      executor_configured: state.executors.has(null),
      executors: [...state.executors.keys()].filter((name) => name !== null).sort(),
    },
    triggers: Array.from(state.rowsById.values(), (row) => triggerRow(state, row)),
    next_event_at: formatOrNull(nextEventAt(state) ?? Infinity),
    events: state.fullLog().read(0),
    events_dropped: state.log.dropped,
  };
}

/** The trigger with the most entries among those still kept after `afterSeq`. */
export function busiestTrigger(state: State, afterSeq: number): string | null {
  const counts = new Map<string, number>();
  for (const { trigger_id } of state.fullLog().read(afterSeq))
    counts.set(trigger_id, (counts.get(trigger_id) ?? 0) + 1);
  return [...counts].sort(([, left], [, right]) => right - left)[0]?.[0] ?? null;
}
