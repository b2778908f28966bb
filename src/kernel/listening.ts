// The indexes that lead from a call or a fire to the triggers that wait for it.
import { Flag } from "./rows.js";
import type { State } from "./state.js";

export function listen(state: State, row: number): void {
  const { when } = state.rows.trigger(row);
  if (when.type === "action") state.actionRows.add(when.tool, when.where, row);
  else if (when.type === "state") state.stateRows.add(row);
  else if (when.unless !== null && !when.after?.each) state.unlessRows.add(when.unless.tool, when.unless.where, row);
}

export function stopListening(state: State, row: number): void {
  const { when } = state.rows.trigger(row);
  if (when.type === "action") state.actionRows.delete(when.tool, when.where, row);
  else if (when.type === "state") state.stateRows.delete(row);
  else {
    if (when.unless !== null) state.unlessRows.delete(when.unless.tool, when.unless.where, row);
    if (when.after !== null) unfollow(state, row, when.after.anchor);
  }
}

function flagAnchor(state: State, anchor: string): void {
  const row = state.rowsById.get(anchor);
  if (row !== undefined) state.rows.setFlag(row, Flag.Followed, state.followers.has(anchor));
}

export function follow(state: State, row: number, anchor: string): void {
  state.followers.set(anchor, (state.followers.get(anchor) ?? new Set<number>()).add(row));
  flagAnchor(state, anchor);
}

export function unfollow(state: State, row: number, anchor: string): void {
  const followers = state.followers.get(anchor);
  if (!followers?.delete(row) || followers.size > 0) return;
  state.followers.delete(anchor);
  flagAnchor(state, anchor);
}
