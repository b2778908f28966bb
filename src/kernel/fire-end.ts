// What becomes of a trigger when a fire ends.
import { Fire, factsOf, type HeardCall } from "./fire.js";
import { beginCallFire, beginStateCheck } from "./fire-start.js";
import { anchorFired } from "./follow-ups.js";
import { Code } from "./log-format.js";
import { anchorToT0, queueMark, stepMark, timeWhen } from "./marks.js";
import { cancelFollowers, closeDeadline, releaseHold, retire } from "./retire.js";
import { Flag, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";

const DETAIL_LENGTH = 300;

/** Frees the lane, and leaves a clean spare in place of a fire that may hold anything. */
function dismiss(state: State, fire: Fire): void {
  releaseHold(state, fire);
  if (fire !== state.fire) return;
  state.lane = Lane.Free;
  state.fire = new Fire();
}

/** Moves a recurrence on to its next mark, or retires it. */
function recur(state: State, row: number): void {
  const { rows } = state;
  stepMark(state, row);
  const mark = rows.mark(row);
  if (mark > rows.until(row)) {
    retire(state, row, Phase.Fired);
    return;
  }
  rows.setPhase(row, Phase.Armed);
  if (state.clock.armed) state.queue.set(row, mark);
  else state.queue.delete(row);
}

function afterMarkFire(state: State, row: number): void {
  const { rows } = state;
  const { every } = timeWhen(state, row);
  if (every === null || rows.fires(row) === every.count) {
    retire(state, row, Phase.Fired);
  } else if (rows.has(row, Flag.ReanchorAfterFire)) {
    rows.setFlag(row, Flag.ReanchorAfterFire, false);
    rows.setPhase(row, Phase.Armed);
    stepMark(state, row);
    if (state.clock.armed) anchorToT0(state, row);
    else queueMark(state, row);
  } else {
    recur(state, row);
  }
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

function afterAnyFire(state: State, fire: Fire): void {
  const { rows } = state;
  const { row, owner } = fire;
  const { when } = rows.trigger(row);
  dismiss(state, fire);
  if (row !== owner) closeDeadline(state, row);
  else if (when.type === "time") afterMarkFire(state, row);
  else if (when.type === "action" && when.repeat) listenAgain(state, row);
  else retire(state, row, Phase.Fired);
  if (rows.has(owner, Flag.Followed)) anchorFired(state, fire.trigger.id, factsOf(fire));
}

/** Counts a successful fire, whose `fired` entry is in the log, and readies its trigger for what comes next. */
export function closeFire(state: State, fire: Fire): void {
  const { rows } = state;
  const { owner, mark } = fire;
  const fires = rows.fires(owner) + 1;
  const flags = rows.flags(owner);
  rows.setFires(owner, fires);
  rows.setLastMark(owner, mark);
  if (fires === 1) rows.firstEnds[owner] = state.clock.stamp;
  if ((flags & Flag.Stepped) === 0 || (flags & Flag.Involved) !== 0 || fire !== state.fire) {
    afterAnyFire(state, fire);
    return;
  }
  // The row alone says that only the next mark is left to do, and that the fire is clean enough to be the spare.
  state.lane = Lane.Free;
  recur(state, owner);
}

export function fireSucceeded(state: State, fire: Fire): void {
  const { rows, log } = state;
  if (log.trace !== null) log.factsOfNext = factsOf(fire);
  state.note(Code.Fired, fire.trigger, rows.fires(fire.owner) + 1, fire.mark);
  closeFire(state, fire);
}

export function actionFailed(state: State, fire: Fire, reason: string): void {
  const { rows } = state;
  const { owner, trigger } = fire;
  const detail = reason.slice(0, DETAIL_LENGTH);
  state.note(Code.ActionFailed, trigger, fire.index, 0, detail);
  state.note(Code.Failed, trigger, 0, 0, detail);
  rows.extra(owner).failures += 1;
  dismiss(state, fire);
  if (rows.trigger(owner).when.type !== "time") {
    listenAgain(state, owner);
    return;
  }
  retire(state, owner, Phase.Failed);
  if (rows.fires(owner) === 0) cancelFollowers(state, trigger.id);
}

/** A state trigger's check came out false, or, with a reason, could not be read. */
export function stateCheckMissed(state: State, fire: Fire, reason: string | null): void {
  const { rows } = state;
  const { row } = fire;
  if (reason !== null) {
    state.note(Code.EvalError, fire.trigger, 0, 0, reason.slice(0, DETAIL_LENGTH));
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
