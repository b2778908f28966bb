import { formatInstant, SECOND } from "../time/index.js";
import { copyJson } from "./json.js";
import type { Action, NamedTrigger } from "./trigger.js";
import type { LogEntry, LogKind, Provoking } from "./views.js";

/** How an entry is stored. The comments give the meaning of its two numbers and its detail. */
export const enum Code {
  Added,
  Removed,
  /** The mark. */
  MarkDetected,
  /** 1 if queued; the call. */
  CallDetected,
  /** The fire count, and the mark or NaN. */
  Fired,
  /** The text. */
  Failed,
  /** The mark, if it is one deadline of an `each` trigger; the call, or the anchor's id. */
  Cancelled,
  /** The action's index, as for the next five. */
  ActionOk,
  /** The text. */
  ActionFailed,
  VerifyOk,
  VerifyFailed,
  /** The length. */
  Delayed,
  /** The opening. */
  Deferred,
  /** The text. */
  EvalError,
  /** The mark; the anchor's id. */
  Anchored,
  /** The generation, and the mark that it dropped. */
  Reanchored,
  /** Three entries, of a fire that began and ended at one instant with one action: the mark, and the fire count. */
  WholeFire,
  /** A whole entry, as a snapshot had it. */
  Restored,
}

export type Detail = string | Provoking | LogEntry | null;

const KINDS: readonly LogKind[] = [
  "added",
  "removed",
  "detected",
  "detected",
  "fired",
  "failed",
  "cancelled",
  "action_ok",
  "action_failed",
  "verify_ok",
  "verify_failed",
  "delayed",
  "deferred",
  "eval_error",
  "anchored",
  "reanchored",
];

export function formatOrNull(instant: number): string | null {
  return Number.isFinite(instant) ? formatInstant(instant) : null;
}

export function formatEntry(
  seq: number,
  code: Code,
  trigger: NamedTrigger,
  at: number,
  first: number,
  second: number,
  detail: Detail,
): LogEntry {
  if (code === Code.Restored) return copyJson(detail) as unknown as LogEntry;
  const kind = KINDS[code] as LogKind;
  const entry: LogEntry = Number.isNaN(at)
    ? { seq, kind, trigger_id: trigger.id }
    : { seq, virtual_time: formatInstant(at), kind, trigger_id: trigger.id };
  if (code >= Code.ActionOk && code <= Code.Deferred) entry.action_index = first;
  switch (code) {
    case Code.MarkDetected:
      // A backlog is drained a mark at a time, so no entry stands for more than one.
      entry.provoking = { source: "clock" };
      entry.due = 1;
      entry.capped = false;
      entry.first_mark = formatInstant(first);
      entry.last_mark = entry.first_mark;
      break;
    case Code.CallDetected:
      entry.provoking = { ...(detail as Provoking) };
      if (first === 1) entry.queued = true;
      break;
    case Code.Fired:
      entry.fire_count = first;
      if (Number.isNaN(second)) break;
      entry.mark = formatInstant(second);
      entry.capped = false;
      break;
    case Code.Cancelled:
      if (typeof detail === "string") entry.anchor = detail;
      else entry.provoking = { ...(detail as Provoking) };
      if (!Number.isNaN(first)) entry.mark = formatOrNull(first);
      break;
    case Code.ActionOk:
      entry.detail = copyJson((trigger.program.actions[first] as Action).detail);
      entry.changelog_id_before = null;
      entry.changelog_id_after = null;
      break;
    case Code.Failed:
    case Code.ActionFailed:
    case Code.EvalError:
      entry.detail = detail as string;
      break;
    case Code.Delayed:
      entry.virtual_seconds = second / SECOND;
      break;
    case Code.Deferred:
      entry.until = formatOrNull(second);
      break;
    case Code.Anchored:
      entry.anchor = detail as string;
      entry.mark = formatOrNull(first);
      break;
    case Code.Reanchored:
      entry.generation = first;
      entry.dropped_mark = formatOrNull(second);
      break;
  }
  return entry;
}
