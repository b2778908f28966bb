// How a fire steps aside: for a delay, for working hours, for its turn or for an executor.
import { MAX_DURATION, MAX_INSTANT } from "../time/index.js";
import type { Fire, Wait } from "./fire.js";
import { Code } from "./log-format.js";
import { draw, newStream } from "./random.js";
import { spanEnd } from "./span.js";
import type { State } from "./state.js";
import type { Action, Delay } from "./trigger.js";

/** Readies a fire, new or spare, to start a row's actions. */
export function prepareFire(state: State, fire: Fire, row: number): Fire {
  fire.row = row;
  fire.owner = row;
  fire.program = state.rows.program(row);
  fire.index = 0;
  return fire;
}

/** `cause` is in elapsed time. */
export function setCause(fire: Fire, cause: number): void {
  fire.cause = cause;
  fire.turn = cause;
}

/** Most fires never wait, so a mark becomes a cause only when one does, or before the clock's terms change. */
export function fixCause({ clock }: State, fire: Fire): void {
  if (Number.isNaN(fire.cause)) setCause(fire, clock.elapsedAt(fire.mark));
}

/** The instant from which the present action's executor is at work: now, if it has no hours or they are open. */
function nextOpening(state: State, fire: Fire): number {
  const action = fire.program.actions[fire.index] as Action;
  const hours = action.type === "nl" ? state.executors.get(action.executor)?.hours : null;
  return hours && state.clock.armed ? hours.nextOpen(state.clock.now) : state.clock.now;
}

/** Makes the queue agree with a parked fire. */
export function queueFire(state: State, fire: Fire): void {
  const { clock, queue } = state;
  const at = fire.wait === "opening" ? nextOpening(state, fire) : clock.whenElapsed(fire.turn);
  if (fire.wait === "executor" || at > (clock.armed ? MAX_INSTANT : MAX_DURATION)) queue.delete(fire.row);
  else queue.set(fire.row, at);
}

export function park(state: State, fire: Fire, wait: Wait): void {
  fixCause(state, fire);
  fire.wait = wait;
  state.rows.extra(fire.row).parked = fire;
  queueFire(state, fire);
  if (fire === state.fire) state.freeLane();
}

function delayLength(state: State, fire: Fire, delay: Delay): number {
  if (delay.kind === "span") {
    if (delay.span.hours === null || !state.clock.armed) return delay.span.micros;
    const cause = state.clock.whenElapsed(fire.cause);
    return spanEnd(delay.span, cause) - cause;
  }
  const streams = state.rows.extra(fire.owner).delayStreams;
  const stream =
    streams[fire.index] ??
    newStream(
      state.seed,
      delay.seed === null ? `delay:${fire.index}:${state.rows.id(fire.row)}` : `seed:${delay.seed}`,
    );
  streams[fire.index] = stream;
  return draw(stream, 0, delay.distribution);
}

/** Even an overdue delay goes through the queue, to take its turn by its own instant. */
export function startDelay(state: State, fire: Fire, delay: Delay): void {
  fixCause(state, fire);
  const length = Math.min(delayLength(state, fire, delay), MAX_DURATION);
  state.note(Code.Delayed, fire.row, fire.index, length);
  fire.delayed = true;
  fire.turn = fire.cause + length;
  park(state, fire, "delay");
}

/** Parks the fire if its executor's hours are closed, and says whether it did. */
export function deferIfClosed(state: State, fire: Fire): boolean {
  const opening = nextOpening(state, fire);
  if (opening === state.clock.now) return false;
  state.note(Code.Deferred, fire.row, fire.index, opening);
  park(state, fire, "opening");
  return true;
}

/** After the clock has jumped, judges a wait for an opening afresh. */
export function reconsiderOpening(state: State, fire: Fire): void {
  const unchanged = nextOpening(state, fire) === state.queue.instantOf(fire.row);
  if (!unchanged && !deferIfClosed(state, fire)) queueFire(state, fire);
}
