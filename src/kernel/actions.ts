// Takes a fire through its actions, as far as it can go without the outside world.
import { InputError } from "../time/index.js";
import { type CheckRun, checkCall, startCheck } from "./check.js";
import type { Effect, InstructionEffect, ToolEffect } from "./effects.js";
import { type Fire, scopeOf } from "./fire.js";
import { actionFailed, fireSucceeded, stateCheckMissed } from "./fire-end.js";
import { beginMarkFire } from "./fire-start.js";
import { asText, type JsonObject } from "./json.js";
import { Code } from "./log-format.js";
import { queueReminder } from "./reminders.js";
import { Phase } from "./rows.js";
import { Lane, type State } from "./state.js";
import { MissingValue, render } from "./template.js";
import type { Action, ExecutorSpec, InstructionAction, ToolAction } from "./trigger.js";
import { deferIfClosed, park, startDelay } from "./waits.js";

const CORRECTION =
  "\n\nYour last attempt at this did not have the expected effect. Check what happened and do it again.";

function callTool(state: State, fire: Fire, tool: string, args: JsonObject, as: string | null): ToolEffect {
  state.lane = Lane.Calling;
  fire.ticket = ++state.lastTicket;
  const checking = fire.check !== null;
  return {
    type: "tool",
    ticket: fire.ticket,
    triggerId: fire.id,
    purpose: checking ? "check" : "action",
    actionIndex: checking && state.rows.phase(fire.row) === Phase.Checking ? null : fire.index,
    tool,
    args,
    as,
  };
}

function instruct(state: State, fire: Fire, action: InstructionAction): InstructionEffect {
  fire.ticket = ++state.lastTicket;
  state.instructed.set(fire.ticket, fire);
  park(state, fire, "executor");
  return {
    type: "instruction",
    ticket: fire.ticket,
    triggerId: fire.id,
    actionIndex: fire.index,
    fire: fire.number,
    executor: state.executors.get(action.executor) as ExecutorSpec,
    instruction: fire.resent ? action.instruction + CORRECTION : action.instruction,
  };
}

/** Moves on to the next action, and ends the fire after the last. */
export function nextAction(state: State, fire: Fire): void {
  fire.index += 1;
  fire.delayed = false;
  fire.resent = false;
  if (fire.index === fire.actions.length) fireSucceeded(state, fire);
}

export function actionDone(state: State, fire: Fire): void {
  const action = fire.actions[fire.index] as Action;
  state.log.append(Code.ActionOk, fire.id, state.clock.stamp, fire.index, 0, action.detail);
  if (action.verify === null || state.dryRun) nextAction(state, fire);
  else fire.check = startCheck(action.verify);
}

function argumentsOf(fire: Fire, action: ToolAction): JsonObject {
  return action.flatArgs === null ? (render(action.args, scopeOf(fire)) as JsonObject) : { ...action.flatArgs };
}

function perform(state: State, fire: Fire, action: Action): Effect | null {
  if (action.type === "nl" && deferIfClosed(state, fire)) return null;
  if (state.dryRun) {
    actionDone(state, fire);
    return null;
  }
  switch (action.type) {
    case "tool":
      return callTool(state, fire, action.tool, argumentsOf(fire, action), action.as);
    case "nl":
      return instruct(state, fire, action);
    case "permission":
      state.roles.set(action.role, action.tools, action.allow);
      break;
    case "notify": {
      const value = render(action.text, scopeOf(fire));
      state.mailbox.post(action, value === undefined ? "" : asText(value), fire.id, state.clock.stamp);
      break;
    }
  }
  actionDone(state, fire);
  return null;
}

function callCheckStep(state: State, fire: Fire, check: CheckRun): ToolEffect {
  const { tool, args } = checkCall(check, scopeOf(fire));
  return callTool(state, fire, tool, args, null);
}

function stumble(state: State, fire: Fire, error: unknown): null {
  if (!(error instanceof MissingValue || error instanceof InputError)) throw error;
  if (state.rows.phase(fire.row) === Phase.Checking) stateCheckMissed(state, fire, error.message);
  else actionFailed(state, fire, error.message);
  return null;
}

/** One step of the working fire. */
function proceed(state: State, fire: Fire): Effect | null {
  try {
    if (fire.check !== null) return callCheckStep(state, fire, fire.check);
    if (fire.actions.length === 0) {
      fireSucceeded(state, fire);
      return null;
    }
    const action = fire.actions[fire.index] as Action;
    if (action.delay === null || fire.delayed) return perform(state, fire, action);
    startDelay(state, fire, action.delay);
    return null;
  } catch (error) {
    return stumble(state, fire, error);
  }
}

function resume(state: State, row: number): void {
  const extra = state.rows.extra(row);
  const fire = extra.parked as Fire;
  if (fire.wait === "opening") fire.turn = state.clock.elapsed;
  extra.parked = null;
  state.fire = fire;
}

/**
 * One step of work: the working fire's next, else the first of the queue's head. That row stays at the head while its
 * fire works, so that a recurrence changes the queue once a mark and not twice.
 */
export function step(state: State): Effect | null {
  if (state.lane === Lane.Free) {
    const row = state.queue.headRow;
    const phase = state.rows.phase(row);
    state.eventCount += 1;
    if (phase === Phase.Armed) beginMarkFire(state, state.fire, row);
    else if (phase !== Phase.Reminder) resume(state, row);
    else {
      queueReminder(state, row);
      return null;
    }
    state.lane = Lane.Ready;
  }
  return proceed(state, state.fire);
}
