// The ways in which a trigger stops, and what goes with it.
import type { Fire } from "./fire.js";
import { stopListening } from "./listening.js";
import { Code } from "./log-format.js";
import { timeWhen } from "./marks.js";
import { type Deadline, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";

export function releaseHold(state: State, fire: Fire): void {
  const waitingFor = state.holds.get(fire.hold);
  if (!waitingFor?.delete(state.rows.id(fire.row)) || waitingFor.size > 0) return;
  state.holds.delete(fire.hold);
  state.endedHolds?.push(fire.hold);
}

/** Drops a row's wait, fire and queued calls. An outcome that still arrives finds no ticket. */
function dropWork(state: State, row: number): void {
  state.queue.delete(row);
  if (state.lane !== Lane.Free && state.fire.row === row) {
    state.fullLog();
    releaseHold(state, state.fire);
    state.freeLane();
  }
  const extra = state.rows.extras[row];
  if (!extra) return;
  if (extra.parked !== null) {
    state.instructed.delete(extra.parked.ticket);
    releaseHold(state, extra.parked);
    extra.parked = null;
  }
  for (let fire = extra.takeQueued(); fire !== undefined; fire = extra.takeQueued()) releaseHold(state, fire);
  state.fullRows.delete(row);
}

export function closeDeadline(state: State, row: number): void {
  const { owner, rank, unless } = state.rows.extra(row).deadline as Deadline;
  const tool = timeWhen(state, row).unless?.tool;
  if (unless !== null && tool !== undefined) state.unlessRows.delete(tool, unless, row);
  dropWork(state, row);
  state.rows.extra(owner).deadlines?.delete(rank);
  state.rows.release(row);
}

export function retire(state: State, row: number, phase: Phase): void {
  for (const deadline of state.rows.extras[row]?.deadlines?.values() ?? []) closeDeadline(state, deadline);
  dropWork(state, row);
  stopListening(state, row);
  state.rows.setPhase(row, phase);
}

/** A trigger has ended without ever firing, so nothing that follows it can come. */
export function cancelFollowers(state: State, anchor: string): void {
  const ended = [anchor];
  // The list grows as it is walked, which keeps a long chain off the stack.
  for (const id of ended) {
    for (const row of followersOf(state, id)) {
      // An `each` trigger may have deadlines, or fires, from an earlier anchor of the same id.
      if (state.rows.extras[row]?.deadlinesOpened) continue;
      retire(state, row, Phase.Cancelled);
      state.note(Code.Cancelled, row, Number.NaN, 0, id);
      ended.push(state.rows.id(row));
    }
  }
}

/** In registration order, as a list that stays whole while they change. */
export function followersOf(state: State, anchor: string): number[] {
  return [...(state.followers.get(anchor) ?? [])];
}
