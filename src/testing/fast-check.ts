import type { Arbitrary } from "fast-check";
import type { Json, JsonObject } from "../kernel/index.js";
import { InputError } from "../time/index.js";

export const fc: typeof import("fast-check") = await import("fast-check").catch((error: NodeJS.ErrnoException) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new InputError("tickless/testing needs fast-check. Install it with: npm install --save-dev fast-check");
});

/** A choice that shrinks toward its first option. */
export function weighted<T>(...options: [weight: number, arbitrary: Arbitrary<T>][]): Arbitrary<T> {
  return fc.oneof({ withCrossShrink: true }, ...options.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

/** A value one time in `oneIn`, and otherwise undefined. */
export function sometimes<T>(arbitrary: Arbitrary<T>, oneIn = 3): Arbitrary<T | undefined> {
  return weighted<T | undefined>([oneIn - 1, fc.constant(undefined)], [1, arbitrary]);
}

/** A plain object with a key for each field that is not undefined. A string stands for itself. */
export function object<T = JsonObject>(fields: Record<string, string | Arbitrary<Json | undefined>>): Arbitrary<T> {
  const entries = Object.entries(fields).map(([key, field]) =>
    (typeof field === "string" ? fc.constant(field) : field).map((value) => [key, value] as const),
  );
  return fc.tuple(...entries).map((all) => Object.fromEntries(all.filter(([, value]) => value !== undefined)) as T);
}

/** One object with the keys of them all. */
export function merged<T = JsonObject>(...parts: Arbitrary<JsonObject>[]): Arbitrary<T> {
  return fc.tuple(...parts).map((values) => Object.assign({}, ...values));
}
