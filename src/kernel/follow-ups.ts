// Triggers with `after`: their marks come from another trigger's fires.
import { MAX_INSTANT } from "../time/index.js";
import { LIMITS } from "./limits.js";
import { follow, unfollow } from "./listening.js";
import { Code } from "./log-format.js";
import { queueMark, resolveUntil, restartStream, timeWhen } from "./marks.js";
import { bindConditions, matches } from "./predicate.js";
import { cancelFollowers, followersOf } from "./retire.js";
import { Flag, Phase } from "./rows.js";
import { spanEnd } from "./span.js";
import type { State } from "./state.js";
import type { FollowUp } from "./trigger.js";
import type { FireFacts } from "./views.js";

/** `from` is NaN for a fire that ended while the clock was unarmed: then the mark waits for the next t0. */
export function stampMark(state: State, row: number, from: number): void {
  if (Number.isNaN(from)) return;
  const { rows } = state;
  const { after, every } = timeWhen(state, row);
  const { anchor, offset } = after as FollowUp;
  const end = spanEnd(offset, from);
  rows.setFlag(row, Flag.Anchored, true);
  rows.setMark(row, end > MAX_INSTANT ? Infinity : end);
  state.note(Code.Anchored, row, rows.mark(row), 0, anchor);
  if (state.clock.armed) resolveUntil(state, row);
  restartStream(state, row, every);
  queueMark(state, row);
}

/** Ties a newly registered follow-up to its anchor, whatever has already become of that. */
export function attachFollowUp(state: State, row: number, { anchor, each }: FollowUp): void {
  const { rows } = state;
  const anchorRow = state.rowsById.get(anchor);
  const hasFired = anchorRow !== undefined && rows.fires(anchorRow) > 0;
  if (hasFired && !each) {
    rows.setFlag(row, Flag.AnchorFired, true);
    stampMark(state, row, rows.firstEnds[anchorRow] as number);
  } else {
    follow(state, row, anchor);
  }
}

/** Call once a whole batch is attached, so that a cancellation reaches every link of a chain. */
export function cancelIfStranded(state: State, { anchor }: FollowUp): void {
  const anchorRow = state.rowsById.get(anchor);
  if (anchorRow === undefined || state.rows.fires(anchorRow) > 0) return;
  const phase = state.rows.phase(anchorRow);
  if (phase === Phase.Failed || phase === Phase.Cancelled) cancelFollowers(state, anchor);
}

/** Makes the row of one deadline of an `each` trigger, with no mark yet. */
export function addDeadline(state: State, owner: number, anchor: FireFacts, rank: number): number {
  const { rows, queue } = state;
  const { unless: filter } = timeWhen(state, owner);
  const row = rows.allocate(rows.trigger(owner), Phase.Armed);
  const unless = filter === null ? null : bindConditions(filter.where, { anchor });
  rows.setFlags(row, Flag.Deadline | Flag.AnchorFired);
  rows.extra(row).deadline = { owner, rank, anchor, unless };
  queue.place(row, queue.orderOf(owner), rank);
  if (filter !== null && unless !== null) state.unlessRows.add(filter.tool, unless, row);
  const extra = rows.extra(owner);
  extra.deadlines ??= new Map();
  extra.deadlines.set(rank, row);
  return row;
}

function openDeadline(state: State, owner: number, anchor: FireFacts): void {
  const extra = state.rows.extra(owner);
  if ((extra.deadlines?.size ?? 0) >= LIMITS.backlog) {
    extra.failures += 1;
    state.note(Code.Failed, owner, 0, 0, `it is at the limit of ${LIMITS.backlog} open deadlines`);
    return;
  }
  extra.deadlinesOpened += 1;
  stampMark(state, addDeadline(state, owner, anchor, extra.deadlinesOpened), state.clock.stamp);
}

/** A successful fire of a followed trigger has just ended. */
export function anchorFired(state: State, anchor: string, facts: FireFacts): void {
  for (const row of followersOf(state, anchor)) {
    const { each, onlyIf } = timeWhen(state, row).after as FollowUp;
    if (!each) {
      unfollow(state, row, anchor);
      state.rows.setFlag(row, Flag.AnchorFired, true);
      stampMark(state, row, state.clock.stamp);
    } else if (matches(onlyIf, { anchor: facts })) {
      openDeadline(state, row, facts);
    }
  }
}
