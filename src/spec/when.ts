import { z } from "zod";
import {
  type CallFilter,
  type FollowUp,
  type Interval,
  type Json,
  type Path,
  type Recurrence,
  readPath,
  type TimeWhen,
  type When,
} from "../kernel/index.js";
import { Daily, InputError, quote } from "../time/index.js";
import { endSchema, momentSchema, nameSchema, positiveDurationSchema, rolesSchema } from "./basics.js";
import { checkFormSchema, compileCheck } from "./check.js";
import { compileDistribution, distributionSchema } from "./distribution.js";
import { dailySchema, hoursSchema, spanSchema } from "./hours.js";
import { Misplaced, PartError, parsePart, within } from "./parse.js";
import { anchoredWhereSchema, onlyIfSchema, whereSchema } from "./predicate.js";

const timeSchema = z.strictObject({
  type: z.literal("time"),
  at: momentSchema.optional(),
  after: nameSchema.optional(),
  offset: spanSchema.optional(),
  each: z.boolean().optional(),
  only_if: onlyIfSchema.optional(),
  every: z.union([positiveDurationSchema, distributionSchema, dailySchema]).optional(),
  hours: hoursSchema.optional(),
  until: endSchema.optional(),
  count: z.int().positive().optional(),
  seed: z.int().optional(),
  unless: z
    .strictObject({ tool: nameSchema, where: anchoredWhereSchema.optional(), roles: rolesSchema.optional() })
    .optional(),
});

export const whenSchema = z.discriminatedUnion("type", [
  timeSchema,
  z.strictObject({
    type: z.literal("action"),
    tool: nameSchema,
    where: whereSchema.optional(),
    repeat: z.boolean().optional(),
    roles: rolesSchema.optional(),
  }),
  z.strictObject({ type: z.literal("state"), check: checkFormSchema, roles: rolesSchema.optional() }),
]);

type TimeForm = z.output<typeof timeSchema>;

function refuseGiven(form: TimeForm, keys: readonly (keyof TimeForm)[], reason: string): void {
  for (const key of keys) if (form[key] !== undefined && form[key] !== false) throw new Misplaced([key], reason);
}

function compileFollowUp(form: TimeForm): FollowUp | null {
  if (!form.each) refuseGiven(form, ["only_if"], "expected only with `each: true`");
  if (form.after === undefined) {
    refuseGiven(form, ["offset", "each"], "expected only with `after`");
    return null;
  }
  refuseGiven(form, ["at"], "expected only without `after`");
  if (form.offset === undefined)
    throw new PartError(["offset"], 'expected a duration with `after` ("PT0S" will do), got nothing');
  return { anchor: form.after, offset: form.offset, each: form.each ?? false, onlyIf: form.only_if ?? [] };
}

function compileInterval(every: NonNullable<TimeForm["every"]>): Interval {
  if (typeof every === "number") return { kind: "fixed", micros: every };
  return every instanceof Daily ? { kind: "daily", daily: every } : within(["every"], () => compileDistribution(every));
}

function compileRecurrence(form: TimeForm): Recurrence | null {
  if (form.every === undefined) {
    refuseGiven(form, ["until", "count", "seed", "hours"], "expected only with `every`");
    return null;
  }
  refuseGiven(form, ["unless", "each"], "expected only without `every`");
  const interval = compileInterval(form.every);
  if (interval.kind === "fixed" || interval.kind === "daily")
    refuseGiven(form, ["seed"], "expected only with a random `every`");
  if (interval.kind === "daily")
    refuseGiven(form, ["hours"], "expected only with an interval; a daily `every` has its own `days` and `holidays`");
  return {
    interval,
    hours: form.hours ?? null,
    until: form.until ?? null,
    count: form.count ?? null,
    seed: form.seed ?? null,
  };
}

function compileUnless({ unless, each }: TimeForm): CallFilter | null {
  if (unless === undefined) return null;
  const { tool, where = [], roles = null } = unless;
  if (!each && where.some(({ predicate }) => predicate.kind === "unbound")) {
    throw new PartError(["unless", "where"], "it reads the anchor's fire, so it needs `each: true`");
  }
  return { tool, where, roles };
}

function compileTime(form: TimeForm): TimeWhen {
  if (form.at === undefined && form.after === undefined && form.every === undefined) {
    throw new InputError("expected `at`, `after` or `every`, got none of them");
  }
  return {
    type: "time",
    at: form.at ?? null,
    after: compileFollowUp(form),
    every: compileRecurrence(form),
    unless: compileUnless(form),
  };
}

export function compileWhen(written: Json | undefined): When {
  const form = parsePart(whenSchema, written);
  try {
    if (form.type === "time") return compileTime(form);
  } catch (error) {
    if (!(error instanceof Misplaced)) throw error;
    throw new PartError(error.place, `${error.message}, got ${quote(readPath(written, error.place as Path))}`);
  }
  const roles = form.roles ?? null;
  if (form.type === "action")
    return { type: "action", tool: form.tool, where: form.where ?? [], roles, repeat: form.repeat ?? false };
  const check = within(["check"], () => compileCheck(form.check, { call: false, anchor: false, results: 0 }));
  return { type: "state", check, roles };
}
