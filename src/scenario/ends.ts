import { DAY, MAX_INSTANT, resolveMoment } from "../time/index.js";
import type { Plan } from "./plan.js";

/** How far a world is run when its scenario names no end. */
const DEFAULT_SPAN = 30 * DAY;

/** The instant at which the scenario ends. Null if it names none, or one past the calendar, which is no bound. */
export function endOf({ ends }: Pick<Plan, "ends">, t0: number): number | null {
  const end = Math.max(...ends.map((moment) => resolveMoment(moment, t0)));
  return ends.length === 0 || end > MAX_INSTANT ? null : end;
}

export function defaultEnd(from: number): number {
  return Math.min(from + DEFAULT_SPAN, MAX_INSTANT);
}
