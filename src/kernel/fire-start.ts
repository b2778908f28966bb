// How a fire begins: at a mark, or from a call.
import { startCheck } from "./check.js";
import { Fire, type HeardCall } from "./fire.js";
import { type Deadline, Flag, Phase } from "./rows.js";
import type { State } from "./state.js";
import type { StateWhen } from "./trigger.js";
import { park, prepareFire, setCause } from "./waits.js";

function adoptDeadline(state: State, fire: Fire): void {
  const { owner, anchor } = state.rows.extra(fire.row).deadline as Deadline;
  fire.owner = owner;
  fire.anchor = anchor;
  // These fires overlap, so the count of those that have ended cannot number them.
  fire.number = ++state.rows.extra(owner).deadlinesBegun;
}

/** `fire` is new, or a spare that has only ever served marks of plain triggers. The caller logs it. */
export function beginMarkFire(state: State, fire: Fire, row: number): Fire {
  const { rows } = state;
  const mark = rows.mark(row);
  prepareFire(state, fire, row);
  fire.mark = mark;
  fire.number = rows.fires(row) + 1;
  if (rows.has(row, Flag.Deadline)) adoptDeadline(state, fire);
  rows.setPhase(row, Phase.Firing);
  return fire;
}

export function newCallFire(state: State, row: number, call: HeardCall, cause: number): Fire {
  const fire = prepareFire(state, new Fire(), row);
  setCause(fire, cause);
  fire.call = call;
  return fire;
}

/** Puts a call's fire in the queue, at the instant of its call. */
export function beginCallFire(state: State, fire: Fire): void {
  fire.number = state.rows.fires(fire.row) + 1;
  state.rows.setPhase(fire.row, Phase.Firing);
  park(state, fire, "turn");
}

export function beginStateCheck(state: State, row: number, call: HeardCall): void {
  const fire = newCallFire(state, row, call, state.clock.elapsed);
  fire.check = startCheck((state.rows.trigger(row).when as StateWhen).check);
  beginCallFire(state, fire);
  state.rows.setPhase(row, Phase.Checking);
}
