import { z } from "zod";
import type { Distribution } from "../kernel/index.js";
import { formatDuration, quote } from "../time/index.js";
import { durationSchema, positiveDurationSchema } from "./basics.js";
import { PartError } from "./parse.js";

const exp = z.strictObject({ dist: z.literal("exp"), mean: positiveDurationSchema });
const uniform = z.strictObject({ dist: z.literal("uniform"), min: durationSchema, max: positiveDurationSchema });
const lognormal = z.strictObject({
  dist: z.literal("lognormal"),
  median: positiveDurationSchema,
  sigma: z.number().min(0),
});

export const distributionSchema = z.discriminatedUnion("dist", [exp, uniform, lognormal]);

/** A delay holds its own seed; a recurrence has it beside `every`. */
const seed = { seed: z.int().optional() };

export const seededDistributionSchema = z.discriminatedUnion("dist", [
  exp.extend(seed),
  uniform.extend(seed),
  lognormal.extend(seed),
]);

export function compileDistribution(form: z.output<typeof distributionSchema>): Distribution {
  if (form.dist === "exp") return { kind: "exp", mean: form.mean };
  if (form.dist === "lognormal") return { kind: "lognormal", median: form.median, sigma: form.sigma };
  if (form.min <= form.max) return { kind: "uniform", min: form.min, max: form.max };
  throw new PartError(
    ["max"],
    `expected at least min, ${formatDuration(form.min)}, got ${quote(formatDuration(form.max))}`,
  );
}
