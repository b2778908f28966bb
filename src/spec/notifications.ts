import { z } from "zod";
import { type CheckRequest, type CheckSettings, DEFAULT_CHECK_SETTINGS, type TakeRequest } from "../kernel/index.js";
import { endSchema, momentSchema, nameSchema, nonBlank, positiveDurationSchema } from "./basics.js";

export const checkSettingsSchema: z.ZodType<CheckSettings, unknown> = z.strictObject({
  roles: z.array(nameSchema.refine((role) => role !== "*", "expected a role's name")).default([]),
  max_active: z.int().min(1).default(DEFAULT_CHECK_SETTINGS.max_active),
  min_interval: positiveDurationSchema.default(DEFAULT_CHECK_SETTINGS.min_interval),
});

export const takeRequestSchema: z.ZodType<TakeRequest, unknown> = z
  .strictObject({
    to: nameSchema.default("default"),
    until: endSchema.nullish(),
    take_id: nameSchema.max(128).nullish(),
  })
  .transform(({ to, until, take_id }) => ({ to, until: until ?? null, takeId: take_id ?? null }));

/** Models often send null for an argument that they mean to leave out. */
export const checkRequestSchema: z.ZodType<CheckRequest, unknown> = z
  .strictObject({
    note: nonBlank(2000),
    at: momentSchema.nullish(),
    every: positiveDurationSchema.nullish(),
    until: endSchema.nullish(),
  })
  .transform(({ note, at, every, until }) => ({ note, at: at ?? null, every: every ?? null, until: until ?? null }));
