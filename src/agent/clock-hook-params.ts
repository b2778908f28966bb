import { z } from "zod";
import { endSchema, momentSchema } from "../spec/index.js";
import type { Moment } from "../time/index.js";
import { SETTLE_TIMEOUT_SECONDS } from "./timeline.js";

export interface ClockHookParams {
  wake: "event" | "notification";
  end: Moment | null;
  /** Null if a wake carries its notifications alone. */
  nudge: string | null;
  settleSeconds: number;
  personMessages: { at: Moment; text: string }[];
}

export const TIME_PLACEHOLDER = "{virtual_time}";
const NEUTRAL_NUDGE = `It is now ${TIME_PLACEHOLDER}. Check whether anything needs your attention.`;

const textSchema = z.string().regex(/\S/, "expected text that is not blank");

const nudgeSchema = textSchema.refine(
  (text) => !/\{\s*[\w.]*\s*\}/.test(text.replaceAll(TIME_PLACEHOLDER, "_")),
  `expected no placeholder other than ${TIME_PLACEHOLDER}`,
);

function paramsSchema(defaultWake: ClockHookParams["wake"]): z.ZodType<ClockHookParams> {
  return z
    .strictObject({
      end_time: endSchema.nullish(),
      nudge: nudgeSchema.nullish(),
      settle_timeout_seconds: z.number().positive().nullish(),
      wake: z.enum(["event", "notification"]).default(defaultWake),
      person_messages: z.array(z.strictObject({ at: momentSchema, text: textSchema })).nullish(),
    })
    .transform((params) => ({
      wake: params.wake,
      end: params.end_time ?? null,
      nudge: params.nudge ?? (params.wake === "event" ? NEUTRAL_NUDGE : null),
      settleSeconds: params.settle_timeout_seconds ?? SETTLE_TIMEOUT_SECONDS,
      personMessages: params.person_messages ?? [],
    }));
}

/** The built-in hooks are one hook under two names, which differ in what wakes the agent by default. */
export const BUILT_IN_HOOKS: ReadonlyMap<string, z.ZodType<ClockHookParams>> = new Map([
  ["next-env-event", paramsSchema("event")],
  ["advance-to-next-event", paramsSchema("notification")],
]);
