// What the schemas of files and of steps share.
import { z } from "zod";
import type { JsonObject } from "../kernel/index.js";
import { nameSchema } from "../spec/index.js";
import { InputError } from "../time/index.js";

/** An item that its own compiler checks, and names in a refusal. The JSON Schema defines it under this name. */
function slot(name: string): z.ZodUnknown {
  return z.unknown().meta({ $ref: `#/definitions/${name}` });
}

export const triggerSlot = slot("trigger");
export const agentTriggerSlot = slot("agent_trigger");
export const expectationSlot = slot("expectation");
export const stepSlot = slot("step");

export const namesSchema = z.array(nameSchema);
export const secondsSchema = z.number().positive();
export const countSchema = z.int().positive();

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
