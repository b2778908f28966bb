import { RE2JS } from "re2js";
import { z } from "zod";
import type { Condition, Path, Predicate } from "../kernel/index.js";
import { InputError, messageOf, quote, remember } from "../time/index.js";
import { jsonSchema } from "./basics.js";
import { compiled, entriesOf, PartError, within } from "./parse.js";
import { ANCHOR_PARTS, parsePath, readsFacts } from "./path.js";
import { compileTemplate } from "./template.js";

// RE2 takes time linear in the text, whatever an agent writes.
const compilePattern = remember((pattern) => {
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw new PartError(
      ["regex"],
      `expected an RE2 pattern, got ${quote(pattern)} (${messageOf(error).slice(0, 200)})`,
    );
  }
});

export const predicateSchema: z.ZodType<Predicate, unknown> = z
  .strictObject({ equals: jsonSchema.optional(), regex: z.string().optional(), exists: z.boolean().optional() })
  .transform(
    compiled(({ equals, regex, exists }): Predicate => {
      const given = Number(equals !== undefined) + Number(regex !== undefined) + Number(exists !== undefined);
      if (given !== 1) throw new InputError(`expected exactly one of equals, regex and exists, got ${given}`);
      if (regex !== undefined) return { kind: "regex", pattern: compilePattern(regex) };
      return exists === undefined ? { kind: "equals", value: equals ?? null } : { kind: "exists", present: exists };
    }),
  );

function callPath(key: string): Path {
  return /^(args|result)[.[]/.test(key) ? parsePath(key) : ["args", key];
}

function anchorPath(key: string): Path {
  const path = parsePath(key);
  if (path[0] === "anchor" && readsFacts(path, ANCHOR_PARTS)) return path;
  throw new InputError(`expected a path under anchor.${ANCHOR_PARTS.join(", anchor.")}, got ${quote(key)}`);
}

function readingAnchor(predicate: Predicate): Predicate {
  if (predicate.kind !== "equals") return predicate;
  const template = within(["equals"], () =>
    compileTemplate(predicate.value, { call: false, anchor: true, results: null }),
  );
  return template.kind === "literal" ? predicate : { kind: "unbound", template };
}

export function conditionsOf(
  pathOf: (key: string) => Path,
  adapt: (predicate: Predicate) => Predicate = (predicate) => predicate,
): z.ZodType<Condition[], unknown> {
  return entriesOf(predicateSchema).transform(
    compiled((entries) =>
      entries.map(([key, predicate]) => within([key], () => ({ path: pathOf(key), predicate: adapt(predicate) }))),
    ),
  );
}

/** Conditions on a call. A key is an argument's name, or a path under `args.` or `result.`. */
export const whereSchema = conditionsOf(callPath);

/** The same, where an `equals` may read `${anchor...}`. */
export const anchoredWhereSchema = conditionsOf(callPath, readingAnchor);

export const onlyIfSchema = conditionsOf(anchorPath);
