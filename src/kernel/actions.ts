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
import { MissingValue, render, type Template } from "./template.js";
import { type Action, type ExecutorSpec, type InstructionAction, NO_ARGS, type ToolAction } from "./trigger.js";
import { deferIfClosed, park, startDelay } from "./waits.js";

const CORRECTION =
  "\n\nYour last attempt at this did not have the expected effect. Check what happened and do it again.";

function callTool(state: State, fire: Fire, action: ToolAction): ToolEffect {
  const { flatArgs } = action;
  const args = flatArgs === NO_ARGS ? {} : flatArgs === null ? renderArguments(fire, action) : { ...flatArgs };
  const ticket = occupyLane(state, fire);
  const { tool, as } = action;
  return {
    type: "tool",
    ticket,
    triggerId: state.rows.id(fire.row),
    purpose: "action",
    actionIndex: fire.index,
    tool,
    args,
    as,
  };
}

function occupyLane(state: State, fire: Fire): number {
  state.lane = Lane.Calling;
  fire.ticket = state.newTicket();
  return fire.ticket;
}

function instruct(state: State, fire: Fire, action: InstructionAction): InstructionEffect {
  fire.ticket = state.newTicket();
  state.instructed.set(fire.ticket, fire);
  park(state, fire, "executor");
  return {
    type: "instruction",
    ticket: fire.ticket,
    triggerId: state.rows.id(fire.row),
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
  if (fire.index === fire.program.actions.length) fireSucceeded(state, fire);
}

export function actionDone(state: State, fire: Fire): void {
  const { verify } = fire.program.actions[fire.index] as Action;
  state.note(Code.ActionOk, fire.row, fire.index);
  if (verify === null || state.dryRun) nextAction(state, fire);
  else fire.check = startCheck(verify);
}

function renderArguments(fire: Fire, action: ToolAction): JsonObject {
  return render(action.args as Template, scopeOf(fire)) as JsonObject;
}

function perform(state: State, fire: Fire, action: Action): Effect | null {
  if (action.type === "nl" && deferIfClosed(state, fire)) return null;
  if (state.dryRun) {
    actionDone(state, fire);
    return null;
  }
  switch (action.type) {
    case "tool":
      return callTool(state, fire, action);
    case "nl":
      return instruct(state, fire, action);
    case "permission":
      state.roles.set(action.role, action.tools, action.allow);
      break;
    case "notify": {
      const value = render(action.text, scopeOf(fire));
      state.mailbox.post(action, value === undefined ? "" : asText(value), state.rows.id(fire.row), state.clock.stamp);
      break;
    }
  }
  actionDone(state, fire);
  return null;
}

function callCheckStep(state: State, fire: Fire, check: CheckRun): ToolEffect {
  const { tool, args } = checkCall(check, scopeOf(fire));
  const actionIndex = state.rows.phase(fire.row) === Phase.Checking ? null : fire.index;
  const ticket = occupyLane(state, fire);
  return {
    type: "tool",
    ticket,
    triggerId: state.rows.id(fire.row),
    purpose: "check",
    actionIndex,
    tool,
    args,
    as: null,
  };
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
    if (fire.program.actions.length === 0) {
      fireSucceeded(state, fire);
      return null;
    }
    const action = fire.program.actions[fire.index] as Action;
    if (action.delay === null || fire.delayed) return perform(state, fire, action);
    startDelay(state, fire, action.delay);
    return null;
  } catch (error) {
    return stumble(state, fire, error);
  }
}

function carryOn(state: State): Effect | null {
  return state.lane === Lane.Ready ? proceed(state, state.fire) : null;
}

function logAndProceed(state: State, fire: Fire): Effect | null {
  state.note(Code.MarkDetected, fire.row, fire.mark);
  state.lane = Lane.Ready;
  return proceed(state, fire);
}

function resume(state: State, row: number): Effect | null {
  if (state.rows.phase(row) === Phase.Reminder) {
    queueReminder(state, row);
    return null;
  }
  const extra = state.rows.extra(row);
  const fire = extra.parked as Fire;
  if (fire.wait === "opening") fire.turn = state.clock.elapsedAt(state.queue.instantOf(row));
  extra.parked = null;
  state.fire = fire;
  state.lane = Lane.Ready;
  return proceed(state, fire);
}

/** The head of the queue is due, or a run may move the clock to it. */
export function canTakeTurn({ queue, clock, instructed }: State): boolean {
  return queue.headAt <= clock.now || (queue.headAt <= clock.runsTo && instructed.size === 0);
}

/**
 * One step of work: the working fire's next, else the first of the queue's head. That row stays at the head while its
 * fire works, so that a recurrence changes the queue once a mark and not twice.
 */
export function step(state: State): Effect | null {
  if (state.lane !== Lane.Free) return carryOn(state);
  if (!canTakeTurn(state)) return null;
  const { clock, queue, fire } = state;
  const row = queue.headRow;
  // This is `advance` to the first wait. It passes none, so none has to be judged afresh.
  if (queue.headAt > clock.now) clock.now = queue.headAt;
  state.eventCount += 1;
  if (state.rows.phase(row) !== Phase.Armed) return resume(state, row);
  beginMarkFire(state, fire, row);
  const { onlyCall } = fire.program;
  // A fire of one call most often ends before anything else is logged, and then its three entries are stored as one.
  if (onlyCall === null || state.dryRun === true || state.log.trace !== null) return logAndProceed(state, fire);
  state.unloggedAt = clock.now;
  return callTool(state, fire, onlyCall);
}
