// What a caller's successful call sets off.
import { InputError, quote } from "../time/index.js";
import type { HeardCall } from "./fire.js";
import { beginCallFire, beginStateCheck, newCallFire } from "./fire-start.js";
import { copyJson, type Json, type JsonObject, readResult } from "./json.js";
import { LIMITS } from "./limits.js";
import { Code } from "./log-format.js";
import { isDue, isFiring, timeWhen } from "./marks.js";
import type { Scope } from "./path.js";
import { matches } from "./predicate.js";
import { cancelFollowers, closeDeadline, retire } from "./retire.js";
import { Flag, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";
import type { ActionWhen, CallFilter, StateWhen } from "./trigger.js";

export interface Call {
  readonly role: string;
  readonly tool: string;
  readonly args: JsonObject;
  readonly result: Json;
  readonly readOnly: boolean;
}

/** The caller's answer must wait until `heldBy(id)` is empty, or for this long. */
export interface Hold {
  readonly id: number;
  readonly timeoutSeconds: number;
}

const BARRIER_SECONDS = 30;

/** Refuses a call that a trigger with a full queue might have to keep. Its result is not known yet, so may match. */
export function admitCall(state: State, role: string, tool: string, args: JsonObject): void {
  for (const row of state.fullRows) {
    const when = state.rows.trigger(row).when as ActionWhen;
    const onArgs = when.where.filter(({ path }) => path[0] === "args");
    if (when.tool === tool && state.hears(when.roles, role) && matches(onArgs, { args })) {
      const message = `trigger ${quote(state.rows.id(row))} is at the limit of ${LIMITS.backlog} queued calls`;
      throw new InputError(message, "limit");
    }
  }
}

function inOrder(state: State, rows: number[]): number[] {
  return rows.length < 2 ? rows : rows.sort((left, right) => state.queue.compareTies(left, right));
}

/** Calls count against a deadline from when its anchor is in mid-fire until its own mark. */
function isCancellable(state: State, row: number): boolean {
  if (state.rows.phase(row) !== Phase.Armed || isDue(state, row)) return false;
  const { after } = timeWhen(state, row);
  if (after === null || state.rows.has(row, Flag.AnchorFired)) return true;
  const anchor = state.rowsById.get(after.anchor);
  return anchor !== undefined && isFiring(state, anchor);
}

function cancelDeadlines(state: State, { role, tool }: Call, scope: Scope): void {
  const { rows } = state;
  for (const row of inOrder(state, state.unlessRows.candidates(tool, scope))) {
    if (!isCancellable(state, row)) continue;
    const filter = timeWhen(state, row).unless as CallFilter;
    const deadline = rows.extras[row]?.deadline;
    if (!state.hears(filter.roles, role) || !matches(deadline?.unless ?? filter.where, scope)) continue;
    const id = rows.id(row);
    state.note(Code.Cancelled, row, deadline ? rows.mark(row) : Number.NaN, 0, { tool, role });
    if (deadline) {
      closeDeadline(state, row);
    } else {
      retire(state, row, Phase.Cancelled);
      cancelFollowers(state, id);
    }
  }
}

function fireActionTriggers(state: State, { role, tool }: Call, scope: Scope): Hold | null {
  const { rows } = state;
  let kept: HeardCall | null = null;
  let held: Set<string> | null = null;
  let timeoutSeconds = 0;
  for (const row of inOrder(state, state.actionRows.candidates(tool, scope))) {
    const { when, barrier } = rows.trigger(row);
    const { repeat, roles, where } = when as ActionWhen;
    const busy = rows.phase(row) === Phase.Firing;
    if ((busy && !repeat) || !state.hears(roles, role) || !matches(where, scope)) continue;
    kept ??= { role, tool, args: copyJson(scope.args as JsonObject), result: copyJson(scope.result) };
    const fire = newCallFire(state, row, kept, state.clock.elapsed);
    state.note(Code.CallDetected, fire.row, busy ? 1 : 0, 0, { tool, role });
    if (barrier !== null) {
      held = (held ?? new Set<string>()).add(state.rows.id(fire.row));
      fire.hold = state.lastHold + 1;
      timeoutSeconds = Math.max(timeoutSeconds, barrier.timeout_seconds ?? BARRIER_SECONDS);
    }
    if (!busy) {
      beginCallFire(state, fire);
      continue;
    }
    const extra = rows.extra(row);
    extra.queued.push(fire);
    if (extra.queuedCount >= LIMITS.backlog) state.fullRows.add(row);
  }
  if (held === null) return null;
  state.holds.set(++state.lastHold, held);
  return { id: state.lastHold, timeoutSeconds };
}

function checkStateTriggers(state: State, { role, tool }: Call): void {
  const { rows } = state;
  // A state trigger has no use for the call's arguments or result.
  const call: HeardCall = { role, tool, args: {}, result: null };
  for (const row of state.stateRows) {
    if (!state.hears((rows.trigger(row).when as StateWhen).roles, role)) continue;
    const phase = rows.phase(row);
    if (phase === Phase.Armed) beginStateCheck(state, row, call);
    // A check that has yet to start will see this write in any case.
    else if (phase === Phase.Checking && state.lane !== Lane.Free && state.fire.row === row) {
      rows.setFlag(row, Flag.CheckAgain, true);
      state.fire.call = call;
    }
  }
}

export function observeCall(state: State, call: Call): Hold | null {
  let hold: Hold | null = null;
  if (state.unlessRows.has(call.tool) || state.actionRows.has(call.tool)) {
    const scope: Scope = { args: call.args, result: readResult(call.result) };
    cancelDeadlines(state, call, scope);
    hold = fireActionTriggers(state, call, scope);
  }
  if (!call.readOnly && state.stateRows.size > 0) checkStateTriggers(state, call);
  return hold;
}
