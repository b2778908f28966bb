// What becomes of a trigger when a fire ends.
import { type Fire, factsOf, type HeardCall } from "./fire.js";
import { beginCallFire, beginStateCheck } from "./fire-start.js";
import { anchorFired } from "./follow-ups.js";
import { Code } from "./log-format.js";
import { anchorToT0, queueMark, stepMark, timeWhen } from "./marks.js";
import { cancelFollowers, closeDeadline, releaseHold, retire } from "./retire.js";
import { Flag, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";

const DETAIL_LENGTH = 300;

function dismiss(state: State, fire: Fire): void {
  releaseHold(state, fire);
  if (fire === state.fire) state.freeLane();
}

/** Says whether the trigger goes on to its next mark in the usual way. */
function afterMarkFire(state: State, row: number): boolean {
  const { rows } = state;
  const { every } = timeWhen(state, row);
  if (every === null || rows.fires(row) === every.count) {
    retire(state, row, Phase.Fired);
    return false;
  }
  if (!rows.has(row, Flag.ReanchorAfterFire)) return true;
  rows.setFlag(row, Flag.ReanchorAfterFire, false);
  rows.setPhase(row, Phase.Armed);
  stepMark(rows, row, rows.flags(row));
  if (state.clock.armed) anchorToT0(state, row);
  else queueMark(state, row);
  return false;
}

/** Arms a trigger that calls set off, or starts the next call in its queue. */
function listenAgain(state: State, row: number): void {
  const next = state.rows.extras[row]?.takeQueued();
  state.fullRows.delete(row);
  if (next !== undefined) {
    beginCallFire(state, next);
  } else {
    state.rows.setPhase(row, Phase.Armed);
    state.queue.delete(row);
  }
}

/** All that the end of a fire may need its spec for. Says whether the trigger goes on to its next mark. */
function afterAnyFire(state: State, fire: Fire): boolean {
  const { rows } = state;
  const { row, owner } = fire;
  const { when } = rows.trigger(row);
  let recurs = false;
  dismiss(state, fire);
  if (row !== owner) closeDeadline(state, row);
  else if (when.type === "time") recurs = afterMarkFire(state, row);
  else if (when.type === "action" && when.repeat) listenAgain(state, row);
  else retire(state, row, Phase.Fired);
  if (rows.has(owner, Flag.Followed)) anchorFired(state, rows.id(owner), factsOf(fire));
  return recurs;
}

/** Counts a successful fire, whose `fired` entry is in the log, and readies its trigger for what comes next. */
export function closeFire(state: State, fire: Fire): void {
  const { rows } = state;
  const row = fire.owner;
  const fires = rows.fires(row) + 1;
  const flags = rows.flags(row);
  rows.setFires(row, fires);
  rows.setLastMark(row, fire.mark);
  if (fires === 1) noteFirstEnd(state, row);
  // Such a fire has neither waited nor kept anything, so it can stay as the spare.
  const isClean = fire.results === null && Number.isNaN(fire.cause);
  if ((flags & (Flag.Recurs | Flag.Involved)) === Flag.Recurs && isClean) state.lane = Lane.Free;
  else if (!afterAnyFire(state, fire)) return;

  stepMark(rows, row, flags);
  const mark = rows.mark(row);
  rows.setPhase(row, Phase.Armed);
  if (mark <= rows.until(row) && state.clock.armed === true) state.queue.set(row, mark);
  else leaveQueue(state, row);
}

function noteFirstEnd({ rows, clock }: State, row: number): void {
  rows.firstEnds[row] = clock.stamp;
}

/** A recurrence has had its last mark, or must wait for the clock to be armed. */
function leaveQueue(state: State, row: number): void {
  if (state.rows.mark(row) > state.rows.until(row)) retire(state, row, Phase.Fired);
  else state.queue.delete(row);
}

export function fireSucceeded(state: State, fire: Fire): void {
  const { rows } = state;
  const log = state.fullLog();
  if (log.trace !== null) log.factsOfNext = factsOf(fire);
  state.note(Code.Fired, fire.row, rows.fires(fire.owner) + 1, fire.mark);
  closeFire(state, fire);
}

export function actionFailed(state: State, fire: Fire, reason: string): void {
  const { rows } = state;
  const { owner } = fire;
  const detail = reason.slice(0, DETAIL_LENGTH);
  state.note(Code.ActionFailed, owner, fire.index, 0, detail);
  state.note(Code.Failed, owner, 0, 0, detail);
  rows.extra(owner).failures += 1;
  dismiss(state, fire);
  if (rows.trigger(owner).when.type !== "time") {
    listenAgain(state, owner);
    return;
  }
  retire(state, owner, Phase.Failed);
  if (rows.fires(owner) === 0) cancelFollowers(state, rows.id(owner));
}

/** A state trigger's check came out false, or, with a reason, could not be read. */
export function stateCheckMissed(state: State, fire: Fire, reason: string | null): void {
  const { rows } = state;
  const { row } = fire;
  if (reason !== null) {
    state.note(Code.EvalError, fire.row, 0, 0, reason.slice(0, DETAIL_LENGTH));
    rows.extra(row).failures += 1;
  }
  dismiss(state, fire);
  if (!rows.has(row, Flag.CheckAgain)) {
    listenAgain(state, row);
    return;
  }
  rows.setFlag(row, Flag.CheckAgain, false);
  beginStateCheck(state, row, fire.call as HeardCall);
}
