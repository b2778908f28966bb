import { z } from "zod";
import { isJsonObject, type Json, type Path, readPath } from "../kernel/index.js";
import { InputError, quote } from "../time/index.js";

type Issue = z.core.$ZodIssue;
type Place = readonly PropertyKey[];

/** A refusal of one part of a value, thrown from inside `compiled`. */
export class PartError extends InputError {
  readonly place: Place;

  constructor(place: Place, message: string) {
    super(message);
    this.place = place;
  }
}

/** A key that may not stand where it does. Whoever has the value as it was written adds it to the message. */
export class Misplaced extends PartError {}

/** Runs `compile` for a part of a value, so that what it refuses names that part. */
export function within<T>(place: Place, compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new PartError([...place, ...(error instanceof PartError ? error.place : [])], error.message);
  }
}

/** A transform whose `InputError`s become issues. */
export function compiled<In, Out>(compile: (value: In) => Out): (value: In, context: z.core.$RefinementCtx<In>) => Out {
  return (value, context) => {
    try {
      return compile(value);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const path = error instanceof PartError ? [...error.place] : [];
      context.issues.push({ code: "custom", message: error.message, input: value, path, params: { whole: true } });
      return z.NEVER;
    }
  };
}

function formatPlace(place: Place): string {
  const step = (key: PropertyKey): string => {
    if (typeof key === "number") return `[${key}]`;
    return /^[\p{L}\p{N}_-]{1,80}$/u.test(String(key)) ? `.${String(key)}` : `[${quote(String(key))}]`;
  };
  return place.map(step).join("").replace(/^\./, "");
}

const NOUNS: Record<string, string> = {
  array: "a list",
  tuple: "a list",
  boolean: "true or false",
  int: "a whole number",
  object: "an object",
  record: "an object",
  nonoptional: "a value",
  null: "null",
};

function bound(origin: string, limit: number | bigint, word: string): string {
  if (origin === "string")
    return limit === 1 && word === "at least" ? "text that is not empty" : `${word} ${limit} characters`;
  if (origin === "array") return `${word} ${limit} ${limit === 1 ? "item" : "items"}`;
  return `${word} ${limit}`;
}

/** What would have been right, or null if the issue's own message says it. */
function expectation(issue: Issue): string | null {
  if (issue.message.startsWith("expected ")) return issue.message.slice("expected ".length);
  switch (issue.code) {
    case "invalid_type":
      return NOUNS[issue.expected] ?? `a ${issue.expected}`;
    case "invalid_value":
      return issue.values.map(quote).join(" or ");
    case "too_small":
      return bound(issue.origin, issue.minimum, issue.inclusive === false ? "more than" : "at least");
    case "too_big":
      return bound(issue.origin, issue.maximum, issue.inclusive === false ? "less than" : "at most");
    case "invalid_union": {
      if ("options" in issue && Array.isArray(issue.options)) return issue.options.map(quote).join(" or ");
      const forms = new Set(issue.errors.map(([first]) => (first ? expectation(first) : null)));
      return forms.has(null) || forms.size === 0 ? null : [...forms].join(" or ");
    }
    default:
      return null;
  }
}

/** A misspelt key explains a missing one, so it comes first. */
function mostTelling(issues: readonly Issue[]): Issue {
  return issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as Issue);
}

/** Of a union's forms, the one that the value came closest to. */
function closestForm(forms: readonly (readonly Issue[])[], value: unknown): readonly Issue[] | undefined {
  const otherKind = ({ code, path }: Issue): boolean =>
    path.length === 0 && (code === "invalid_type" || code === "invalid_value");
  const weight = (issue: Issue): number => {
    if (issue.code === "unrecognized_keys") return issue.keys.length;
    // A form that lacks its discriminator has recognised none of the keys.
    const tag = issue.code === "invalid_union" && issue.path.length === 1 ? issue.discriminator : undefined;
    return tag !== undefined && isJsonObject(value) && !(tag in value) ? Object.keys(value).length + 0.5 : 1;
  };
  const distance = (issues: readonly Issue[]): number => issues.reduce((sum, issue) => sum + weight(issue), 0);
  return forms.filter((issues) => !issues.some(otherKind)).sort((left, right) => distance(left) - distance(right))[0];
}

function refusal(issues: readonly Issue[], input: unknown, above: Place = []): PartError {
  const issue = mostTelling(issues);
  const place = [...above, ...issue.path];
  const form =
    issue.code === "invalid_union" ? closestForm(issue.errors, readPath(input as Json, place as Path)) : undefined;
  if (form !== undefined) return refusal(form, input, place);
  const got = (at: Place): string => {
    const value = readPath(input as Json, at as Path);
    return value === undefined ? "nothing" : quote(value);
  };
  if (issue.code === "unrecognized_keys") {
    const key = [...place, issue.keys[0] as string];
    const known = issue.message.startsWith("expected") ? `; ${issue.message}` : "";
    return new PartError(key, `unknown key, with the value ${got(key)}${known}`);
  }
  if (issue.code === "custom" && issue.params?.whole) return new PartError(place, issue.message);
  const expected = /^(Invalid|Too) /.test(issue.message) ? expectation(issue) : null;
  return new PartError(place, `${expected === null ? issue.message : `expected ${expected}`}, got ${got(place)}`);
}

/** Only a refusal pays for this: it lists the keys that an object may have. */
const listKeys: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== "unrecognized_keys" || !(issue.inst instanceof z.ZodObject)) return undefined;
  const keys = Object.keys(issue.inst.shape);
  return keys.length === 0 ? "expected no keys" : `expected one of ${keys.join(", ")}`;
};

/** Parses a part of a larger value. It throws a `PartError`. */
export function parsePart<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw refusal((schema.safeParse(value, { error: listKeys }).error ?? result.error).issues, value);
}

/** Runs `compile`, and words what it refuses as one message: the subject, the path, the value and what was expected. */
export function explained<T>(compile: () => T, subject?: string | (() => string)): T {
  try {
    return compile();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const place = error instanceof PartError ? formatPlace(error.place) : "";
    const parts = [typeof subject === "function" ? subject() : subject, place, error.message];
    throw new InputError(parts.filter((part) => part).join(": "), error.code);
  }
}

export function parseWith<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  subject?: string,
): z.output<Schema> {
  return explained(() => parsePart(schema, value), subject);
}

/** An object as a list of its entries. `z.record` would drop a key named `__proto__` in silence. */
export function entriesOf<Value extends z.ZodType>(schema: Value): z.ZodType<[string, z.output<Value>][], unknown> {
  return z
    .unknown()
    .meta({
      type: "object",
      get additionalProperties(): object {
        const { $schema: _, ...form } = z.toJSONSchema(schema, { io: "input" });
        return form;
      },
    })
    .transform(
      compiled((value) => {
        if (!isJsonObject(value)) throw new InputError(`expected an object, got ${quote(value)}`);
        return Object.keys(value).map((key): [string, z.output<Value>] => [
          key,
          within([key], () => parsePart(schema, value[key])),
        ]);
      }),
    );
}
