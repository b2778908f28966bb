import { z } from "zod";
import { Check, type CheckStep, type Extract, type Path } from "../kernel/index.js";
import { jsonObjectSchema, nameSchema } from "./basics.js";
import { compiled, PartError, within } from "./parse.js";
import { parsePath, tryPath } from "./path.js";
import { conditionsOf, predicateSchema } from "./predicate.js";
import { compileTemplate, type TemplateRules } from "./template.js";

const pathSchema = z.string().transform(compiled(parsePath));

/** A field of a list's item may have a name that is no path, such as `order-id`. */
const fieldPath = (name: string): Path => tryPath(name) ?? [name];

const extractSchema = z
  .union([
    pathSchema,
    z.strictObject({
      // Empty when the answer is itself the list.
      path: z.union([z.literal("").transform((): Path => []), pathSchema]),
      match: conditionsOf(fieldPath).optional(),
      take: nameSchema.transform(fieldPath).optional(),
    }),
  ])
  .transform((extract): Extract => {
    if (!("path" in extract)) return { path: extract, item: null };
    const { path, match, take } = extract;
    return { path, item: match === undefined && take === undefined ? null : { match: match ?? [], take: take ?? [] } };
  });

const stepSchema = z.strictObject({
  tool: nameSchema,
  args: jsonObjectSchema.optional(),
  extract: extractSchema.optional(),
  bind: z
    .string()
    .regex(/^[\p{L}\p{M}\p{N}_]+$/u, "expected one word of letters, digits and _")
    .optional(),
  predicate: predicateSchema.optional(),
});

/** A check whose templates have yet to be compiled, since what they may read depends on where it stands. */
export const checkFormSchema = z.union([stepSchema, z.strictObject({ steps: z.array(stepSchema).min(1) })]);

export function compileCheck(form: z.output<typeof checkFormSchema>, rules: TemplateRules): Check {
  const written = "steps" in form ? form.steps : [form];
  const bound = new Set<string>();
  const steps = written.map(({ tool, args, extract, bind, predicate }, index) =>
    within("steps" in form ? ["steps", index] : [], (): CheckStep => {
      if (predicate === undefined && index === written.length - 1) {
        throw new PartError(["predicate"], "expected a predicate on a check's last step, got nothing");
      }
      const template = within(["args"], () => compileTemplate(args ?? {}, { ...rules, bound }));
      if (bind !== undefined) bound.add(bind);
      return { tool, args: template, extract: extract ?? null, bind: bind ?? null, predicate: predicate ?? null };
    }),
  );
  return new Check(steps);
}

/** A check that stands outside any fire. */
export const checkSchema: z.ZodType<Check, unknown> = checkFormSchema.transform(
  compiled((form) => compileCheck(form, { call: false, anchor: false, results: null })),
);
