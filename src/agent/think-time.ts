import { z } from "zod";
import { InputError, messageOf, parseDuration, quote } from "../time/index.js";
import type { ThinkTime } from "./types.js";

/** `measured`, or a duration. */
export const thinkTimeSchema: z.ZodType<ThinkTime, string> = z.string().transform((text, context) => {
  try {
    return text === "measured" ? text : parseDuration(text);
  } catch (error) {
    context.issues.push({ code: "custom", input: text, message: `${messageOf(error)} (or write "measured")` });
    return z.NEVER;
  }
});

export function checkThinkTime(thinkTime: ThinkTime): void {
  if (thinkTime === "measured" || typeof thinkTime === "function") return;
  if (Number.isSafeInteger(thinkTime) && thinkTime >= 0) return;
  throw new InputError(`thinkTime must be a whole number of microseconds or "measured", got ${quote(thinkTime)}`);
}

/** In microseconds. */
export function chargeFor(thinkTime: ThinkTime, turn: number, realMs: number): number {
  if (thinkTime === "measured") return Math.round(realMs * 1000);
  return typeof thinkTime === "function" ? thinkTime(turn) : thinkTime;
}
