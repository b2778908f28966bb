import { LONGEST_TIMER_MS } from "../time/index.js";

/** A timer for a real-time limit. Infinity sets none. */
export function startTimer(seconds: number, callback: () => void): NodeJS.Timeout | undefined {
  if (seconds === Number.POSITIVE_INFINITY) return undefined;
  return setTimeout(callback, Math.min(seconds * 1000, LONGEST_TIMER_MS));
}
