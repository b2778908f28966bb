// Adds and removes triggers. `admission.ts` has already refused what cannot be added.
import { attachFollowUp, cancelIfStranded } from "./follow-ups.js";
import { listen } from "./listening.js";
import { FiringLog } from "./log.js";
import { Code } from "./log-format.js";
import { anchorToT0, prepareRecurrence } from "./marks.js";
import { retire } from "./retire.js";
import { Flag, Phase } from "./rows.js";
import { DEFAULT_WATCH_ROLES, type State } from "./state.js";
import type { NamedTrigger, Registration, Trigger } from "./trigger.js";

export function addRow(state: State, id: string, trigger: Trigger, order: number): number {
  const row = state.rows.allocate(trigger.id === null ? { ...trigger, id } : (trigger as NamedTrigger), Phase.Armed);
  state.rowsById.set(id, row);
  state.queue.place(row, order, 0);
  if (state.followers.size > 0 && state.followers.has(id)) state.rows.setFlag(row, Flag.Followed, true);
  if (trigger.when.type === "time" && trigger.when.every !== null) prepareRecurrence(state, row, trigger.when.every);
  return row;
}

/** `ids` has the id of each of the registration's triggers. */
export function register(state: State, { triggers, watchRoles, executors }: Registration, ids: string[]): void {
  state.watchRoles ??= watchRoles ?? DEFAULT_WATCH_ROLES;
  for (const executor of executors) state.executors.set(executor.name, executor);
  triggers.forEach((trigger, index) => {
    const id = ids[index] as string;
    if (state.rowsById.has(id)) return;
    const row = addRow(state, id, trigger, ++state.lastOrder);
    const { when } = trigger;
    state.note(Code.Added, row);
    listen(state, row);
    if (when.type !== "time") return;
    if (when.after !== null) attachFollowUp(state, row, when.after);
    else if (state.clock.armed) anchorToT0(state, row);
  });
  for (const { when } of triggers) if (when.type === "time" && when.after !== null) cancelIfStranded(state, when.after);
}

function drop(state: State, id: string, row: number): void {
  retire(state, row, Phase.Free);
  state.rowsById.delete(id);
  state.rows.release(row);
}

export function remove(state: State, ids: readonly string[]): string[] {
  return ids.filter((id) => {
    const row = state.rowsById.get(id);
    if (row === undefined) return false;
    state.note(Code.Removed, row);
    drop(state, id, row);
    return true;
  });
}

export function clearTriggers(state: State): void {
  for (const [id, row] of state.rowsById) drop(state, id, row);
  state.watchRoles = null;
  state.executors.clear();
  state.lastGeneratedId = 0;
  const { trace } = state.log;
  state.log = new FiringLog();
  state.log.trace = trace;
}
