// What an effect's outcome does to its fire.
import { actionDone, nextAction } from "./actions.js";
import { answerCheck, type CheckRun } from "./check.js";
import type { Fire, HeardCall } from "./fire.js";
import { actionFailed, closeFire, stateCheckMissed } from "./fire-end.js";
import { copyJson, type Json, readResult } from "./json.js";
import { Code } from "./log-format.js";
import { Flag, Phase } from "./rows.js";
import { Lane, type State } from "./state.js";
import { park } from "./waits.js";

/** The fire that waits for this ticket, now no longer waiting; or null if it was removed meanwhile. */
function claim(state: State, ticket: number): Fire | null {
  if (state.lane !== Lane.Calling || state.fire.ticket !== ticket) return claimInstructed(state, ticket);
  state.lane = Lane.Ready;
  return state.fire;
}

function claimInstructed(state: State, ticket: number): Fire | null {
  const fire = state.instructed.get(ticket);
  if (fire === undefined) return null;
  state.instructed.delete(ticket);
  state.rows.extra(fire.row).parked = null;
  return fire;
}

/** What cannot be JSON reads as null, so that a log never depends on whether anything kept the result. */
export function asJson(value: unknown): Json {
  try {
    return copyJson(value);
  } catch {
    // A getter or a `toJSON` in a tool's answer may throw anything.
    return null;
  }
}

function keepResult(fire: Fire, value: unknown): void {
  fire.results ??= [];
  while (fire.results.length < fire.index) fire.results.push(null);
  fire.results[fire.index] = readResult(asJson(value));
}

function stateCheckHeld(state: State, fire: Fire): void {
  const { tool, role } = fire.call as HeardCall;
  state.rows.setPhase(fire.row, Phase.Firing);
  state.rows.setFlag(fire.row, Flag.CheckAgain, false);
  state.note(Code.CallDetected, fire.row, 0, 0, { tool, role });
  fire.cause = state.clock.elapsed;
}

function verified(state: State, fire: Fire, held: boolean, reason: string | null): void {
  state.note(held ? Code.VerifyOk : Code.VerifyFailed, fire.row, fire.index);
  if (held) nextAction(state, fire);
  else if (fire.program.actions[fire.index]?.type === "nl" && !fire.resent) fire.resent = true;
  else actionFailed(state, fire, reason === null ? "its verify did not hold" : `its verify broke: ${reason}`);
}

function checkEnded(state: State, fire: Fire, held: boolean, reason: string | null): void {
  fire.check = null;
  if (state.rows.phase(fire.row) !== Phase.Checking) verified(state, fire, held, reason);
  else if (held) stateCheckHeld(state, fire);
  else stateCheckMissed(state, fire, reason);
}

function checkAnswered(state: State, fire: Fire, check: CheckRun, value: unknown): void {
  const held = answerCheck(check, asJson(value));
  if (held !== null) checkEnded(state, fire, held, null);
}

export function effectSucceeded(state: State, ticket: number, value: unknown): void {
  const { fire, rows, clock } = state;
  // Nothing has happened since the fire began, and nothing reads its result: the row alone has all that its end needs.
  if (state.unloggedAt === clock.now && fire.ticket === ticket && !rows.has(fire.row, Flag.Followed | Flag.Deadline)) {
    state.unloggedAt = Number.NaN;
    state.log.appendWholeFire(rows.trigger(fire.row), fire, clock);
    closeFire(state, fire);
  } else {
    takeAnswer(state, ticket, value);
  }
}

function takeAnswer(state: State, ticket: number, value: unknown): void {
  const fire = claim(state, ticket);
  if (fire === null) return;
  if (fire.check !== null) {
    checkAnswered(state, fire, fire.check, value);
    return;
  }
  if (fire.program.keepsResults || state.log.trace !== null || state.rows.has(fire.owner, Flag.Followed)) {
    keepResult(fire, value);
  }
  // An executor's answer arrives outside the lane, so what follows it waits for its turn.
  const outsideLane = fire !== state.fire;
  actionDone(state, fire);
  if (outsideLane && fire.index < fire.program.actions.length) park(state, fire, "turn");
}

/** `answered` is true for an error result, and false when no answer came at all. */
export function effectFailed(state: State, ticket: number, reason: string, answered: boolean): void {
  const fire = claim(state, ticket);
  if (fire === null) return;
  if (fire.check === null) actionFailed(state, fire, reason);
  else checkEnded(state, fire, false, answered ? null : reason);
}
