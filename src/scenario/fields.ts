// What the schemas of files and of steps share.
import { z } from "zod";
import { isJsonObject, type JsonObject } from "../kernel/index.js";
import { nameSchema } from "../spec/index.js";
import { InputError } from "../time/index.js";

// Each of these is checked by its own compiler, which names the item in a refusal. The JSON Schema fills them in.
export const triggerSlot = z.unknown();
export const expectationSlot = z.unknown();
export const agentTriggerSlot = z.unknown();
export const stepSlot = z.unknown();

export const namesSchema = z.array(nameSchema);
export const secondsSchema = z.number().positive();
export const countSchema = z.int().positive();

/** An object whose keys are names. Unlike `z.record`, it keeps one called `__proto__`. */
export function byName<Schema extends z.ZodType>(schema: Schema): z.ZodType<Map<string, z.output<Schema>>> {
  const toMap = (value: unknown): unknown => (isJsonObject(value) ? new Map(Object.entries(value)) : value);
  const map = z.map(nameSchema, schema, { error: "expected an object" });
  const named = z.preprocess(toMap, map);
  recordsOf.set(named, z.record(nameSchema, schema));
  return named;
}

/** What the JSON Schema says in place of each `byName`. */
export const recordsOf = new Map<z.ZodType, z.ZodType>();

const WITHDRAWN = new Map([
  ["between_turns", "use post_turn_hooks with the next-env-event hook"],
  ["record_env_clock", "remove it, since every message now carries env_clock"],
]);

/** The keys that were given. AgentEnv writes null for one left out, and so does YAML for one left empty. */
export function givenKeys(object: JsonObject): JsonObject {
  for (const [key, replacement] of WITHDRAWN) {
    if (Object.hasOwn(object, key)) throw new InputError(`${key} has been withdrawn: ${replacement}`);
  }
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== null));
}

/** Drops what is undefined, as JSON would. */
export function defined(object: Record<string, unknown>): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as JsonObject;
}
